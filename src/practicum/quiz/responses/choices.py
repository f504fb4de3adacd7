"""Reads the cells of an answer sheet as choices: letters, numbers or the options' text."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from practicum.quiz.formats.typed import TRUE_FALSE, TRUTHS
from practicum.quiz.questions.model import LETTERS, InvalidValue, Question
from practicum.quiz.questions.options import find_option
from practicum.quiz.responses.layout import Wanted
from practicum.support.errors import PracticumError

BLANK, UNREAD = -1, -2
BLANKS = {"", "-", "--", "–", "—", "?", "na", "n/a", "nan", "blank", "omit", "omitted", "no answer"}
_MAX_TYPED_OPTIONS = 30
_LETTER = re.compile(r"(?:option |choice )?[(\[]?([a-j])(?:[)\].]?|[)\]].+|[.:] .+)", re.DOTALL)
_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]\d{1,2}|\.\d{1,15})?(?:e[+-]\d\d)?")
_FULL_WIDTH = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_AS_ASCII = _FULL_WIDTH | str.maketrans("‘’“”", "''\"\"")


class Scheme(NamedTuple):
    """One question's options, and what each cell found in its column means."""

    labels: tuple[str, ...]
    texts: tuple[str, ...]
    key: int
    meanings: dict[str, int]
    """An option's position, BLANK or UNREAD."""


def canonical(cell: str) -> str:
    """Equal for spellings that a spreadsheet may swap: `TRUE` and `true` or `2.0` and `2`."""
    cell = " ".join(cell.casefold().translate(_AS_ASCII).split()).removesuffix(".")
    return f"{float(cell.replace(',', '.')):.15g}" if _NUMBER.fullmatch(cell) else cell


def quiz_schemes(columns: Sequence[Collection[str]], wanted: Sequence[Wanted]) -> list[Scheme]:
    """Where a cell such as `2` has two readings, the cells with only one show which is meant."""
    questions = [item.question for item in wanted if item.question]
    readings = [
        {cell: _readings(cell, question) for cell in column}
        for column, question in zip(columns, questions, strict=True)
    ]
    habits = [{way for found in r.values() if len(found) == 1 for way in found} for r in readings]
    overall = set().union(*habits)
    _refuse_counting_from_zero(readings, [len(question.options) for question in questions])
    schemes = []
    for item, question, found, habit in zip(wanted, questions, readings, habits, strict=True):
        # A lone 9 among options 3, 9, 12 may be the code for a blank, so the sheet's habit leads.
        ways = [overall, habit] if len(overall) == 1 else [habit]
        meanings = {cell: _meaning(cell, found[cell], ways, item) for cell in found}
        if not question.has_order:
            _refuse_positions(found, item)
        letters = tuple(question.letters)
        schemes.append(Scheme(letters, question.options, question.key_index, meanings))
    return schemes


def _readings(cell: str, question: Question) -> dict[str, int]:
    plain, options, found = canonical(cell), question.options, {}
    exact = [at for at, option in enumerate(options) if option == cell.strip()]
    if same := exact or [at for at, option in enumerate(options) if canonical(option) == plain]:
        found["text"] = question.key_index if question.key_index in same else same[0]
    if plain.isdecimal() and len(plain) < 3 and 1 <= int(plain) <= len(options):
        found["number"] = int(plain) - 1
    elif len(plain) == 1 and plain.upper() in LETTERS[: len(options)]:
        found["letter"] = LETTERS.index(plain.upper())
    elif not found and plain not in BLANKS:
        try:
            found["spelt out"] = find_option(cell, options)
        except InvalidValue:
            return {}
    return found


def _meaning(cell: str, found: dict[str, int], habits: list[set[str]], item: Wanted) -> int:
    if not found:
        return BLANK if canonical(cell) in BLANKS else UNREAD
    for habit in (set(found), *habits):
        if len(meant := {position for way, position in found.items() if way in habit}) == 1:
            return meant.pop()
    either = " or ".join(LETTERS[position] for position in sorted(found.values()))
    raise PracticumError(
        f"In question {item.number}, the answer '{cell}' could mean option {either}.",
        f"Write that column's answers with letter and text, as in '{either[0]}) ...'.",
    )


def _refuse_positions(readings: dict[str, dict[str, int]], item: Wanted) -> None:
    for cell, found in readings.items():
        if found.keys() & {"letter", "number"} and "text" not in found:
            raise PracticumError(
                f"In question {item.number}, the answer '{cell}' is a position, but the quiz file "
                "lists a key and wrong answers without the order that the class saw.",
                "Give the answers as text, or put the quiz's options in columns A, B, C.",
            )


def _refuse_counting_from_zero(readings: list[dict[str, dict[str, int]]], sizes: list[int]) -> None:
    cells = [(found, size) for r, size in zip(readings, sizes, strict=True) for found in r.values()]
    numbers = [(found["number"], size) for found, size in cells if set(found) == {"number"}]
    has_zero = any(canonical(cell) == "0" and not r[cell] for r in readings for cell in r)
    if has_zero and numbers and not any(position == size - 1 for position, size in numbers):
        message = "The answers seem to number the options from 0."
        raise PracticumError(message, "Number them from 1 or, if 0 is a blank, add --omitted 0.")


def key_schemes(columns: Sequence[Counter[str]], wanted: Sequence[Wanted]) -> list[Scheme]:
    """With only a key, a question's options are those up to the last that anyone chose."""
    keys = [canonical(item.key) for item in wanted]
    numbers = [float(key) for key in keys if key.isdecimal()]
    by_position = all(number <= len(LETTERS) for number in numbers)
    first = 0 if 0 in numbers else 1
    seen = {_position(canonical(cell), first) for column in columns for cell in column}
    keyed = [_position(key, first) for key in keys if by_position or not key.isdecimal()]
    # Numbered options stop at the first that nobody chose. Past it lie codes such as 8 or 9.
    end = next(at for at in count(max([4, *filter(None, keyed)]) + 1) if at not in seen)
    schemes = []
    for item, key, column in zip(wanted, keys, columns, strict=True):
        plain = {cell: canonical(cell) for cell in column}
        if key in TRUTHS and (key != "f" or not set(plain.values()) & set("abcde")):
            meanings = {cell: TRUTHS.get(plain[cell], UNREAD) for cell in column}
            scheme = Scheme(("T", "F"), TRUE_FALSE, TRUTHS[key], meanings)
        elif (at := _position(key, first)) is not None and (by_position or not key.isdecimal()):
            scheme = _positional_scheme(at, key.isdecimal(), plain, first, end)
        else:
            scheme = _typed_scheme(item.key, column)
        blanks = {cell: BLANK for cell in column if plain[cell] in BLANKS - {key}}
        schemes.append(scheme._replace(meanings=scheme.meanings | blanks))
    return schemes


def _position(plain: str, first: int) -> int | None:
    if plain.isdecimal() and len(plain) < 3:
        return int(plain) - first if 0 <= int(plain) - first < len(LETTERS) else None
    return LETTERS.index(found[1].upper()) if (found := _LETTER.fullmatch(plain)) else None


def _positional_scheme(
    key: int, numbered: bool, plain: dict[str, str], first: int, end: int
) -> Scheme:
    positions = {cell: _position(text, first) for cell, text in plain.items()}
    meanings = {
        cell: UNREAD if at is None or (at >= end and plain[cell].isdecimal()) else at
        for cell, at in positions.items()
    }
    size = max(1, key, *meanings.values()) + 1
    labels = tuple(str(at + first) if numbered else LETTERS[at] for at in range(size))
    return Scheme(labels, ("",) * size, key, meanings)


def _typed_scheme(key: str, column: Counter[str]) -> Scheme:
    spellings = {canonical(key): key}
    for cell, _ in sorted(column.items(), key=lambda pair: (-pair[1], pair[0])):
        if canonical(cell) not in BLANKS and len(spellings) < _MAX_TYPED_OPTIONS:
            spellings.setdefault(canonical(cell), cell.strip())
    order = sorted(spellings)
    meanings = {c: order.index(canonical(c)) if canonical(c) in order else UNREAD for c in column}
    labels = tuple(spellings[plain] for plain in order)
    given = {canonical(cell) for cell in column} - BLANKS
    if all(len(plain) == 1 and plain.upper() in LETTERS for plain in given):
        meanings = dict.fromkeys(column, UNREAD)  # letters cannot be marked against a text
    return Scheme(labels, ("",) * len(labels), order.index(canonical(key)), meanings)
