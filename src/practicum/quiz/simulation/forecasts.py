"""How each grade is expected to answer a question, from the most trusted source to hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from practicum.client.errors import ModelError, ModelNeeded
from practicum.quiz.llm.model import Model, Progress, gather_outcomes
from practicum.quiz.questions.model import GRADES, Observed, Question
from practicum.quiz.simulation.pooling import Case, Shares, pool
from practicum.quiz.simulation.prompt import ASKED_GRADES, ModelPrediction, prediction_prompt
from practicum.quiz.simulation.results import FailedQuestion, Source

LOGITS_PER_GRADE = 0.35
ENOUGH_ANSWERS = 200
"""With this many real answers, a model's forecast would add too little to be worth a call."""
PRIOR_KNOWN = 0.45
"""The prior: this share of a question's own grade know the answer, and the rest pick evenly."""


@dataclass(frozen=True)
class Forecast:
    """`shares` and `taught` are by grade. The tuples have one entry per option."""

    question: Question
    source: Source
    shares: dict[int, Shares]
    taught: dict[int, float]
    """The share of the grade who have met the topic; 1 unless a model said otherwise."""
    misconceptions: tuple[str | None, ...]
    attractions: tuple[str, ...]
    knowledge: tuple[str, ...]
    asked_model: bool
    unseen: "Forecast | None" = None
    """What the author or a model expected, where real answers have since come in."""
    weight: float = 0
    """How many students `unseen` counts as in `shares`."""


async def estimate(question: Question, model: Model) -> Forecast:
    """Asks the model only for what real answers and the author's notes leave open."""
    has_shares = question.observed is not None or question.difficulty is not None
    has_notes = sum(map(bool, question.misconceptions)) == len(question.options) - 1
    is_thin = bool(question.observed) and 0 < _sample_size(question) < ENOUGH_ANSWERS
    wants_shares = not has_shares or (is_thin and question.difficulty is None)
    if model.is_available and (wants_shares or not has_notes):
        prompt = prediction_prompt(
            question.text, question.options, question.key_index, question.subject
        )
        return combine(question, await model.ask(prompt))
    if not has_shares and not model.is_offline:
        raise model_needed()
    return combine(question, None)


async def estimate_all(
    questions: Sequence[Question], model: Model, progress: Progress | None = None
) -> tuple[list[Forecast], list[FailedQuestion]]:
    """The estimates that could be made, and the rest. If none could, the first error."""
    outcomes = await gather_outcomes([estimate(q, model) for q in questions], progress)
    estimates = [outcome for outcome in outcomes if isinstance(outcome, Forecast)]
    errors = [(q, o) for q, o in zip(questions, outcomes, strict=True) if isinstance(o, ModelError)]
    return estimates, [FailedQuestion(question, str(error)) for question, error in errors]


def model_needed() -> ModelNeeded:
    return ModelNeeded(
        "There is no model to ask, and no note of how hard the question is.",
        "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server; or give each question a "
        "'difficulty' and 'misconceptions'; or use --offline (model=\"offline\"), which treats "
        "all questions as equally hard.",
    )


def combine(question: Question, prediction: ModelPrediction | None) -> Forecast:
    source, shares = _shares_by_grade(question, prediction)
    has_both = _sample_size(question) and (prediction or question.difficulty is not None)
    blank = (None,) * len(question.options)
    suggested = prediction.misconceptions if prediction else blank
    notes = zip(question.misconceptions or blank, suggested, strict=True)
    return Forecast(
        question=question,
        source=source,
        shares=shares,
        taught={g: _between(prediction.familiarity, g) if prediction else 1.0 for g in GRADES},
        misconceptions=tuple(own or other for own, other in notes),
        attractions=prediction.attractions if prediction else ("",) * len(blank),
        knowledge=prediction.knowledge if prediction else (),
        asked_model=prediction is not None,
        unseen=combine(replace(question, observed=None), prediction) if has_both else None,
    )


def pooled_with_classes(estimates: Sequence[Forecast], class_grade: int) -> list[Forecast]:
    """Real answers and forecasts together, wherever the forecasts fit the answers."""
    pooled = list(estimates)
    for source in (Source.AUTHOR, Source.MODEL):
        cases, grades = {}, {}
        for at, one in enumerate(estimates):
            question, real = one.question, one.question.observed
            if real and one.unseen and one.unseen.source is source:
                grades[at] = real.grade or question.grade
                counts = tuple(rate * _sample_size(question) for rate in real.rates)
                expected = one.unseen.shares[grades[at] or class_grade]
                cases[at] = Case(counts, expected, question.key_index)
        if found := pool(list(cases.values())):
            for at, shares in zip(cases, found.shares, strict=True):
                by_grade = _across_grades(shares, cases[at].key, grades[at])
                pooled[at] = replace(
                    pooled[at], source=Source.COMBINED, shares=by_grade, weight=found.weight
                )
    return pooled


def _sample_size(question: Question) -> int:
    return (question.observed and question.observed.sample_size) or 0


def _shares_by_grade(
    question: Question, prediction: ModelPrediction | None
) -> tuple[Source, dict[int, Shares]]:
    count, key = len(question.options), question.key_index
    even = (1 / count,) * count
    if question.observed:
        grade = question.observed.grade or question.grade
        return Source.OBSERVED, _across_grades(_smoothed(question.observed), key, grade)
    if question.difficulty is not None:
        pull = _predicted(prediction, question.grade or 8) if prediction else even
        shares = with_key_share(pull, key, 1 - question.difficulty)
        return Source.AUTHOR, _across_grades(shares, key, question.grade)
    if prediction:
        return Source.MODEL, {grade: _predicted(prediction, grade) for grade in GRADES}
    prior = with_key_share(even, key, PRIOR_KNOWN + (1 - PRIOR_KNOWN) / count)
    if question.grade:
        return Source.PRIOR, _across_grades(prior, key, question.grade)
    # A question of unknown grade is probably meant for whoever sits it, so grade counts for less.
    return Source.PRIOR, {g: _shifted(prior, key, (g - 7) / 3) for g in GRADES}


def with_key_share(shares: Shares, key: int, right: float) -> Shares:
    """The wrong options divide the remainder as they did before."""
    wrong = [0 if at == key else share + 1e-9 for at, share in enumerate(shares)]
    scale = (1 - right) / sum(wrong)
    return tuple(right if at == key else share * scale for at, share in enumerate(wrong))


def _smoothed(observed: Observed) -> Shares:
    """Half an answer is added to each option: ten right out of ten does not mean everyone."""
    if not (size := observed.sample_size):
        return observed.rates
    return tuple(
        (rate * size + 0.5) / (size + 0.5 * len(observed.rates)) for rate in observed.rates
    )


def _across_grades(shares: Shares, key: int, own_grade: int | None) -> dict[int, Shares]:
    return {grade: _shifted(shares, key, grade - (own_grade or grade)) for grade in GRADES}


def _shifted(shares: Shares, key: int, grades_up: float) -> Shares:
    if not grades_up:
        return shares
    right = min(max(shares[key], 0.005), 0.995)
    odds = right / (1 - right) * math.exp(LOGITS_PER_GRADE * grades_up)
    floor = min(right, 1 / len(shares))  # younger students can still guess
    return with_key_share(shares, key, max(odds / (1 + odds), floor))


def _predicted(prediction: ModelPrediction, grade: int) -> Shares:
    if grade < ASKED_GRADES[0]:
        return _shifted(prediction.shares[0], prediction.key_index, grade - ASKED_GRADES[0])
    return tuple(_between(option, grade) for option in zip(*prediction.shares, strict=True))


def _between(values: Sequence[float], grade: int) -> float:
    """The even grades were asked for; an odd one is the mean of its neighbours."""
    near = [v for v, asked in zip(values, ASKED_GRADES, strict=True) if abs(asked - grade) <= 1]
    return sum(near) / len(near)
