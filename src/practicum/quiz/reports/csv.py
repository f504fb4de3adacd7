"""One row per question. Every heading says whether its figure is observed or simulated."""

from collections.abc import Sequence
from pathlib import Path

from practicum.quiz.flaws import QuizCheck
from practicum.quiz.reports.review import PRIORITY_NAMES, Entry
from practicum.quiz.reports.reviews import Result, review_of
from practicum.quiz.responses import ItemResult
from practicum.quiz.responses.intervals import Interval
from practicum.quiz.simulation.results import QuizSimulation
from practicum.support.tables import Cell, write_csv

Record = dict[str, Cell]


def write_quiz_csv(path: Path, result: Result) -> None:
    write_csv(path, quiz_rows(result))


def quiz_rows(result: Result) -> list[list[Cell]]:
    review = review_of(result)
    records: list[Record] = [
        {"number": entry.number, "id": entry.name or entry.number, "question": entry.text}
        | figures
        | {"status": PRIORITY_NAMES[entry.findings[0].priority] if entry.findings else "OK"}
        | {"findings": "\n".join(f"{f.message} {f.fix}" for f in entry.findings)}
        | _options(entry, review.kind)
        for entry, figures in zip(review.entries, _figures(result), strict=True)
    ]
    records += [
        {"status": "Whole quiz", "findings": f"{f.message} {f.fix}"} for f in review.findings
    ]
    records += [{"status": "Caution", "findings": caution} for caution in review.cautions]
    records += [
        {"id": item.id, "question": item.text, "status": "Skipped", "findings": item.kind}
        for item in review.skipped
    ]
    records += [{"status": "Not read", "findings": str(problem)} for problem in review.problems]
    headings = list(dict.fromkeys(heading for record in records for heading in record))
    return [list(headings), *([_cell(record.get(name)) for name in headings] for record in records)]


def _figures(result: Result) -> Sequence[Record]:
    if isinstance(result, QuizCheck):
        return [
            {
                "kind": q.question.kind.value,
                "key": q.question.key,
                "reading_grade": q.reading_grade and round(q.reading_grade, 1),
            }
            for q in result.questions
        ]
    if isinstance(result, QuizSimulation):
        return [
            {
                "key": q.question.key,
                "simulated_p_correct": q.p_correct,
                "estimate_from": q.source.label,
            }
            for q in result.questions
        ]
    return [_observed(item) for item in result.items]


def _observed(item: ItemResult) -> Record:
    return {
        "key": item.key,
        "suggested_key": item.suggested_key,
        **_estimate("observed_p_correct", item.p_correct),
        **_estimate("observed_item_rest_r", item.item_rest_r),
        "points": item.points,
        "observed_students": item.shown,
        "observed_blank": item.blank,
        "alpha_if_removed": item.alpha_if_removed,
        **_estimate("rasch_b", item.rasch.difficulty if item.rasch else None),
        **_estimate("two_pl_a", item.two_pl.slope if item.two_pl else None),
        **_estimate("two_pl_b", item.two_pl.difficulty if item.two_pl else None),
        "predicted_p_correct": item.prediction.p_correct if item.prediction else None,
        "predicted_by": item.prediction.label if item.prediction else None,
    }


def _estimate(name: str, estimate: Interval | None) -> Record:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or [None] * 3, strict=True))


def _options(entry: Entry, kind: str) -> Record:
    record: Record = {}
    for at, option in enumerate(entry.options, 1):
        record[f"option_{at}"] = option.text or option.label
        if option.share is not None:
            record[f"{kind}_share_{at}"] = option.share
    return record


def _cell(value: Cell) -> Cell:
    return round(value, 4) if isinstance(value, float) else value
