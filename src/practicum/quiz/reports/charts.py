"""The geometry of the quiz report's charts. Across and up both run from 0 to 1."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from practicum.quiz.reports.review import Option
from practicum.quiz.responses import QuizAnalysis

_MOST_BARS = 41
_LABELLED_CURVES = 6


class Line(NamedTuple):
    label: str
    role: str
    heights: Sequence[float]
    label_height: float = 0


class Bar(NamedTuple):
    label: str
    students: int
    height: float


def option_lines(options: Sequence[Option]) -> list[Line]:
    lines = [Line(_short(o.label), o.role, o.by_ability) for o in options if len(o.by_ability) > 1]
    return _with_labels_apart(lines, gap=min(0.11, 1 / max(1, len(lines))))


def _short(label: str) -> str:
    label = label.replace(", ", "")
    return label if len(label) <= 5 else f"{label[:4]}…"


def fitted_curves(analysis: QuizAnalysis) -> list[Line]:
    """From three standard deviations below the mean to three above. The flattest are named."""
    lines = []
    for item in sorted(analysis.items, key=lambda i: i.item_rest_r.value if i.item_rest_r else 1):
        if item.two_pl and item.two_pl.slope:
            slope, levels = item.two_pl.slope.value, item.two_pl.levels
        elif item.rasch and analysis.rasch and not analysis.two_pl:
            slope, levels = math.sqrt(analysis.rasch.variance), item.rasch.levels
        else:
            continue
        heights = [_expected_share(slope * step / 4, levels) for step in range(-12, 13)]
        is_suspect = bool(
            {"wrong-key", "reversed", "weak-discrimination"} & {f.rule for f in item.findings}
        )
        lines.append(
            Line(f"Q{item.number}", "rival" if is_suspect and item.two_pl else "faint", heights)
        )
    named = [line for line in lines if line.role == "rival"][:_LABELLED_CURVES]
    unnamed = [Line("", "faint", line.heights) for line in lines if line not in named]
    return unnamed + _with_labels_apart(named, gap=0.08)


def _expected_share(logit: float, levels: Sequence[float]) -> float:
    odds = [math.exp(min(level * logit + own, 500)) for level, own in enumerate(levels)]
    return sum(level * odd for level, odd in enumerate(odds)) / sum(odds) / (len(levels) - 1)


def score_bars(counts: Sequence[int]) -> list[Bar]:
    step = math.ceil(len(counts) / _MOST_BARS) or 1
    sums = {low: sum(counts[low : low + step]) for low in range(0, len(counts), step)}
    tallest = max(sums.values(), default=0) or 1
    return [Bar(str(low), count, count / tallest) for low, count in sums.items()]


def _with_labels_apart(lines: list[Line], gap: float) -> list[Line]:
    lines = sorted(lines, key=lambda line: line.heights[-1])
    placed, floor = [], 0.0
    for at, line in enumerate(lines):
        height = min(max(line.heights[-1], floor), 1 - gap * (len(lines) - 1 - at))
        placed.append(line._replace(label_height=height))
        floor = height + gap
    return placed
