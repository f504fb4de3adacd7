"""The file of students' scores. It is the only output that names anyone."""

from pathlib import Path

from practicum.quiz.responses import QuizAnalysis
from practicum.quiz.responses.results import StudentScore
from practicum.support.tables import Cell, write_csv


def write_scores(path: Path, analysis: QuizAnalysis) -> None:
    records = [_record(score, analysis) for score in analysis.scores]
    details = dict.fromkeys(heading for score in analysis.scores for heading in score.details)
    idle = [
        name
        for name in ("tab", "version", "total_in_sheet")
        if all(r[name] in ("", None) for r in records)
    ]
    own = [name for name in records[0] if name not in idle]
    rows = (
        [*map(score.details.get, details), *(record[name] for name in own)]
        for score, record in zip(analysis.scores, records, strict=True)
    )
    write_csv(path, [[*details, *own], *rows])


def _record(score: StudentScore, analysis: QuizAnalysis) -> dict[str, Cell]:
    share = score.earned / score.possible if score.earned is not None and score.possible else None
    shown = (
        f"{note} (Q{', Q'.join(map(str, where))})" for note, where in score.misconceptions.items()
    )
    return {
        "tab": score.tab,
        "row": score.row,
        "version": score.version,
        "score": _figure(score.earned),
        "out_of": _figure(score.possible),
        "percent": _figure(None if share is None else 100 * share),
        "total_in_sheet": _figure(score.sheet_total),
        **{f"Q{item.number}": _figure(score.points.get(item.number)) for item in analysis.items},
        "misconceptions": "; ".join(shown),
    }


def _figure(points: float | None) -> str | None:
    return None if points is None else f"{round(points, 2):z.10g}"
