"""Putting an estimate, a student's thoughts and a choice into the agents' result types."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import TYPE_CHECKING

from practicum.quiz.agents.results import (
    BANDS,
    DistractorAnalysis,
    DistractorMapping,
    Origin,
    SelectionResult,
    StudentModel,
    band_of,
)
from practicum.quiz.simulation.archetypes import ARCHETYPES
from practicum.quiz.simulation.forecasts import Forecast
from practicum.quiz.simulation.reasons import Mind, reason
from practicum.quiz.simulation.roster import Examinee

if TYPE_CHECKING:
    from practicum.quiz.simulation.students.response_model import Cohort, Thoughts

CONFIDENCE = {
    Mind.SURE: "confident",
    Mind.UNSURE: "uncertain",
    Mind.MISLED: "uncertain",
    Mind.GUESSING: "guessing",
}


def describe_options(estimate: Forecast) -> DistractorAnalysis:
    question = estimate.question
    mappings = [
        DistractorMapping(
            option=letter,
            option_text=question.options[at],
            is_correct=letter == question.key,
            leads_from_misconception=estimate.misconceptions[at],
            why_attractive=estimate.attractions[at] or estimate.misconceptions[at] or "",
            grade_level_appeal={
                band: round(fmean(estimate.shares[grade][at] for grade in grades), 3)
                for band, grades in BANDS.items()
            },
        )
        for at, letter in enumerate(question.letters)
    ]
    knowledge, shares = list(estimate.knowledge), dict(estimate.shares)
    return DistractorAnalysis(
        question.text, question.key, mappings, knowledge, estimate.source, shares
    )


def describe_students(
    estimate: Forecast, roster: Sequence[Examinee], cohort: "Cohort", thoughts: "Thoughts"
) -> list[StudentModel]:
    minds, models = list(Mind), []
    columns = (cohort.ability, thoughts.mind, thoughts.leaning, thoughts.familiarity.round(2))
    rows = zip(roster, *(column.tolist() for column in columns), strict=True)
    for student, ability, state, leaning, familiarity in rows:
        mind = minds[state]
        note = estimate.misconceptions[leaning] if mind is Mind.MISLED else None
        held = [note] if note else []
        models.append(
            StudentModel(
                student.grade,
                student.archetype,
                list(estimate.knowledge if mind <= Mind.UNSURE else held),
                held,
                familiarity,
                CONFIDENCE[mind],
                *_habit_flags(student.archetype),
                Origin(cohort.seed, student.id, ability, mind, estimate.source),
            )
        )
    return models


def describe_choice(
    analysis: DistractorAnalysis, student: StudentModel, mind: Mind, position: int
) -> SelectionResult:
    choice = analysis.mappings[position]
    note = choice.leads_from_misconception if mind is Mind.MISLED else None
    why = reason(mind, choice.is_correct, note)
    ruled_out = {}
    if mind is Mind.GUESSING and student.uses_elimination and len(analysis.mappings) > 2:
        band = band_of(student.grade)
        others = (m for m in analysis.mappings if m is not choice and not m.is_correct)
        weakest = min(others, key=lambda mapping: mapping.grade_level_appeal.get(band, 0))
        ruled_out[weakest.option] = "Looked the least plausible."
    before = "".join(f"Ruled out {letter}. " for letter in ruled_out)
    return SelectionResult(
        choice.option,
        choice.option_text,
        choice.is_correct,
        why,
        note,
        CONFIDENCE[mind],
        f"{before}{why.rstrip('.')}. Chose {choice.option}.",
        ruled_out,
    )


@lru_cache
def _habit_flags(archetype: str) -> tuple[bool, bool, bool, bool]:
    """Guesses, eliminates, leans on familiar words, second-guesses."""
    t = ARCHETYPES[archetype]
    return t.guessing >= 0.35, t.eliminates, t.word_cost >= 0.7, t.second_guessing > 0
