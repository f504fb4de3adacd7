"""Questions, quizzes and school grades."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from practicum.support.errors import PracticumError, Problem

LETTERS = "ABCDEFGHIJ"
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


@dataclass(frozen=True)
class Question:
    """A single-answer question. Build one with `make_question`."""

    id: str
    text: str
    options: tuple[str, ...]
    key: str
    """The letter of the right option."""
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

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.options)]

    @property
    def key_index(self) -> int:
        return LETTERS.index(self.key)


class Skipped(NamedTuple):
    """An item of a kind that is not analysed, such as an essay or a matching question."""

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
