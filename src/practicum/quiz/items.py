"""Questions and quizzes, and the one way to make a valid question from loose values."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from practicum.support.errors import PracticumError, Problem, did_you_mean

LETTERS = "ABCDEFGHIJ"
MAX_CHARACTERS = 50_000
KEY_FIELDS = ("key", "correct_answer", "answer")
GRADES = range(1, 13)
DIFFICULTIES = {"very easy": 0.08, "easy": 0.18, "medium": 0.4, "hard": 0.62, "very hard": 0.76}

_SYNONYMS = {"moderate": "medium", "average": "medium", "difficult": "hard"}
_LETTER = re.compile(r"(?:(?:option|choice|answer):?\s+)?[(\[]?([a-z])[)\].:]?", re.IGNORECASE)
_LABELLED = re.compile(
    r"[(\[]?([a-z])(?:[)\]]|[.:]\s|\s[-–]\s)\s*(\S.*)", re.IGNORECASE | re.DOTALL
)
_GRADE = re.compile(r"(?:grade|year)?\s*(-?\d{1,6})(?:\.0)?(?:st|nd|rd|th)?(?:[\s-]*grade)?")
_SHARE = re.compile(r"(\d{1,3}(?:\.\d+)?)\s*%\s*(right|correct|wrong|incorrect)")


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


def make_question(
    text: object,
    options: object,
    key: object = None,
    *,
    key_index: int | None = None,
    id: object = "",
    subject: object = None,
    grade: object = None,
    difficulty: object = None,
    misconceptions: object = None,
    observed: object = None,
    place: Place | None = None,
) -> Question:
    """A valid question from values as people type them, or `InvalidValue`.

    `options` is a list, or a mapping from letters. `key` is a letter, an option's text or both
    (`B) 270`); a reader that knows the position passes `key_index` instead. `misconceptions` is a
    list with one entry per option, or a mapping keyed as `key` is. `observed` is an `Observed`, or
    a mapping with `rates` (shares or counts) and optionally `sample_size` and `grade`.
    """
    stem = _text(text, "text")
    if not stem:
        raise InvalidValue("The question has no text.", "Add it as 'text'.", "text")
    choices = parse_options(options)
    if len(stem) + sum(map(len, choices)) > MAX_CHARACTERS:
        message = f"The question is longer than the limit of {MAX_CHARACTERS:,} characters."
        raise InvalidValue(message, "Shorten it.", "text")
    right = find_option(key, choices, "key") if key_index is None else key_index
    if not 0 <= right < len(choices):
        message = f"The key is option {right + 1}, but there are {len(choices)} options."
        raise InvalidValue(message, "Correct the key.", "key")
    level = None if _blank(grade) else parse_grade(grade)
    return Question(
        id=_text(id, "id"),
        text=stem,
        options=choices,
        key=LETTERS[right],
        subject=_text(subject, "subject") or None,
        grade=level,
        difficulty=None if _blank(difficulty) else _difficulty(difficulty),
        misconceptions=_misconceptions(misconceptions, choices, right),
        observed=None if observed is None else _observed(observed, choices, level),
        place=place,
    )


def question_from_mapping(
    fields: Mapping[str, Any],
    key: object = None,
    *,
    key_index: int | None = None,
    id: str = "",
    place: Place | None = None,
) -> Question:
    """`make_question` for a dict. `key` overrides the dict's own, and `id` is a default."""

    def first(*names: str) -> Any:
        return next((fields[name] for name in names if fields.get(name) is not None), None)

    observed = fields.get("observed")
    if observed is None and fields.get("option_rates") is not None:
        observed = {"rates": fields["option_rates"], "sample_size": fields.get("n")}
    return make_question(
        first("text", "question"),
        first("options", "choices"),
        first(*KEY_FIELDS) if key is None else key,
        key_index=key_index,
        id=id if _blank(fields.get("id")) else fields["id"],
        subject=fields.get("subject"),
        grade=fields.get("grade"),
        difficulty=fields.get("difficulty"),
        misconceptions=fields.get("misconceptions"),
        observed=observed,
        place=place,
    )


def parse_options(options: object) -> tuple[str, ...]:
    if isinstance(options, Mapping):
        by_letter = {str(name).strip().upper(): value for name, value in options.items()}
        if sorted(by_letter) != list(LETTERS[: len(options)]):
            fix = "Name up to ten options A, B, C and so on, or give them as a list."
            raise InvalidValue("The options' letters have a gap or a repeat.", fix, "options")
        options = [by_letter[letter] for letter in sorted(by_letter)]
    if not isinstance(options, list | tuple) or not options:
        raise InvalidValue("The question has no list of options.", "Give 2 to 10.", "options")
    if not 2 <= len(options) <= len(LETTERS):
        count = f"{len(options)} option{'s' * (len(options) > 1)}"
        raise InvalidValue(f"The question has {count}.", "Give 2 to 10.", "options")
    choices = tuple(_text(option, "options") for option in options)
    if "" in choices:
        message = f"Option {LETTERS[choices.index('')]} is empty."
        raise InvalidValue(message, "Fill it in or remove it.", "options")
    return choices


def strip_labels(options: Sequence[str]) -> tuple[str, ...]:
    """Options without their `A)`, `B)` labels, if every one has the label of its position."""
    found = [_LABELLED.fullmatch(option) for option in options]
    bare = [m[2] for m, at in zip(found, LETTERS, strict=False) if m and m[1].upper() == at]
    return tuple(bare if len(bare) == len(options) else options)


def find_option(value: object, options: Sequence[str], what: str = "option") -> int:
    """The position of the option that `value` names: `b`, `"B "`, `B) 270` or `270`."""
    given = _text(value, what)
    letters = LETTERS[: len(options)]
    if not given:
        raise InvalidValue(f"The {what} is missing.", f"Give a letter, A to {letters[-1]}.", what)
    bare = strip_labels(options)
    found = set(_with_text(given, bare) or _with_text(given, options))
    if (letter := _LETTER.fullmatch(given)) and letter[1].upper() in letters:
        found.add(letters.index(letter[1].upper()))
    elif (both := _LABELLED.fullmatch(given)) and both[1].upper() in letters:
        found |= {letters.index(both[1].upper())} & set(_with_text(both[2], bare))
    elif given.upper() in ("T", "F") and {o.casefold() for o in bare} == {"true", "false"}:
        found = {at for at, option in enumerate(bare) if option[0].upper() == given.upper()}
    if len(found) == 1:
        return found.pop()
    if found:
        message = (
            f"The {what} '{given}' could mean {' or '.join(letters[i] for i in sorted(found))}."
        )
        example = f"{letters[min(found)]}) {bare[min(found)]}"
        raise InvalidValue(message, f"Give the letter and the text, as in '{example}'.", what)
    fix = (
        f"Give a letter, A to {letters[-1]}, or an option's text. {did_you_mean(given[:200], bare)}"
    )
    raise InvalidValue(f"The {what} '{given}' is not one of the options.", fix.strip(), what)


def parse_grade(value: object, *, clamp: bool = False) -> int:
    """A school grade from `5`, `"5th"` or `"Grade 5"`."""
    if type(value) is int and value in GRADES:
        return value
    found = _GRADE.fullmatch(str(value).strip().casefold())
    if found and (clamp or int(found[1]) in GRADES):
        return min(max(int(found[1]), GRADES[0]), GRADES[-1])
    raise InvalidValue(f"Grade {value!r} is not a school grade.", "Give 1 to 12.", "grade")


def _blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _text(value: object, field: str) -> str:
    if isinstance(value, Mapping | list | tuple | set):
        fix = "Put it in quotes if it holds a colon or brackets."
        raise InvalidValue(f"'{field}' holds a list or a mapping where text belongs.", fix, field)
    return "" if value is None else str(value).strip()


def _with_text(given: str, options: Sequence[str]) -> list[int]:
    """Exact matches come first, since `CO` and `Co` may both be options."""
    exact = [at for at, option in enumerate(options) if option == given]
    loose = given.casefold().split()
    return exact or [at for at, option in enumerate(options) if option.casefold().split() == loose]


def _difficulty(value: object) -> float:
    word = " ".join(str(value).casefold().replace("_", " ").replace("-", " ").split())
    if (word := _SYNONYMS.get(word, word)) in DIFFICULTIES:
        return DIFFICULTIES[word]
    if (share := _SHARE.fullmatch(str(value).strip().casefold())) and float(share[1]) <= 100:
        part = float(share[1]) / 100
        return round(1 - part if share[2] in ("right", "correct") else part, 6)
    # A bare number is refused: 0.9 is "easy" to a psychometrician and "hard" to everyone else.
    fix = f"Write {', '.join(DIFFICULTIES)}, or a share such as '70% right'."
    message = f"Difficulty {value!r} does not say how many get the question right."
    raise InvalidValue(
        message, f"{fix} {did_you_mean(word[:50], DIFFICULTIES)}".strip(), "difficulty"
    )


def _per_option(values: object, options: Sequence[str], field: str) -> list[object]:
    if isinstance(values, Mapping):
        spread: list[object] = [None] * len(options)
        for name, value in values.items():
            try:
                spread[find_option(name, options)] = value
            except InvalidValue as error:
                raise InvalidValue(f"In '{field}': {error.message}", error.fix, field) from None
        return spread
    if isinstance(values, list | tuple) and len(values) == len(options):
        return list(values)
    fix = f"Give {len(options)} entries, or name the options, as in 'B: ...'."
    raise InvalidValue(f"'{field}' does not have one entry per option.", fix, field)


def _misconceptions(notes: object, options: Sequence[str], right: int) -> tuple[str | None, ...]:
    if not notes:
        return (None,) * len(options)
    texts = [_text(n, "misconceptions") for n in _per_option(notes, options, "misconceptions")]
    return tuple(None if at == right else text or None for at, text in enumerate(texts))


def _observed(record: object, options: Sequence[str], grade: int | None) -> Observed:
    if isinstance(record, Observed):
        record = vars(record)
    if not isinstance(record, Mapping):
        record = {"rates": record}
    fix = "Give each option's share or count as a number, and sample_size as a whole number."
    try:
        given = _per_option(record.get("rates"), options, "observed")
        rates = [float(str(rate or 0).rstrip("% ")) for rate in given]
        size = None if _blank(record.get("sample_size")) else int(str(record["sample_size"]))
    except InvalidValue:
        raise
    except ValueError:
        raise InvalidValue("The observed answers are not numbers.", fix, "observed") from None
    if min(rates) < 0 or not 0 < sum(rates) < math.inf or (size is not None and size < 1):
        raise InvalidValue("The observed answers are negative or all zero.", fix, "observed")
    level = grade if _blank(record.get("grade")) else parse_grade(record["grade"])
    return Observed(tuple(rate / sum(rates) for rate in rates), size, level)
