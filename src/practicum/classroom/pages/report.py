"""The class report, and grades.csv."""

import statistics
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from practicum.classroom.pages.rendering import render, table_script
from practicum.classroom.results import ClassResults, LabStep, Marking, StudentResult, figure
from practicum.classroom.similarity.findings import SimilarityReport
from practicum.grading.misconceptions import Misconception, catalogue
from practicum.support.tables import Cell

_SHOWN_MISCONCEPTIONS = 10


class Band(NamedTuple):
    label: str
    students: int


class StepRate(NamedTuple):
    step: LabStep
    passed: int
    mean: float


def grade_rows(results: ClassResults) -> Iterator[list[Cell]]:
    # The later titles hold a space, which no step's id can.
    yield [
        *("id", "name", "score", "possible", "status"),
        *(step.id for step in results.steps),
        *(f"rubric: {criterion.id}" for criterion in results.rubric),
        *("final mark", "out of", "how it was reached"),
    ]
    for student in results.students:
        if student.submission or student.mark.value is not None:
            yield _grade_row(results, student)


def _grade_row(results: ClassResults, student: StudentResult) -> list[Cell]:
    mark, marking = student.mark, student.marking
    steps = marking.steps if marking else {}
    possible = marking.possible if marking and steps else results.possible
    by_step = [steps[step.id].score if step.id in steps else None for step in results.steps]
    by_hand = [mark.rubric.get(criterion.id) for criterion in results.rubric]
    how = [f"{line.label}: {line.value}" for line in mark.how]
    how += [f"Waits for {mark.waits_for}"] * bool(mark.waits_for)
    score, out_of, *later = (
        None if number is None else figure(number)
        for number in (student.score, possible, *by_step, *by_hand, mark.value, results.out_of)
    )
    return [student.id, student.name, score, out_of, student.status, *later, "; ".join(how)]


def class_report(results: ClassResults, similar: SimilarityReport) -> str:
    graded = [student.marking for student in results.graded if student.marking]
    scores = [marking.score or 0.0 for marking in graded]
    marks = [s.mark.value for s in results.students if s.mark.value is not None]
    return render(
        "report.html",
        results=results,
        graded=graded,
        marks=marks,
        mean=statistics.fmean(marks) if marks else 0,
        median=statistics.median(marks) if marks else 0,
        bands=_bands(scores, results.possible),
        rates=[rate for step in results.steps if (rate := _rate(step, graded))],
        misconceptions=_misconceptions(graded),
        claims=sum(
            marking.claim is not None and marking.claim.earned is not None for marking in graded
        ),
        disputed=[student for student in results.graded if results.is_disputed(student.marking)],
        similar=similar,
        script=table_script(),
    )


def _bands(scores: list[float], possible: float) -> list[Band]:
    """Tenths of the total, and full marks apart."""
    counts = Counter(int(round(10 * score / possible, 6)) if possible else 10 for score in scores)
    labels = [f"{10 * tenth}–{10 * tenth + 9}" for tenth in range(10)] + ["100"]
    return [Band(label, counts[tenth]) for tenth, label in enumerate(labels)]


def _rate(step: LabStep, graded: list[Marking]) -> StepRate | None:
    marks = [marking.steps[step.id] for marking in graded if step.id in marking.steps]
    passed = sum(mark.status == "passed" for mark in marks)
    return StepRate(step, passed, statistics.fmean(m.score for m in marks)) if marks else None


def _misconceptions(graded: list[Marking]) -> list[tuple[Misconception, int]]:
    known = catalogue()
    held = Counter(name for marking in graded for name in marking.misconceptions if name in known)
    return [(known[name], count) for name, count in held.most_common(_SHOWN_MISCONCEPTIONS)]
