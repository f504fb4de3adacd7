"""Classical test statistics. A blank earns nothing, and a question not shown is left out."""

import hashlib
import math
from collections import Counter

import numpy as np

from practicum.quiz.questions.model import FULL, Kind
from practicum.quiz.responses import intervals
from practicum.quiz.responses.columns import Column, Integers
from practicum.quiz.responses.irt import Floats
from practicum.quiz.responses.results import ItemResult, OptionResult, PartResult
from practicum.quiz.responses.sheets.choices import BLANK
from practicum.quiz.simulation.results import ability_groups

OTHER_ANSWERS = "Other answers"
_COMMONEST_SHOWN = 6


class Scores:
    """Each array has a row for each question, and a column for each student."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.credits: Floats = np.array([column.credits for column in columns])
        self.questions, self.students = self.credits.shape
        self._worths = np.array([column.worth for column in columns])
        self._shown = ~np.isnan(self.credits)
        points = np.where(self._shown, self.credits, 0) * self._worths[:, None]
        self.earned, self.possible = points.sum(axis=0), self._worths @ self._shown
        amounts, uses = np.unique(self.possible.round(6), return_counts=True)
        self.out_of = float(amounts[uses == uses.max()][-1])
        self.totals = (self.earned / self.possible * self.out_of).round(9)
        """On the scale that most students had."""
        means = points.sum(axis=1) / self._shown.sum(axis=1)
        # Measured from each question's mean, scores compare across different sets of questions.
        self._deviations = (points - means[:, None]) * self._shown
        self._standing = self._deviations.sum(axis=0)
        self._squares = np.einsum("ij,ij->i", self._deviations, self._deviations)
        self._lengths = self._shown.sum(axis=0)

    @property
    def alpha(self) -> float:
        return _alpha(self._lengths, self._squares.sum(), self._standing)

    @property
    def usual_length(self) -> int:
        return round(float(self._lengths.mean()))

    @property
    def spread(self) -> float | None:
        return float(self.totals.std(ddof=1)) if self.students > 1 else None

    @property
    def score_counts(self) -> tuple[int, ...]:
        """By whole points, rounded to the nearest."""
        whole = np.floor(self.totals.clip(0) + 0.5).astype(int)
        return tuple(np.bincount(whole, minlength=math.floor(self.out_of + 0.5) + 1).tolist())

    @property
    def digest(self) -> str:
        """The same for the same choices, whatever the students' order or the key."""
        chosen = [c for c in self.columns if c.question and c.question.kind is Kind.CHOICE]
        table = np.array([column.choices for column in chosen or self.columns]).astype(np.int8)
        rows = sorted(row.tobytes() for row in np.ascontiguousarray(table.T))
        return hashlib.sha256(b"".join(rows)).hexdigest()[:16]

    def item(self, at: int) -> ItemResult:
        column, shown = self.columns[at], self._shown[at]
        chosen, credits, students = column.choices[shown], column.credits[shown], int(shown.sum())
        others = self._standing - self._deviations[at]
        rest = others[shown] / np.maximum(self.possible[shown] - column.worth, 1e-9)
        ranking = _Ranking(rest.round(9), ability_groups(self.students))
        blank = int((chosen == BLANK).sum())
        right = min(max(float(credits.sum()), 0), students)
        answered = students - blank
        lengths = self._lengths - shown
        return ItemResult(
            number=column.number,
            id=column.id,
            question=column.question,
            key=column.key,
            options=_options(column, chosen, ranking),
            unlisted=_unlisted(column, chosen),
            parts=_parts(column, chosen),
            points=column.worth,
            shown=students,
            blank=blank,
            has_partial_credit=bool(((credits != 0) & (credits < FULL)).any()),
            p_correct=intervals.share(right, students),
            p_of_answered=intervals.share(min(right, answered), answered) if answered else None,
            right_by_ability=tuple(
                ranking.by_ability(ranking.sums(credits)[:, None])[:, 0].tolist()
            ),
            item_rest_r=intervals.correlation(_correlation(credits, rest), students),
            item_total_r=_defined(_correlation(credits, (self._standing / self.possible)[shown])),
            alpha_if_removed=_defined(
                _alpha(lengths, self._squares.sum() - self._squares[at], others)
            ),
        )


class _Ranking:
    """Students by their score on the other questions. Those who tie share a level."""

    def __init__(self, rest: Floats, groups: int) -> None:
        self.scores, self.levels = np.unique(rest, return_inverse=True)
        self.sizes = np.bincount(self.levels)
        edges = np.linspace(0, len(rest), groups + 1)[:, None]
        # A level across a boundary is shared out, so the order of rows cannot matter.
        below = np.clip((edges - (self.sizes.cumsum() - self.sizes)) / self.sizes, 0, 1)
        self._weights = np.diff(below, axis=0) / (len(rest) / groups)

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.levels, values).astype(np.float64)

    def by_ability(self, table: Floats | Integers) -> Floats:
        shares: Floats = self._weights @ table
        return shares

    def correlations(self, table: Integers) -> list[float]:
        """Between the score and being in each column; NaN where either never varies."""
        students, counts = len(self.levels), table.sum(axis=0)
        deviations = self.scores - self.scores @ self.sizes / students
        scale = np.sqrt(deviations**2 @ self.sizes * counts * (students - counts) / students)
        found: list[float] = (deviations @ table / np.where(scale > 1e-9, scale, np.nan)).tolist()
        return found


def _options(column: Column, chosen: Integers, ranking: _Ranking) -> tuple[OptionResult, ...]:
    """A question's options or, where students wrote their own, the commonest answers."""
    scheme, students = column.scheme, len(chosen)
    if not scheme.labels:
        return ()
    listed = list(range(len(scheme.labels)))
    if scheme.is_open:
        counts = np.bincount(chosen[chosen >= 0], minlength=len(listed))
        listed.sort(key=lambda at: (scheme.credits[at] < FULL, -counts[at], scheme.labels[at]))
        listed = listed if len(listed) <= _COMMONEST_SHOWN + 1 else listed[:_COMMONEST_SHOWN]
    places = np.full(len(scheme.labels) + 1, len(listed))
    places[listed], places[BLANK] = range(len(listed)), len(listed) + 1
    width = len(listed) + 2
    cells = np.bincount(
        ranking.levels * width + places[chosen], minlength=len(ranking.sizes) * width
    )
    table = cells.reshape(-1, width)
    sizes, by_ability = table.sum(axis=0).tolist(), ranking.by_ability(table)
    rest_r = ranking.correlations(table)
    rows = [
        (scheme.labels[at], scheme.texts[at], scheme.credits[at], scheme.option_of(at))
        for at in listed
    ]
    return tuple(
        OptionResult(
            label, text, sizes[at], intervals.share(sizes[at], students),
            tuple(by_ability[:, at].tolist()), _defined(rest_r[at]), credit, option,
        )
        for at, (label, text, credit, option) in enumerate(
            [*rows, *[(OTHER_ANSWERS, "", None, None)] * (len(listed) < len(scheme.labels))]
        )
    )  # fmt: skip


def _unlisted(column: Column, chosen: Integers) -> dict[str, int]:
    if not (column.question and column.question.is_typed and column.scheme.readings):
        return {}
    counts, readings = Counter(chosen[chosen >= 0].tolist()), column.scheme.readings
    wrong = [at for at in counts if readings[at].option is None and not readings[at].credit]
    return {
        readings[at].label: counts[at] for at in sorted(wrong, key=lambda at: (-counts[at], at))
    }


def _parts(column: Column, chosen: Integers) -> tuple[PartResult, ...]:
    """Of those who answered the question."""
    question, readings = column.question, column.scheme.readings
    counts = np.bincount(chosen[chosen >= 0], minlength=len(readings)).tolist()
    if not question or not any(marked.parts for marked in readings) or not sum(counts):
        return ()
    results = []
    for at, text in enumerate([part.text for part in question.parts] or question.options):
        right, wrong = 0, dict[str, int]()
        for marked, count in zip(readings, counts, strict=True):
            if not marked.parts or marked.parts[at].credit >= FULL:
                right += count
            elif count:
                label = marked.parts[at].label or "no answer"
                wrong[label] = wrong.get(label, 0) + count
        commonest = min(wrong, key=lambda label: (-wrong[label], label), default="")
        share = wrong.get(commonest, 0) / sum(counts)
        results.append(PartResult(text, intervals.share(right, sum(counts)), commonest, share))
    return tuple(results)


def _correlation(one: Floats, other: Floats) -> float:
    one, other = one - one.mean(), other - other.mean()
    scale = math.sqrt((one @ one) * (other @ other))
    return float(one @ other / scale) if min(one @ one, other @ other) > 1e-14 else math.nan


def _alpha(lengths: Integers, item_squares: float, standing: Floats) -> float:
    """Cronbach's. With questions missing, it is that of a test of the usual length."""
    length, total_squares = lengths @ lengths / max(lengths.sum(), 1), standing @ standing
    if length <= 1 or total_squares < 1e-12:
        return math.nan
    return float(length / (length - 1) * (1 - item_squares / total_squares))


def _defined(value: float) -> float | None:
    return value if math.isfinite(value) else None
