"""A whole class answers every question."""

from collections.abc import Sequence

import numpy as np

from practicum.quiz.simulation.forecasts import Forecast
from practicum.quiz.simulation.reasons import Mind, reason
from practicum.quiz.simulation.results import SimulatedQuestion, SimulatedStudent, ability_groups
from practicum.quiz.simulation.roster import Examinee
from practicum.quiz.simulation.students.response_model import Cohort, Integers

_ABILITY_PER_GRADE = 0.3


def answer_quiz(
    estimates: Sequence[Forecast], roster: Sequence[Examinee], seed: int
) -> tuple[tuple[SimulatedQuestion, ...], tuple[SimulatedStudent, ...]]:
    cohort = Cohort(roster, seed)
    standing = cohort.ability + _ABILITY_PER_GRADE * np.array([s.grade for s in roster])
    groups = np.array_split(standing.argsort(), min(ability_groups(len(roster)), len(roster)))
    choices = np.empty((len(roster), len(estimates)), dtype=np.uint8)
    reasons = np.empty(choices.shape, dtype=object)
    questions = []
    for at, estimate in enumerate(estimates):
        thoughts, chosen = cohort.answer(estimate)
        choices[:, at] = chosen
        reasons[:, at] = np.array(_wordings(estimate), dtype=object)[thoughts.mind, chosen]
        count = len(estimate.question.options)
        questions.append(
            SimulatedQuestion(
                question=estimate.question,
                source=estimate.source,
                expected_rates=tuple(cohort.shares(estimate).mean(axis=0).tolist()),
                rates=_rates(chosen, count),
                rates_by_ability=tuple(_rates(chosen[group], count) for group in groups),
                misconceptions=estimate.misconceptions,
                knowledge=estimate.knowledge,
                forecast_source=estimate.unseen.source if estimate.unseen else None,
                forecast_weight=estimate.weight,
            )
        )
    scores = (choices == [estimate.question.key_index for estimate in estimates]).sum(axis=1)
    abilities = [round(ability, 3) for ability in cohort.ability.tolist()]
    letters = [row.tobytes().decode() for row in choices + ord("A")]
    students = tuple(
        SimulatedStudent(*who, abilities[at], letters[at], tuple(reasons[at]), int(scores[at]))
        for at, who in enumerate(roster)
    )
    return tuple(questions), students


def _wordings(estimate: Forecast) -> list[list[str]]:
    key, notes = estimate.question.key_index, estimate.misconceptions
    return [[reason(mind, at == key, note) for at, note in enumerate(notes)] for mind in Mind]


def _rates(chosen: Integers, count: int) -> tuple[float, ...]:
    return tuple((np.bincount(chosen, minlength=count) / len(chosen)).tolist())
