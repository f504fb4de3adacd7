"""Rasch and two-parameter logistic fits by marginal maximum likelihood.

Both are P(right) = logistic(slope * ability + intercept) with a standard normal ability. Rasch
shares one slope, which is the ability's standard deviation on the usual Rasch scale. With partial
credit they become the partial credit model and its generalised form: the chance of level k is in
proportion to exp(k * slope * ability + that level's intercept).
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
    """With partial credit, the mean of those of the steps from one level to the next."""
    levels: Floats
    """For each question, the intercept of each level from 0 up. Unused ones are -inf."""
    slope_errors: Floats
    intercept_errors: Floats
    difficulty_errors: Floats
    """Of -intercept / slope."""
    log_likelihood: float
    converged: bool


class _Answers:
    """Each distinct pattern of levels once, with how many students gave it."""

    def __init__(self, marks: Floats) -> None:
        missing = np.isnan(marks)
        levels = (np.where(missing, 0, marks) if missing.any() else marks).astype(np.uint8)
        self.tops = levels.max(axis=0).astype(int)
        bits = [levels >> bit & 1 for bit in range(int(self.tops.max()).bit_length())]
        packed = np.hstack([np.packbits(plane, axis=1) for plane in (*bits, missing)])
        rows = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
        _, first, counts = np.unique(rows, return_index=True, return_counts=True)
        self.scores, self.weights = levels[first].astype(float), counts.astype(float)
        self.shown: Floats | None = (~missing[first]).astype(float) if missing.any() else None
        """None if nothing is missing, which saves the largest products."""
        totals = [((levels == k) & ~missing).sum(axis=0) for k in range(self.tops.max() + 1)]
        self.counts = np.column_stack(totals).astype(float)
        """By question and level."""


def fit_logistic(marks: Floats, *, shared_slope: bool = False) -> Fit:
    """`marks` is students by questions: levels from 0, or NaN where a question was not shown.

    Every question needs two levels or more, and someone at each.
    """
    answers = _Answers(np.asarray(marks, dtype=float))
    students, steps = answers.weights.sum(), np.arange(answers.counts.shape[1])
    # A longer quiz measures each student more sharply, and so needs a finer grid.
    nodes = np.linspace(-6, 6, max(49, 6 * round(float(answers.tops @ answers.tops) ** 0.5) + 1))
    with np.errstate(divide="ignore"):
        levels = 1.2 * np.log(answers.counts / answers.counts[:, :1])
    slopes, converged = np.ones(len(levels)), False
    for _ in range(_MAX_ROUNDS):
        chances, posterior, _ = _expect(answers, slopes, levels, nodes)
        at_node = answers.weights @ posterior
        present = _present(answers, posterior, at_node)
        by_slope = (answers.weights * (posterior @ nodes)) @ answers.scores
        by_slope -= (np.einsum("jkq,k->jq", chances, steps) * present) @ nodes
        by_level = answers.counts - np.einsum("jkq,jq->jk", chances, present)
        step_a, step_d = _newton_step(
            by_slope, by_level, _curvature(chances, present, nodes), shared_slope
        )
        # Putting ability back on mean 0 and spread 1 each round saves most of plain EM's rounds.
        centre = at_node @ nodes / students
        spread = np.sqrt(at_node @ (nodes - centre) ** 2 / students)
        new_a = np.clip((slopes + step_a) * spread, -MAX_SLOPE, MAX_SLOPE)
        shift = (step_d + np.outer((slopes + step_a) * centre, steps)) * (answers.counts > 0)
        moved = max(np.abs(new_a - slopes).max(), np.abs(shift).max())
        slopes, levels = new_a, levels + shift
        if np.abs(slopes).max() >= MAX_SLOPE or (converged := bool(moved < _TOLERANCE)):
            break
    chances, posterior, log_likelihood = _expect(answers, slopes, levels, nodes)
    intercepts = levels[np.arange(len(levels)), answers.tops] / answers.tops
    information = _information(answers, chances, posterior, nodes)
    errors = _standard_errors(information, slopes, intercepts, answers.tops, shared_slope)
    return Fit(slopes, intercepts, levels, *errors, log_likelihood, converged)


def _expect(
    answers: _Answers, slopes: Floats, levels: Floats, nodes: Floats
) -> tuple[Floats, Floats, float]:
    """Each level's chance at each ability, each pattern's weight on each, and the log-likelihood.

    Ability meets a pattern only through its slope-weighted score, which keeps this cheap.
    """
    logits = np.outer(slopes, np.arange(levels.shape[1]))[:, :, None] * nodes + levels[:, :, None]
    odds = np.exp(logits - (tallest := logits.max(axis=1, keepdims=True)))
    totals = odds.sum(axis=1, keepdims=True)
    log_totals = (np.log(totals) + tallest)[:, 0]
    log_prior = -(nodes**2) / 2 - np.log(np.exp(-(nodes**2) / 2).sum())
    # With abilities as rows, each step below runs along the patterns, which is the long way.
    joint = np.outer(nodes, answers.scores @ slopes)
    if answers.shown is None:
        joint += (log_prior - log_totals.sum(axis=0))[:, None]
    else:
        joint += log_prior[:, None] - log_totals.T @ answers.shown.T
    peak = joint.max(axis=0)
    joint -= peak
    np.exp(np.maximum(joint, -60, out=joint), out=joint)  # subnormal numbers are slow
    total = joint.sum(axis=0)
    joint *= 1 / total
    used = answers.counts > 0
    log_likelihood = answers.weights @ (np.log(total) + peak) + answers.counts[used] @ levels[used]
    return odds / totals, joint.T, float(log_likelihood)


def _present(answers: _Answers, posterior: Floats, at_node: Floats) -> Floats:
    """For each question, how many of those who were shown it are at each ability."""
    if answers.shown is None:
        return np.broadcast_to(at_node, (len(answers.tops), len(at_node)))
    present: Floats = answers.shown.T @ (posterior * answers.weights[:, None])
    return present


def _curvature(chances: Floats, present: Floats, nodes: Floats) -> Floats:
    """Second derivatives by each question's slope and then its levels, were abilities known."""
    count, width, _ = chances.shape
    effects = np.concatenate(
        [np.arange(width)[None, :, None] * nodes, np.eye(width)[1:, :, None] + 0 * nodes]
    )
    centred = effects - np.einsum("pkq,jkq->jpq", effects, chances)[:, :, None]
    flat = centred.reshape(count, width, -1)
    weighted = flat * (chances * present[:, None]).reshape(count, 1, -1)
    curvature: Floats = weighted @ flat.transpose(0, 2, 1)
    return curvature


def _newton_step(
    by_slope: Floats, by_level: Floats, curvature: Floats, shared: bool
) -> tuple[Floats, Floats]:
    aa, ad, dd = curvature[:, 0, 0], curvature[:, 0, 1:], curvature[:, 1:, 1:]
    dd = dd + 1e-9 * np.eye(dd.shape[1])  # for levels that a question does not use
    alone, per_slope = np.linalg.solve(dd, np.stack([by_level[:, 1:], ad], axis=2)).transpose(
        2, 0, 1
    )
    gain, stiffness = by_slope - (ad * alone).sum(axis=1), aa - (ad * per_slope).sum(axis=1)
    step_a = np.full_like(gain, gain.sum() / stiffness.sum()) if shared else gain / stiffness
    step_a = np.clip(step_a, -0.5, 0.5)
    return step_a, np.pad(np.clip(alone - per_slope * step_a[:, None], -1, 1), ((0, 0), (1, 0)))


def _information(answers: _Answers, chances: Floats, posterior: Floats, nodes: Floats) -> Floats:
    """Observed information by Louis's identity: slopes, then each question's levels above 0."""
    count, weights = len(chances), answers.weights
    owners, ranks = np.nonzero(answers.counts[:, 1:])
    questions, places = np.r_[np.arange(count), owners], np.r_[np.zeros(count, int), ranks + 1]
    weighted = posterior * weights[:, None]
    at_node = weighted.sum(axis=0)
    curvature = _curvature(chances, _present(answers, posterior, at_node), nodes)
    known = curvature[questions[:, None], places[:, None], places] * (
        questions[:, None] == questions
    )
    mean_scores = np.einsum("jkq,k->jq", chances, np.arange(chances.shape[1]))
    expected = np.vstack([mean_scores * nodes, chances[owners, ranks + 1]])
    centred = weighted * (nodes - (posterior @ nodes)[:, None])
    if answers.shown is None:
        lost = expected @ (np.diag(at_node) - posterior.T @ weighted) @ expected.T
        cross = answers.scores.T @ centred @ expected.T
    else:
        shown = answers.shown[:, questions]
        means = (posterior @ expected.T) * shown
        lost = -(means.T * weights) @ means
        for node in np.nonzero(at_node > 1e-9)[0]:
            together = (answers.shown.T * weighted[:, node]) @ answers.shown
            lost += together[np.ix_(questions, questions)] * np.outer(*[expected[:, node]] * 2)
        cross = answers.scores.T @ ((centred @ expected.T) * shown)
    lost[:count] -= cross
    lost[:, :count] -= cross.T
    lost[:count, :count] += (answers.scores.T * (centred @ nodes)) @ answers.scores
    information: Floats = known - lost
    return information


def _standard_errors(
    information: Floats, slopes: Floats, intercepts: Floats, tops: NDArray[np.intp], shared: bool
) -> tuple[Floats, Floats, Floats]:
    count = len(slopes)
    free = np.eye(len(information))
    if shared:
        free = np.column_stack([free[:, :count].sum(axis=1), free[:, count:]])
    try:
        covariance = free @ np.linalg.inv(free.T @ information @ free) @ free.T
    except np.linalg.LinAlgError:
        covariance = np.full_like(information, np.nan)
    own, top = np.arange(count), count + tops.cumsum() - 1
    aa, ad, dd = covariance[own, own], covariance[own, top] / tops, covariance[top, top] / tops**2
    with np.errstate(invalid="ignore", divide="ignore"):
        difficulty = -intercepts / slopes
        variance = dd + 2 * difficulty * ad + difficulty**2 * aa
        return np.sqrt(aa), np.sqrt(dd), np.sqrt(variance / slopes**2)
