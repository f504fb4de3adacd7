"""The statistics of a benchmark."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from practicum.quiz.questions.model import Question
from practicum.quiz.simulation.forecasts import with_key_share
from practicum.quiz.simulation.measures import Measure, MethodScore
from practicum.quiz.simulation.pooling import Shares
from practicum.quiz.simulation.students.chance import Floats
from practicum.quiz.simulation.students.response_model import Integers

RESAMPLES = 1000


class Case(NamedTuple):
    question: Question
    grade: int
    real: Shares
    predicted: Shares


def score_methods(cases: Sequence[Case], model_name: str, seed: int) -> tuple[MethodScore, ...]:
    """A question that several grades sat is resampled, and left out of means, as one."""
    numbers: dict[object, int] = {}
    wordings = [(case.question.text, case.question.options) for case in cases]
    items = np.array([numbers.setdefault(wording, len(numbers)) for wording in wordings])
    grades = np.array([case.grade for case in cases])
    real = np.array([case.real[case.question.key_index] for case in cases])
    uniform = [(1 / len(case.real),) * len(case.real) for case in cases]
    grade_mean = [
        with_key_share(even, case.question.key_index, _mean_of_others(real, grades, items, at))
        for at, (case, even) in enumerate(zip(cases, uniform, strict=True))
    ]
    baseline = _distances(cases, grade_mean)

    def measure(statistic: Callable[[Integers], float]) -> Measure:
        return _bootstrap(statistic, items, seed)

    def score(name: str, predicted: list[Shares], *, ranks: bool = False) -> MethodScore:
        distances = _distances(cases, predicted)
        hits = np.array([_names_top(c, p) for c, p in zip(cases, predicted, strict=True)])
        right = np.array([p[c.question.key_index] for c, p in zip(cases, predicted, strict=True)])
        ranks = ranks and any(np.ptp(right[grades == grade]) > 1e-9 for grade in set(grades))
        return MethodScore(
            name,
            distance=measure(lambda rows: distances[rows].mean()),
            gain=measure(lambda rows: (baseline - distances)[rows].mean()),
            top_distractor=measure(lambda rows: hits[rows].mean()),
            spearman=measure(lambda r: _spearman(right[r], real[r], grades[r])) if ranks else None,
        )

    model = score(model_name, [case.predicted for case in cases], ranks=True)
    return score("uniform", uniform), score("grade mean", grade_mean), model


def _mean_of_others(real: Floats, grades: Integers, items: Integers, at: int) -> float:
    others = items != items[at]
    same_grade = others & (grades == grades[at])
    return float(real[same_grade if same_grade.any() else others].mean())


def _distances(cases: Sequence[Case], predicted: list[Shares]) -> Floats:
    pairs = zip(cases, predicted, strict=True)
    return np.array([np.abs(np.subtract(case.real, shares)).sum() / 2 for case, shares in pairs])


def _names_top(case: Case, predicted: Shares) -> float:
    real, named = (np.delete(shares, case.question.key_index) for shares in (case.real, predicted))
    return float((real >= real.max() - 1e-9)[named >= named.max() - 1e-9].mean())


def _spearman(predicted: Floats, real: Floats, grades: Integers) -> float:
    x, y = np.zeros(len(real)), np.zeros(len(real))
    for grade in np.unique(grades):
        rows = grades == grade
        x[rows], y[rows] = _centred_ranks(predicted[rows]), _centred_ranks(real[rows])
    spread = np.sqrt((x @ x) * (y @ y))
    return float(x @ y / spread) if spread else 0.0


def _centred_ranks(values: Floats) -> Floats:
    """From -0.5 to 0.5, with ties given their mean rank."""
    _, position, counts = np.unique(values.round(9), return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - counts / 2)[position] / len(values) - 0.5
    return ranks


def _bootstrap(statistic: Callable[[Integers], float], items: Integers, seed: int) -> Measure:
    random, count, rows = np.random.default_rng(abs(seed)), items.max() + 1, np.arange(len(items))
    draws = (
        np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)
    )
    low, high = np.quantile(
        [statistic(rows.repeat(times[items])) for times in draws], (0.025, 0.975)
    )
    return Measure(*(round(float(value), 4) for value in (statistic(rows), low, high)))
