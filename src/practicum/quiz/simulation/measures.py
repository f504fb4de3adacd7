"""How well a method predicts real answers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    """A value and its 95% bootstrap interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class MethodScore:
    method: str
    distance: Measure
    """Mean total-variation distance from the real shares. Lower is better."""
    gain: Measure
    """The grade-mean baseline's distance less this one, paired by question."""
    top_distractor: Measure
    """How often the most chosen wrong option is named. A tie shares the credit."""
    spearman: Measure | None
    """With the real share right, within grade. None if no question is ranked above another."""
