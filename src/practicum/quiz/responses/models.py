"""Fits the item-response models that the sample can bear, and says why when it cannot."""

from typing import NamedTuple

from practicum.quiz.responses.intervals import from_standard_error
from practicum.quiz.responses.irt import Floats, fit_logistic
from practicum.quiz.responses.results import ItemParameters, ModelFit

RASCH_STUDENTS = 50
TWO_PL_STUDENTS = 250
_QUESTIONS = 4


class Fitted(NamedTuple):
    fit: ModelFit | None
    items: dict[int, ItemParameters]
    """By column. A question that everyone or nobody got right has none."""
    why_not: str = ""


def fit_model(marks: Floats, *, rasch: bool) -> Fitted:
    name, needed = ("Rasch", RASCH_STUDENTS) if rasch else ("2PL", TWO_PL_STUDENTS)
    varied = marks.var(axis=0).nonzero()[0].tolist()
    if len(marks) < needed:
        return Fitted(None, {}, f"No {name} fit: it needs at least {needed} students.")
    if len(varied) < _QUESTIONS:
        why = f"it needs {_QUESTIONS} questions that some got right and some wrong"
        return Fitted(None, {}, f"No {name} fit: {why}.")
    fit = fit_logistic(marks[:, varied], shared_slope=rasch)
    if not fit.converged:
        return Fitted(None, {}, f"No {name} fit: these answers do not settle on one.")
    items = {}
    for at, column in enumerate(varied):
        slope, intercept = float(fit.slopes[at]), float(fit.intercepts[at])
        if rasch:
            difficulty = from_standard_error(-intercept, float(fit.intercept_errors[at]))
            items[column] = ItemParameters(difficulty, None, intercept)
        else:
            difficulty = from_standard_error(-intercept / slope, float(fit.difficulty_errors[at]))
            steepness = from_standard_error(slope, float(fit.slope_errors[at]))
            items[column] = ItemParameters(difficulty, steepness, intercept)
    return Fitted(ModelFit(fit.log_likelihood, float(fit.slopes[0] ** 2) if rasch else 1), items)
