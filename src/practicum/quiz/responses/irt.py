"""Rasch and two-parameter logistic fits by marginal maximum likelihood.

Both are P(right) = logistic(slope * ability + intercept) with a standard normal ability. Rasch
shares one slope, which is the ability's standard deviation on the usual Rasch scale.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MAX_SLOPE = 8.0
_MAX_ROUNDS = 1000
_TOLERANCE = 2e-5


@dataclass(frozen=True)
class Fit:
    """A standard error is NaN where the answers do not determine it."""

    slopes: Floats
    intercepts: Floats
    slope_errors: Floats
    intercept_errors: Floats
    difficulty_errors: Floats
    """Of -intercept / slope."""
    log_likelihood: float
    converged: bool


def fit_logistic(marks: Floats, *, shared_slope: bool = False) -> Fit:
    """`marks` is students by questions, 0 or 1. Every question needs both marks."""
    patterns, weights = _distinct(marks)
    students, right = weights.sum(), weights @ patterns
    # A longer quiz measures each student more sharply, and so needs a finer grid.
    nodes = np.linspace(-6, 6, max(49, 6 * round(len(right) ** 0.5) + 1))
    slopes, intercepts = np.ones(len(right)), 1.2 * np.log(right / (students - right))
    converged = False
    for _ in range(_MAX_ROUNDS):
        posterior, _ = _posterior(patterns, slopes, intercepts, nodes)
        at_node = weights @ posterior
        right_by_ability = (weights * (posterior @ nodes)) @ patterns
        chance = _chances(slopes, intercepts, nodes)
        step_a, step_d = _newton_step(
            right_by_ability - chance @ (at_node * nodes),
            right - chance @ at_node,
            _curvature(chance, at_node, nodes),
            shared_slope,
        )
        # Putting ability back on mean 0 and spread 1 each round saves most of plain EM's rounds.
        centre = at_node @ nodes / students
        spread = np.sqrt(at_node @ (nodes - centre) ** 2 / students)
        new_a = np.clip((slopes + step_a) * spread, -MAX_SLOPE, MAX_SLOPE)
        new_d = intercepts + step_d + (slopes + step_a) * centre
        moved = max(np.abs(new_a - slopes).max(), np.abs(new_d - intercepts).max())
        slopes, intercepts = new_a, new_d
        if np.abs(slopes).max() >= MAX_SLOPE or (converged := bool(moved < _TOLERANCE)):
            break
    posterior, log_likelihoods = _posterior(patterns, slopes, intercepts, nodes)
    chance = _chances(slopes, intercepts, nodes)
    information = _information(patterns, weights, posterior, chance, nodes)
    errors = _standard_errors(information, slopes, intercepts, shared_slope)
    return Fit(slopes, intercepts, *errors, float(weights @ log_likelihoods), converged)


def _distinct(marks: Floats) -> tuple[Floats, Floats]:
    packed = np.ascontiguousarray(np.packbits(marks.astype(bool), axis=1))
    rows = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, counts = np.unique(rows, return_index=True, return_counts=True)
    return marks[first].astype(float), counts.astype(float)


def _chances(slopes: Floats, intercepts: Floats, nodes: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh((np.outer(slopes, nodes) + intercepts[:, None]) / 2)


def _posterior(
    patterns: Floats, slopes: Floats, intercepts: Floats, nodes: Floats
) -> tuple[Floats, Floats]:
    """Each pattern's weight on each ability, and its log-likelihood.

    Ability meets a pattern only through its slope-weighted score, so no step is three-dimensional.
    """
    log_prior = -(nodes**2) / 2 - np.log(np.exp(-(nodes**2) / 2).sum())
    all_wrong = -np.logaddexp(0, np.outer(slopes, nodes) + intercepts[:, None]).sum(axis=0)
    joint = np.outer(patterns @ slopes, nodes)
    joint += all_wrong + log_prior
    peak = joint.max(axis=1)
    joint -= peak[:, None]
    np.exp(np.maximum(joint, -60, out=joint), out=joint)  # subnormal numbers are slow
    total = joint.sum(axis=1)
    joint /= total[:, None]
    return joint, np.log(total) + peak + patterns @ intercepts


def _curvature(chance: Floats, at_node: Floats, nodes: Floats) -> tuple[Floats, Floats, Floats]:
    """Second derivatives by slope, by both, and by intercept, were abilities known."""
    variance = chance * (1 - chance) * at_node
    return variance @ nodes**2, variance @ nodes, variance.sum(axis=1)


def _newton_step(
    by_slope: Floats, by_intercept: Floats, curvature: tuple[Floats, Floats, Floats], shared: bool
) -> tuple[Floats, Floats]:
    aa, ad, dd = curvature
    gain, stiffness = by_slope - ad / dd * by_intercept, aa - ad**2 / dd
    step_a = np.full_like(gain, gain.sum() / stiffness.sum()) if shared else gain / stiffness
    step_a = np.clip(step_a, -0.5, 0.5)
    return step_a, np.clip((by_intercept - ad * step_a) / dd, -1, 1)


def _information(
    patterns: Floats, weights: Floats, posterior: Floats, chance: Floats, nodes: Floats
) -> Floats:
    """Observed information for slopes then intercepts, by Louis's identity."""
    count, weighted = patterns.shape[1], posterior * weights[:, None]
    at_node = weighted.sum(axis=0)
    aa, ad, dd = map(np.diag, _curvature(chance, at_node, nodes))
    expected = np.vstack([chance * nodes, chance])
    lost = expected @ (np.diag(at_node) - posterior.T @ weighted) @ expected.T
    centred = weighted * (nodes - (posterior @ nodes)[:, None])
    cross = patterns.T @ centred @ expected.T
    lost[:count] -= cross
    lost[:, :count] -= cross.T
    lost[:count, :count] += (patterns.T * (centred @ nodes)) @ patterns
    information: Floats = np.block([[aa, ad], [ad, dd]]) - lost
    return information


def _standard_errors(
    information: Floats, slopes: Floats, intercepts: Floats, shared: bool
) -> tuple[Floats, Floats, Floats]:
    count = len(slopes)
    free = np.eye(2 * count)
    if shared:
        free = np.column_stack([free[:, :count].sum(axis=1), free[:, count:]])
    try:
        covariance = free @ np.linalg.inv(free.T @ information @ free) @ free.T
    except np.linalg.LinAlgError:
        covariance = np.full_like(information, np.nan)
    aa, dd = np.split(covariance.diagonal(), 2)
    with np.errstate(invalid="ignore", divide="ignore"):
        difficulty = -intercepts / slopes
        variance = dd + 2 * difficulty * covariance.diagonal(count) + difficulty**2 * aa
        return np.sqrt(aa), np.sqrt(dd), np.sqrt(variance / slopes**2)
