"""Combining a forecast with a small class's real answers.

The forecast counts as some number of extra students. That number is the one that best explains the
class's answers across the whole quiz, under a Dirichlet-multinomial model.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

Shares = tuple[float, ...]

FEWEST_QUESTIONS = 5
_WEIGHTS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 50)
_SPREADS = (0.5, 0.75, 1)
"""A noisy forecast overstates how much questions differ, so it is also tried with less spread."""
_EVIDENCE = 0.5
"""How much likelier, in log units, a forecast must make the answers than a flat one does."""


class Case(NamedTuple):
    """One question, with one entry per option."""

    counts: Shares
    forecast: Shares
    key: int


class Pooled(NamedTuple):
    shares: list[Shares]
    weight: float
    """How many students the forecast of the share right counted as."""


def pool(cases: Sequence[Case]) -> Pooled | None:
    """None if the forecast fits no better than treating all questions alike."""
    if len(cases) < FEWEST_QUESTIONS:
        return None
    outcomes = [(c.counts[c.key], sum(c.counts) - c.counts[c.key]) for c in cases]
    level = _mean([right / (right + wrong) for right, wrong in outcomes])
    said = [case.forecast[case.key] for case in cases]
    readings = [[(p, 1 - p) for p in _adjusted(said, level, spread)] for spread in (0, *_SPREADS)]
    expected, weight = _fitted(outcomes, readings[1:], readings[0])
    if not weight:
        return None
    wrong_counts = [_without(c.counts, c.key) for c in cases]
    lures = [_scaled(_without(c.forecast, c.key)) for c in cases]
    even = [(1 / len(lure),) * len(lure) for lure in lures]
    _, lure_weight = _fitted(wrong_counts, [lures], even)
    shares = []
    for at, case in enumerate(cases):
        right, wrong = _blend(outcomes[at], expected[at], weight)
        prior = (lures[at], lure_weight) if lure_weight else (even[at], len(even[at]) / 2)
        others = [wrong * share for share in _blend(wrong_counts[at], *prior)]
        shares.append((*others[: case.key], right, *others[case.key :]))
    return Pooled(shares, weight)


def _fitted(
    counts: Sequence[Shares], readings: Sequence[Sequence[Shares]], flat: Sequence[Shares]
) -> tuple[Sequence[Shares], float]:
    """The reading of the forecast that fits best, and its weight: 0 unless it beats `flat`."""
    flat_fits, *all_fits = (
        [sum(map(_log_likelihood, counts, means, [w] * len(counts))) for w in _WEIGHTS]
        for means in (flat, *readings)
    )
    fits = max(all_fits, key=max)
    if max(fits) <= max(flat_fits) + _EVIDENCE:
        return flat, 0
    # A short quiz says little about the weight, so the plausible ones are averaged.
    chances = [math.exp(fit - max(fits)) for fit in fits]
    log_weight = sum(c * math.log(w) for c, w in zip(chances, _WEIGHTS, strict=True)) / sum(chances)
    return readings[all_fits.index(fits)], math.exp(log_weight)


def _log_likelihood(counts: Shares, means: Shares, weight: float) -> float:
    options = zip(counts, means, strict=True)
    each = sum(math.lgamma(n + weight * m) - math.lgamma(weight * m) for n, m in options)
    return each + math.lgamma(weight) - math.lgamma(weight + sum(counts))


def _adjusted(forecast: Sequence[float], level: float, spread: float) -> list[float]:
    """Shifted to the class's mean: a forecast may rank questions well, and misjudge the class."""
    odds = [(p / (1 - p)) ** spread for p in map(_inside, forecast)]
    low, high = -8.0, 8.0
    for _ in range(30):
        middle = (low + high) / 2
        shifted = [1 / (1 + math.exp(-middle) / odd) for odd in odds]
        low, high = (middle, high) if _mean(shifted) < level else (low, middle)
    return [_inside(p) for p in shifted]


def _blend(counts: Shares, means: Shares, weight: float) -> Shares:
    total = sum(counts) + weight
    return tuple((n + weight * mean) / total for n, mean in zip(counts, means, strict=True))


def _inside(share: float) -> float:
    return min(max(share, 0.02), 0.98)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _without(values: Shares, at: int) -> Shares:
    return values[:at] + values[at + 1 :]


def _scaled(shares: Shares) -> Shares:
    """A forecast of nobody does not rule an option out."""
    return tuple((share + 0.005) / (sum(shares) + 0.005 * len(shares)) for share in shares)
