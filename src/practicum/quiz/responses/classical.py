"""Classical test statistics. A blank counts as wrong."""

import hashlib
import math

import numpy as np
from numpy.typing import NDArray

from practicum.quiz.responses import intervals
from practicum.quiz.responses.answer_sheet import Column
from practicum.quiz.responses.irt import Floats
from practicum.quiz.responses.results import ItemResult, OptionResult
from practicum.quiz.simulation.results import ability_groups


class Scores:
    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.choices = np.array([column.choices for column in columns], dtype=np.int8)
        right = self.choices == np.array([[column.scheme.key] for column in columns])
        self.marks: Floats = right.T.astype(float)
        self.totals = right.sum(axis=0)
        self.students, self.questions = self.marks.shape
        self._variances = self.marks.var(axis=0)

    @property
    def alpha(self) -> float:
        return _alpha(self.questions, self._variances.sum(), self.totals.var())

    @property
    def spread(self) -> float | None:
        return float(self.totals.std(ddof=1)) if self.students > 1 else None

    @property
    def score_counts(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.totals, minlength=self.questions + 1).tolist())

    @property
    def digest(self) -> str:
        """The same for the same answers, whatever the students' order or the key."""
        rows = sorted(row.tobytes() for row in np.ascontiguousarray(self.choices.T))
        return hashlib.sha256(b"".join(rows)).hexdigest()[:16]

    def item(self, at: int) -> ItemResult:
        column, chosen = self.columns[at], self.choices[at]
        scheme = column.scheme
        right = chosen == scheme.key
        rest = self.totals - right
        # Students by score on the other questions and by choice, with blanks last.
        width = max(2, len(scheme.labels)) + 1
        table = np.bincount(rest * width + chosen % width, minlength=self.questions * width)
        table = table.reshape(self.questions, width)
        counts, by_ability = table.sum(axis=0).tolist(), self._by_ability(table)
        rest_r = _correlations(table)
        options = tuple(
            OptionResult(
                label,
                text,
                counts[option],
                intervals.share(counts[option], self.students),
                tuple(by_ability[:, option].tolist()),
                _defined(rest_r[option]),
            )
            for option, (label, text) in enumerate(zip(scheme.labels, scheme.texts, strict=True))
        )
        unlabelled_key = column.question.key if column.question else "1"  # on a sheet of marks
        answered = self.students - counts[-1]
        other_variances = self._variances.sum() - self._variances[at]
        by_total = np.bincount(self.totals * 2 + right, minlength=2 * self.questions + 2)
        return ItemResult(
            number=column.number,
            id=column.id,
            question=column.question,
            key=scheme.labels[scheme.key] if options else unlabelled_key,
            options=options,
            blank=counts[-1],
            p_correct=intervals.share(counts[scheme.key], self.students),
            p_of_answered=intervals.share(counts[scheme.key], answered) if answered else None,
            right_by_ability=tuple(by_ability[:, scheme.key].tolist()),
            item_rest_r=intervals.correlation(rest_r[scheme.key], self.students),
            item_total_r=_defined(_correlations(by_total.reshape(-1, 2))[1]),
            alpha_if_removed=_defined(_alpha(self.questions - 1, other_variances, rest.var())),
        )

    def _by_ability(self, table: NDArray[np.intp]) -> Floats:
        """Students who tie across a boundary are shared out, so the order of rows cannot matter."""
        groups = ability_groups(self.students)
        edges = np.linspace(0, self.students, groups + 1)[:, None]
        tied = table.sum(axis=1)
        part_below_edge = np.clip((edges - (tied.cumsum() - tied)) / np.maximum(tied, 1), 0, 1)
        shares: Floats = np.diff(part_below_edge, axis=0) @ table / (self.students / groups)
        return shares


def _correlations(table: NDArray[np.intp]) -> list[float]:
    """Between the score (the row) and being in each column; NaN where either never varies."""
    students, scores = table.sum(), np.arange(len(table))
    deviations = scores - scores @ table.sum(axis=1) / students
    counts = table.sum(axis=0)
    scale = np.sqrt(deviations**2 @ table.sum(axis=1) * counts * (students - counts) / students)
    found: list[float] = (deviations @ table / np.where(scale > 0, scale, np.nan)).tolist()
    return found


def _alpha(questions: int, item_variance: float, total_variance: float) -> float:
    if questions < 2 or total_variance == 0:
        return math.nan
    return float(questions / (questions - 1) * (1 - item_variance / total_variance))


def _defined(value: float) -> float | None:
    return value if math.isfinite(value) else None
