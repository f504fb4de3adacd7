"""Each student's score, for a file of its own. No report holds it."""

from collections.abc import Iterator, Sequence
from math import isnan

from practicum.quiz.responses.classical import Scores
from practicum.quiz.responses.expectations import misconception_notes
from practicum.quiz.responses.reading import MarkedClass
from practicum.quiz.responses.results import ItemResult, StudentScore


def student_scores(
    marked: MarkedClass, scores: Scores, items: Sequence[ItemResult]
) -> Iterator[StudentScore]:
    """In the sheet's order, followed by those who gave no answers."""
    shown: list[dict[str, list[int]]] = [{} for _ in marked.students]
    for item, column in zip(items, marked.columns, strict=True):
        for option, (note, _) in misconception_notes(item).items():
            for student in column.chose(option).nonzero()[0].tolist():
                shown[student].setdefault(note.rstrip("."), []).append(item.number)
    points = (scores.credits.T * [column.worth for column in marked.columns]).tolist()
    for at, who in enumerate(marked.students):
        own = {i.number: None if isnan(p) else p for i, p in zip(items, points[at], strict=True)}
        earned, possible = float(scores.earned[at]), float(scores.possible[at])
        yield StudentScore(
            who.details, who.sheet.tab, who.row.number, who.version, who.total,
            earned, possible, own, shown[at],
        )  # fmt: skip
    sat = {who.person for who in marked.students} - {None}
    for who in (who for who in marked.absent if who.person not in sat):
        yield StudentScore(who.details, who.sheet.tab, who.row.number, who.version, who.total)
