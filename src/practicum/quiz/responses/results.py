"""What an analysis of real answers returns. Only a `Prediction` can be anything but observed."""

from dataclasses import dataclass, field
from typing import Any

from practicum.quiz.flaws.findings import Flaw
from practicum.quiz.questions.model import FULL, Question, Skipped, unused_items
from practicum.quiz.responses.intervals import Interval
from practicum.support.errors import Problem

FORMAT_VERSION = 1


@dataclass(frozen=True)
class OptionResult:
    label: str
    """A letter, or whatever else the key was written in."""
    text: str
    count: int
    share: Interval
    """Of all students, including those who left the question blank."""
    by_ability: tuple[float, ...]
    """`share` in equal groups by score on the other questions, weakest first."""
    rest_r: float | None
    credit: float | None
    """The share of the points that it earns. None for the rare answers, taken together."""
    option: int | None
    """Its position among the question's own options or listed answers."""

    @property
    def is_right(self) -> bool:
        return (self.credit or 0) >= FULL

    def to_dict(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "text": self.text,
            "count": self.count,
            "credit": _round(self.credit),
            **_figure("share", self.share),
            "by_ability": [_round(share) for share in self.by_ability],
            "rest_r": _round(self.rest_r),
        }


@dataclass(frozen=True)
class PartResult:
    """A prompt, a blank or, in a multi-select, an option. Shares are of those who answered."""

    text: str
    right: Interval
    commonest_wrong: str
    wrong_share: float

    def to_dict(self) -> dict[str, Any]:
        wrong = {"commonest_wrong": self.commonest_wrong, "wrong_share": _round(self.wrong_share)}
        return {"text": self.text, **_figure("p_correct", self.right), **wrong}


@dataclass(frozen=True)
class StudentScore:
    """`earned` is None for a student who gave no answers."""

    details: dict[str, str]
    """The sheet's cells that say who it is, by their headings."""
    tab: str
    row: int
    version: str
    sheet_total: float | None
    earned: float | None = None
    possible: float | None = None
    points: dict[int, float | None] = field(default_factory=dict)
    """By question number. None where it was not shown, or not marked."""
    misconceptions: dict[str, list[int]] = field(default_factory=dict)
    """Each with the questions in which it showed."""


@dataclass(frozen=True)
class Prediction:
    source: str
    """`simulation`, `author` or `earlier answers`."""
    label: str
    p_correct: float
    rates: tuple[float, ...] | None = None
    misconceptions: tuple[str | None, ...] = ()
    """Those that a model named, one entry per option."""


@dataclass(frozen=True)
class ItemParameters:
    difficulty: Interval | None
    slope: Interval | None
    intercept: float
    levels: tuple[float, ...]
    """The intercept of each level of credit, from none up."""


@dataclass(frozen=True)
class ItemResult:
    number: int
    id: str
    question: Question | None
    key: str
    options: tuple[OptionResult, ...]
    """Empty when the sheet holds marks instead of choices."""
    unlisted: dict[str, int]
    """Every typed answer that the question does not list, with how many gave it."""
    parts: tuple[PartResult, ...]
    points: float
    shown: int
    """How many students the figures are of."""
    blank: int
    has_partial_credit: bool
    p_correct: Interval
    """The mean share of the points earned."""
    p_of_answered: Interval | None
    """What a prediction is compared with, since predictions have no blanks."""
    right_by_ability: tuple[float, ...]
    item_rest_r: Interval | None
    item_total_r: float | None
    alpha_if_removed: float | None
    rasch: ItemParameters | None = None
    two_pl: ItemParameters | None = None
    suggested_key: str | None = None
    prediction: Prediction | None = None
    findings: tuple[Flaw, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "id": self.id,
            "text": self.question and self.question.text,
            "kind": self.question and self.question.kind.value,
            "key": self.key,
            "points": self.points,
            "n": self.shown,
            "suggested_key": self.suggested_key,
            **_figure("p_correct", self.p_correct),
            **_figure("item_rest_r", self.item_rest_r),
            "item_total_r": _round(self.item_total_r),
            "alpha_if_removed": _round(self.alpha_if_removed),
            "blank": self.blank,
            "options": [option.to_dict() for option in self.options],
            "parts": [part.to_dict() for part in self.parts],
            "rasch": self.rasch
            and {"d": _round(self.rasch.intercept), **_figure("b", self.rasch.difficulty)},
            "two_pl": self.two_pl
            and {
                **_figure("a", self.two_pl.slope),
                "d": _round(self.two_pl.intercept),
                **_figure("b", self.two_pl.difficulty),
            },
            "predicted": self.prediction
            and {
                "source": self.prediction.source,
                "label": self.prediction.label,
                "p_correct": _round(self.prediction.p_correct),
                "rates": self.prediction.rates and [_round(r) for r in self.prediction.rates],
            },
            "findings": [finding.to_dict() for finding in self.findings],
        }


@dataclass(frozen=True)
class HeldMisconception:
    text: str
    named_by: str
    """`the author` or `a model`."""
    questions: tuple[int, ...]
    students: int
    """How many chose an option that it leads to."""
    share: Interval
    repeatedly: int | None
    """How many did so more than once. None if only one question probes it."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"questions": list(self.questions)} | _figure("share", self.share)


@dataclass(frozen=True)
class ModelFit:
    log_likelihood: float
    variance: float
    """Of ability. It is fixed at 1 in the two-parameter model."""


@dataclass(frozen=True)
class QuizAnalysis:
    title: str
    students: int
    out_of: float
    mean_total: float
    sd_total: float | None
    alpha: Interval | None
    sem: float | None
    score_counts: tuple[int, ...]
    items: tuple[ItemResult, ...]
    rasch: ModelFit | None
    two_pl: ModelFit | None
    misconceptions: tuple[HeldMisconception, ...]
    cautions: tuple[str, ...]
    """What this sample cannot tell."""
    notes: tuple[str, ...]
    """How the sheet was read, and why a model was not fitted."""
    digest: str
    skipped: tuple[Skipped, ...] = ()
    problems: tuple[Problem, ...] = ()
    scores: tuple[StudentScore, ...] = ()
    """Only if they were asked for. They name students, so `to_dict` leaves them out."""

    def to_dict(self) -> dict[str, Any]:
        fits = {"rasch": self.rasch, "two_pl": self.two_pl}
        return {
            "format_version": FORMAT_VERSION,
            "title": self.title,
            "source": "observed",
            "n": self.students,
            "out_of": self.out_of,
            "mean_total": _round(self.mean_total),
            "sd_total": _round(self.sd_total),
            **_figure("alpha", self.alpha),
            "sem": _round(self.sem),
            "score_counts": list(self.score_counts),
            **{
                name: fit and {k: _round(v) for k, v in vars(fit).items()}
                for name, fit in fits.items()
            },
            "items": [item.to_dict() for item in self.items],
            "misconceptions": [held.to_dict() for held in self.misconceptions],
            "cautions": list(self.cautions),
            "notes": list(self.notes),
            **unused_items(self.skipped, self.problems),
        }


def _round(value: float | None) -> float | None:
    return None if value is None else round(value, 5) + 0.0  # never -0.0


def _figure(name: str, estimate: Interval | None) -> dict[str, Any]:
    return {
        name: estimate and _round(estimate.value),
        f"{name}_interval": estimate and [_round(estimate.low), _round(estimate.high)],
    }
