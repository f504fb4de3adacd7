"""One student's pages: the feedback that they get, and the page that they are marked from."""

from typing import NamedTuple, Self

from practicum.classroom.jobs import Marked
from practicum.classroom.pages.rendering import highlighted, markdown, render
from practicum.classroom.pages.similarity import finding_link, finding_title
from practicum.classroom.results import ClassResults, StudentResult, figure
from practicum.classroom.similarity.findings import SimilarityReport
from practicum.grading.results import StepResult
from practicum.reports.feedback import STATUS_WORDS, plain_findings, points

_LINKED_FINDINGS = 10


class Surroundings(NamedTuple):
    """What a marking page shows of the rest of the class."""

    previous: str | None
    following: str | None
    #: Each finding of similar work, and the page that shows it.
    similar: list[tuple[str, str]]

    @classmethod
    def of(cls, students: list[StudentResult], at: int, similar: SimilarityReport) -> Self:
        places = similar.by_student.get(students[at].id, [])[:_LINKED_FINDINGS]
        return cls(
            students[at - 1].id if at else None,
            students[at + 1].id if at + 1 < len(students) else None,
            [(finding_title(similar.findings[p]), finding_link(similar, p)) for p in places],
        )


def feedback_page(results: ClassResults, student: StudentResult, steps: list[StepResult]) -> str:
    """`steps` must already be without whatever the student may not see."""
    return render("feedback.html", results=results, student=student, steps=steps)


def feedback_text(results: ClassResults, student: StudentResult, steps: list[StepResult]) -> str:
    """The same, for an LMS that can only return text."""
    mark = student.mark
    working = [f"{line.label}: {line.value}" for line in mark.how]
    if mark.value is not None:
        working.append(f"Mark: {figure(mark.value)} of {figure(results.out_of)}")
    blocks = [f"Feedback on {results.title}", "\n".join(working), mark.comment]
    # The reason for an error is the instructor's to read: the student's code may have worded it.
    if student.marking and student.standing in ("no-source", "unreadable"):
        blocks.append(f"This could not be run. {student.marking.reason}")
    for step in steps if student.standing == "graded" else ():
        heading = f"{STATUS_WORDS[step.status]}  {step.id}: {step.title} ({points(step)})"
        blocks += [heading, plain_findings(step), *step.warnings]
    return "\n\n".join(filter(None, blocks))


def marking_page(
    results: ClassResults, student: StudentResult, marked: Marked, around: Surroundings
) -> str:
    return render(
        "marking.html",
        results=results,
        student=student,
        around=around,
        steps=marked.full_steps or marked.steps,
        write_ups={name: markdown(text) for name, text in marked.write_ups.items()},
        sources={name: highlighted(name, text) for name, text in marked.sources.items()},
    )
