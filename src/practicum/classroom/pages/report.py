"""The class report, a student's feedback page, and grades.csv."""

import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from practicum.classroom.results import ClassResults, LabStep, Student
from practicum.grading.misconceptions import Misconception, catalogue
from practicum.grading.results import StepResult
from practicum.reports import feedback
from practicum.reports.html import render_page
from practicum.support.tables import Cell

_TEMPLATES = Path(__file__).with_name("templates")
_SHOWN_MISCONCEPTIONS = 10


class Band(NamedTuple):
    label: str
    students: int


class StepRate(NamedTuple):
    step: LabStep
    passed: int
    mean: float


def figure(points: float) -> str:
    """At most two decimals, as gradebooks keep."""
    return f"{points:.2f}".rstrip("0").rstrip(".")


def grade_rows(results: ClassResults) -> Iterator[list[Cell]]:
    yield ["id", "name", "score", "possible", "status", *(step.id for step in results.steps)]
    for student in results.students:
        marks, score = student.marking.steps, student.marking.score
        by_step = [None if score is None else figure(marks[s.id].score) for s in results.steps]
        total = None if score is None else figure(score)
        yield [student.id, student.name, total, figure(results.possible), student.status, *by_step]


def feedback_page(title: str, student: Student, steps: list[StepResult]) -> str:
    """`steps` must already be without whatever the student may not see."""
    values = {"title": title, "student": student, "steps": steps}
    return render_page(
        "class_feedback.html", _TEMPLATES, feedback=feedback, figure=figure, **values
    )


def class_report(results: ClassResults) -> str:
    graded = results.graded
    scores = [student.marking.score or 0.0 for student in graded]
    claimants = [s for s in graded if s.marking.claim and s.marking.claim.earned is not None]
    return render_page(
        "class_report.html",
        _TEMPLATES,
        results=results,
        graded=graded,
        figure=figure,
        mean=statistics.fmean(scores) if scores else 0,
        median=statistics.median(scores) if scores else 0,
        bands=_bands(scores, results.possible),
        rates=[_rate(step, graded) for step in results.steps] if graded else [],
        misconceptions=_misconceptions(graded),
        claims=len(claimants),
        disputed=[student for student in graded if results.is_disputed(student.marking)],
    )


def _bands(scores: list[float], possible: float) -> list[Band]:
    """Tenths of the total, and full marks apart."""
    counts = Counter(int(round(10 * score / possible, 6)) if possible else 10 for score in scores)
    labels = [f"{10 * tenth}–{10 * tenth + 9}" for tenth in range(10)] + ["100"]
    return [Band(label, counts[tenth]) for tenth, label in enumerate(labels)]


def _rate(step: LabStep, graded: list[Student]) -> StepRate:
    marks = [student.marking.steps[step.id] for student in graded]
    passed = sum(mark.status == "passed" for mark in marks)
    return StepRate(step, passed, statistics.fmean(mark.score for mark in marks))


def _misconceptions(graded: list[Student]) -> list[tuple[Misconception, int]]:
    known = catalogue()
    held = Counter(name for s in graded for name in s.marking.misconceptions if name in known)
    return [(known[name], count) for name, count in held.most_common(_SHOWN_MISCONCEPTIONS)]
