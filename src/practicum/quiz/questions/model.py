"""Questions, quizzes and school grades."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

from practicum.support.errors import PracticumError, Problem

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
USUAL_LETTERS = LETTERS[:10]
"""Those that are taken for an option's letter where a file does not list the options."""
FULL = 0.98
"""Credit from here up is full, since thirds are often written as 33%."""
GRADES = range(1, 13)

_GRADE = re.compile(r"(?:grade|year)?\s*(-?\d{1,6})(?:\.0)?(?:st|nd|rd|th)?(?:[\s-]*grade)?")


class InvalidValue(PracticumError, ValueError):
    """A part of a question or student that cannot be used. `field` names the part."""

    def __init__(self, message: str, fix: str = "", field: str = "") -> None:
        super().__init__(message, fix)
        self.field = field


class Place(NamedTuple):
    """Where in a file something came from: `line` is a line or a spreadsheet row."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Observed:
    """How real students answered: one share per option, summing to 1."""

    rates: tuple[float, ...]
    sample_size: int | None = None
    grade: int | None = None


class Kind(StrEnum):
    CHOICE = "single answer"
    MULTI_SELECT = "multi-select"
    NUMERIC = "numeric"
    SHORT_ANSWER = "short answer"
    MATCHING = "matching"
    ORDERING = "ordering"
    BLANKS = "several blanks"
    CALCULATED = "calculated"
    """Each student gets other numbers, so only the LMS can mark it."""


@dataclass(frozen=True)
class Question:
    """Build a single-answer question with `make_question`, and other kinds with `kinds`."""

    id: str
    text: str
    options: tuple[str, ...]
    """What a student chooses among or, where they type, the answers that the file lists."""
    key: str
    """The right option's letter or, for another kind, the right answer as a report shows it."""
    subject: str | None = None
    grade: int | None = None
    difficulty: float | None = None
    """The share of students in `grade` that the author expects to get it wrong."""
    misconceptions: tuple[str | None, ...] = ()
    """One entry per option; None for the key and wherever the author gave none."""
    observed: Observed | None = None
    place: Place | None = None
    has_order: bool = True
    """False if the file gave the options no order, so that their letters are only ours."""
    is_shuffled: bool = False
    kind: Kind = Kind.CHOICE
    credits: tuple[float, ...] = ()
    """The share of the points that each option earns. Empty if only the key earns any."""
    ranges: tuple[tuple[float, float], ...] = ()
    """For each option of a numeric question, the least and the most that it accepts."""
    parts: tuple["Question", ...] = ()
    """The prompts of a matching question, the places of an ordering, or the blanks."""
    points: float | None = None
    is_case_sensitive: bool = False
    has_wildcards: bool = False
    """Whether `*` in an accepted answer stands for any text, as in Moodle."""
    is_all_or_nothing: bool = False
    number: int = 0
    """Its position in the quiz, from 1, counting items that were skipped or faulty too."""
    passage: int = 0
    """Which of the file's texts without a question came last. It may be what this asks about."""

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.options)]

    @property
    def key_index(self) -> int:
        """Of a single-answer question."""
        return LETTERS.index(self.key)

    @property
    def is_typed(self) -> bool:
        return self.kind in (Kind.NUMERIC, Kind.SHORT_ANSWER, Kind.CALCULATED)

    @property
    def option_credits(self) -> tuple[float, ...]:
        return self.credits or tuple(float(letter == self.key) for letter in self.letters)

    @property
    def right_options(self) -> list[int]:
        """Those to tick, or those that earn full marks on their own."""
        if self.parts:
            return []
        least = 1e-9 if self.kind is Kind.MULTI_SELECT else min(FULL, max(self.credits or [1]))
        return [at for at, credit in enumerate(self.option_credits) if credit >= least]

    @property
    def has_one_key(self) -> bool:
        return self.kind is Kind.CHOICE and (not self.credits or len(self.right_options) == 1)


class Skipped(NamedTuple):
    """An item of a kind that is not analysed, such as an essay."""

    id: str
    kind: str
    text: str = ""
    place: Place | None = None


@dataclass(frozen=True)
class Quiz:
    """What a file held: usable questions, items of other kinds, and faulty questions."""

    title: str
    questions: tuple[Question, ...]
    skipped: tuple[Skipped, ...] = ()
    problems: tuple[Problem, ...] = ()
    item_count: int = 0
    """With the skipped and faulty items, which an answer sheet numbers too."""

    def __post_init__(self) -> None:
        numbers = [0, *(question.number for question in self.questions)]
        if any(before >= after for before, after in pairwise(numbers)):
            numbered = (replace(q, number=at) for at, q in enumerate(self.questions, 1))
            object.__setattr__(self, "questions", tuple(numbered))
        last = self.questions[-1].number if self.questions else 0
        object.__setattr__(self, "item_count", max(self.item_count, last))


def unused_items(skipped: Iterable[Skipped], problems: Iterable[Problem]) -> dict[str, Any]:
    """The end of a JSON result."""
    return {
        "skipped": [
            {"id": s.id, "kind": s.kind, "text": s.text, "line": s.place and s.place.line}
            for s in skipped
        ],
        "problems": [problem._asdict() for problem in problems],
    }


def parse_grade(value: object, *, clamp: bool = False) -> int:
    """A school grade from `5`, `"5th"` or `"Grade 5"`."""
    if type(value) is int and value in GRADES:
        return value
    found = _GRADE.fullmatch(str(value).strip().casefold())
    if found and (clamp or int(found[1]) in GRADES):
        return min(max(int(found[1]), GRADES[0]), GRADES[-1])
    raise InvalidValue(f"Grade {value!r} is not a school grade.", "Give 1 to 12.", "grade")
