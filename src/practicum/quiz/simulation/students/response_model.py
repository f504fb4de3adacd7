"""How students answer one question: what they think of it, then what they choose.

The chance of knowing the answer is logistic in ability, familiarity and vocabulary load. Its
threshold is solved for each grade, so that an ordinary class matches the estimated shares.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from practicum.quiz.questions.model import Question
from practicum.quiz.readability import question_text
from practicum.quiz.readability.language import why_unmeasurable
from practicum.quiz.readability.text import split_sentences
from practicum.quiz.readability.words import content_words, word_grade
from practicum.quiz.simulation.archetypes import ARCHETYPES, Traits
from practicum.quiz.simulation.forecasts import Forecast
from practicum.quiz.simulation.pooling import Shares
from practicum.quiz.simulation.reasons import Mind
from practicum.quiz.simulation.roster import Examinee
from practicum.quiz.simulation.students.chance import Dice, Floats, digest

Integers = NDArray[np.intp]

DISCRIMINATION = 1.2
FAMILIARITY_WEIGHT = 1.5
FULL_WORD_LOAD = 12
"""Grades above the student's own, summed over a question's words, at which the load is whole."""

_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
_THRESHOLDS = np.linspace(14, -14, 113)


class Habits(NamedTuple):
    """The traits that act on a question, with one entry per student."""

    word_cost: Floats
    guessing: Floats
    eliminates: Floats
    second_guessing: Floats
    carelessness: Floats

    @classmethod
    def of(cls, traits: Sequence[Traits]) -> "Habits":
        return cls(*(_column(traits, name) for name in cls._fields))


class Thoughts(NamedTuple):
    mind: Integers
    leaning: Integers
    """The key, or the option that a misconception leads to."""
    familiarity: Floats


class Cohort:
    """Students, with the abilities and misconceptions that they keep from question to question."""

    def __init__(self, roster: Sequence[Examinee], seed: int) -> None:
        traits = [ARCHETYPES[student.archetype] for student in roster]
        self.seed = seed
        self.dice = Dice(seed, (student.id for student in roster))
        self.habits = Habits.of(traits)
        talent = _column(traits, "spread") * self.dice.normal("ability")
        self.ability = _column(traits, "ability") + talent
        self._familiar = _column(traits, "least_familiar"), _column(traits, "most_familiar")
        grades, self._grade_at = np.unique([s.grade for s in roster], return_inverse=True)
        self._grades: list[int] = grades.tolist()

    def shares(self, estimate: Forecast) -> Floats:
        """Each student's row holds the estimate for their grade."""
        return np.array([estimate.shares[grade] for grade in self._grades])[self._grade_at]

    def think(self, estimate: Forecast) -> Thoughts:
        question, dice = estimate.question, self.dice
        key, label = question.key_index, identity(question)
        words = _word_grades(question)
        by_grade = [_setting(estimate, grade, words) for grade in self._grades]
        threshold, load, exposure = np.array(by_grade)[self._grade_at].T
        least, most = self._familiar
        familiarity = least + (most - least) * dice.uniform("topic", question.subject or label)
        knows = _knows(_skill(self.ability, familiarity, self.habits, load), threshold)
        guesses = _guesses(knows, self.habits, exposure)

        # A misconception's pull on a student is the same wherever it turns up.
        weights = _wrong_weights(self.shares(estimate), key) * (1 - knows - guesses)[:, None]
        weights[:, key] = knows
        pulls = [dice.gumbel(*belief) for belief in _beliefs(estimate)]
        leaning = _pick(weights, pulls)

        mind = np.where(dice.uniform("sure", label) < knows, Mind.SURE, Mind.UNSURE)
        mind[leaning != key] = Mind.MISLED
        mind[dice.uniform("guess", label) < guesses] = Mind.GUESSING
        return Thoughts(mind, leaning, familiarity * exposure)

    def answer(self, estimate: Forecast) -> tuple[Thoughts, Integers]:
        thoughts = self.think(estimate)
        shares = self.shares(estimate)
        return thoughts, choose(estimate.question, shares, thoughts, self.habits, self.dice)


def choose(
    question: Question, shares: Floats, thoughts: Thoughts, habits: Habits, dice: Dice
) -> Integers:
    key, label, count = question.key_index, identity(question), len(question.options)
    sure, unsure, guess = _chances_right(shares[:, key], count, habits)
    right = np.select(
        [thoughts.mind == Mind.SURE, thoughts.mind == Mind.UNSURE], [sure, unsure], guess
    )
    whims = [dice.gumbel("whim", label, at) for at in range(count)]
    wrong = _pick(_wrong_weights(shares, key), whims)
    chosen = np.where(dice.uniform("right", label) < right, key, wrong)
    return np.where(thoughts.mind == Mind.MISLED, thoughts.leaning, chosen)


def choose_one(
    question: Question, shares: Shares, mind: Mind, led_to: list[int], traits: Traits, dice: Dice
) -> int:
    """One student. If misled, they take one of `led_to`, or any wrong option if it is empty."""
    row, label = np.array([shares]), identity(question)
    weights = _wrong_weights(row, question.key_index)
    if led_to:
        weights *= np.isin(range(len(shares)), led_to)
    leaning = _pick(weights, [dice.gumbel("led", label, at) for at in range(len(shares))])
    thoughts = Thoughts(np.array([mind]), leaning, np.zeros(1))
    return int(choose(question, row, thoughts, Habits.of([traits]), dice)[0])


def identity(question: Question) -> int:
    return digest(*map(_folded, (question.text, *question.options)))


def _folded(text: str) -> str:
    """The same for a text that was saved again with curly quotes or other spacing."""
    return " ".join(normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def _column(traits: Sequence[Traits], name: str) -> Floats:
    return np.array([getattr(one, name) for one in traits], dtype=np.float64)


def _skill(ability: Floats, familiarity: Floats, habits: Habits, load: Floats | float) -> Floats:
    return DISCRIMINATION * (ability - habits.word_cost * load) + FAMILIARITY_WEIGHT * familiarity


def _knows(skill: Floats, threshold: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(threshold - skill))
    return chance


def _guesses(knows: Floats, habits: Habits, exposure: Floats | float) -> Floats:
    """Someone who has never met the topic can only guess."""
    return (1 - knows) * (1 - (1 - habits.guessing) * exposure)


def _chances_right(key_share: Floats, count: int, habits: Habits) -> tuple[Floats, Floats, Floats]:
    """When sure, unsure and guessing. Slips and luck shrink so that any share can be reached."""
    sure = 1 - habits.carelessness * np.minimum((1 - key_share) / 0.25, 1)
    luck = 1 / (count - habits.eliminates * (count > 2)) * np.minimum(key_share * count / 2, 1)
    return sure, sure * (1 - habits.second_guessing), luck


def _setting(estimate: Forecast, grade: int, words: list[float]) -> tuple[float, float, float]:
    """The threshold that gives the estimated share right, the word load and the exposure."""
    shares = estimate.shares[grade]
    key_share = shares[estimate.question.key_index]
    load = min(sum(max(word - grade, 0) for word in words) / FULL_WORD_LOAD, 1)
    exposure = min(0.2 + estimate.taught[grade] / 0.625, 1)
    weight, ability, familiarity, habits = _ordinary_class()
    knows = _knows(_skill(ability, familiarity, habits, load), _THRESHOLDS[:, None])
    sure, unsure, luck = _chances_right(np.array(key_share), len(shares), habits)
    right = knows * (knows * sure + (1 - knows) * unsure) + _guesses(knows, habits, exposure) * luck
    return float(np.interp(key_share, right @ weight, _THRESHOLDS)), load, exposure


@cache
def _ordinary_class() -> tuple[Floats, Floats, Floats, Habits]:
    """Weighted students who stand for an endless class, by Gaussian quadrature."""
    talents = list(zip(*np.polynomial.hermite_e.hermegauss(7), strict=True))
    rows = [
        (t.share * weight, t.ability + t.spread * talent, familiarity, t)
        for t in ARCHETYPES.values()
        for talent, weight in talents
        for familiarity in np.interp((0.2113, 0.7887), (0, 1), (t.least_familiar, t.most_familiar))
    ]
    weights, ability, familiar, traits = zip(*rows, strict=True)
    return (
        np.array(weights) / sum(weights),
        np.array(ability),
        np.array(familiar),
        Habits.of(traits),
    )


def _word_grades(question: Question) -> list[float]:
    sentences = split_sentences(question_text(question))
    if why_unmeasurable(sentences):
        return []
    return [word_grade(word) for word in sorted({w for s in sentences for w in content_words(s)})]


def _beliefs(estimate: Forecast) -> list[tuple[object, ...]]:
    """A label for each option's pull. Options with the same note still get a pull each."""
    notes = [_folded(note or "").rstrip(".") for note in estimate.misconceptions]
    label = identity(estimate.question)
    return [
        ("belief", note, notes[:at].count(note)) if note else ("option", label, at)
        for at, note in enumerate(notes)
    ]


def _wrong_weights(shares: Floats, key: int) -> Floats:
    weights = shares + 1e-12
    weights[:, key] = 0
    scaled: Floats = weights / weights.sum(axis=1, keepdims=True)
    return scaled


def _pick(weights: Floats, gumbels: list[Floats]) -> Integers:
    scores = np.log(np.maximum(weights, 1e-300)) + np.column_stack(gumbels)
    picked: Integers = scores.argmax(axis=1)
    return picked
