"""Fits the item-response models that the sample can bear, and says why when it cannot."""

from typing import NamedTuple

import numpy as np

from practicum.quiz.responses.intervals import from_standard_error
from practicum.quiz.responses.irt import Floats, fit_logistic
from practicum.quiz.responses.results import ItemParameters, ModelFit

RASCH_STUDENTS = 50
TWO_PL_STUDENTS = 250
_QUESTIONS = 4
_SHOWN_TO = 20
_MOST_LEVELS = 6


class Fitted(NamedTuple):
    fit: ModelFit | None
    items: dict[int, ItemParameters]
    """By column. A question on which all earned the same, or that few were shown, has none."""
    why_not: str = ""


def credit_levels(credits: Floats) -> Floats:
    """From questions by students to students by questions, with each question's credits ranked."""
    levels = credits.copy()
    is_graded = ((credits != 0) & (credits != 1) & ~np.isnan(credits)).any(axis=1)
    for at in is_graded.nonzero()[0]:
        shown = ~np.isnan(credits[at])
        values = credits[at, shown].round(2)
        if len(np.unique(values)) > _MOST_LEVELS:
            values = (values.clip(0) * (_MOST_LEVELS - 1)).round()
        levels[at, shown] = np.unique(values, return_inverse=True)[1]
    return np.ascontiguousarray(levels.T)


def fit_model(marks: Floats, *, rasch: bool) -> Fitted:
    """`marks` is from `credit_levels`."""
    name, needed = ("Rasch", RASCH_STUDENTS) if rasch else ("2PL", TWO_PL_STUDENTS)
    is_varied = np.fmax.reduce(marks, axis=0) > np.fmin.reduce(marks, axis=0)
    varied = (is_varied & ((~np.isnan(marks)).sum(axis=0) >= _SHOWN_TO)).nonzero()[0].tolist()
    if len(marks) < needed:
        return Fitted(None, {}, f"No {name} fit: it needs at least {needed} students.")
    if len(varied) < _QUESTIONS:
        why = f"it needs {_QUESTIONS} questions that some got right and some wrong"
        return Fitted(None, {}, f"No {name} fit: {why}.")
    fit = fit_logistic(
        marks if len(varied) == marks.shape[1] else marks[:, varied], shared_slope=rasch
    )
    if not fit.converged:
        return Fitted(None, {}, f"No {name} fit: the model does not fit these answers.")
    items = {}
    for at, column in enumerate(varied):
        slope, intercept = float(fit.slopes[at]), float(fit.intercepts[at])
        levels = tuple(fit.levels[at][np.isfinite(fit.levels[at])].tolist())
        if rasch:
            difficulty = from_standard_error(-intercept, float(fit.intercept_errors[at]))
            items[column] = ItemParameters(difficulty, None, intercept, levels)
        else:
            difficulty = from_standard_error(-intercept / slope, float(fit.difficulty_errors[at]))
            steepness = from_standard_error(slope, float(fit.slope_errors[at]))
            items[column] = ItemParameters(difficulty, steepness, intercept, levels)
    return Fitted(ModelFit(fit.log_likelihood, float(fit.slopes[0] ** 2) if rasch else 1), items)
