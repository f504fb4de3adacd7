"""Reads the cells of an answer sheet as answers: letters, numbers, options' text or typed words."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from practicum.quiz.formats.typed import TRUTHS
from practicum.quiz.questions.kinds import TRUE_FALSE
from practicum.quiz.questions.marking import Marked, mark, named_option
from practicum.quiz.questions.model import FULL, LETTERS, USUAL_LETTERS, Kind, Question
from practicum.quiz.questions.text import AS_ASCII, appearance, as_exported
from practicum.quiz.responses.sheets.layout import Wanted
from practicum.support.errors import PracticumError

BLANK, UNREAD = -1, -2
BLANKS = {"", "-", "--", "–", "—", "?", "na", "n/a", "nan", "blank", "omit", "omitted", "no answer"}
_TICKS = re.compile(r"[a-j](?:[ ,;+&/]*[a-j]){0,9}")
_LETTER = re.compile(r"(?:option |choice )?[(\[]?([a-j])(?:[)\].]?|[)\]].+|[.:] .+)", re.DOTALL)
_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]\d{1,2}|\.\d{1,15})?(?:e[+-]\d\d)?")


class Scheme(NamedTuple):
    """One question's answers, and what each cell found in its column means."""

    labels: tuple[str, ...]
    texts: tuple[str, ...]
    credits: tuple[float, ...]
    meanings: dict[str, int]
    """An answer's position, BLANK or UNREAD."""
    is_open: bool = False
    """Whether these are the answers that students gave, and not a list of options."""
    readings: tuple[Marked, ...] = ()
    """Of each answer, where it was marked against a question that is not single-answer."""

    @property
    def key_label(self) -> str:
        best = min(FULL, max(self.credits, default=0)) or FULL
        return " or ".join(x for x, c in zip(self.labels, self.credits, strict=True) if c >= best)

    def option_of(self, answer: int) -> int | None:
        """Its position among the question's own options or listed answers."""
        return self.readings[answer].option if self.readings else None if self.is_open else answer

    def answers_with(self, option: int) -> list[int]:
        return [
            at
            for at in range(len(self.labels))
            if self.option_of(at) == option or (self.readings and option in self.readings[at].ticks)
        ]


def read_schemes(wanted: Sequence[Wanted], columns: Sequence[Counter[str]]) -> dict[int, Scheme]:
    """By question number. Columns of one sort are read together, as they share their habits."""
    schemes, pairs = dict[int, Scheme](), list(zip(wanted, columns, strict=True))
    chosen = [(w, c) for w, c in pairs if w.question and w.question.kind is Kind.CHOICE]
    keyed = [(w, c + Counter(w.also_right)) for w, c in pairs if not (w.question or w.is_inferred)]
    for read, some in ((_quiz_schemes, chosen), (_key_schemes, keyed)):
        if some:
            found = read([column for _, column in some], [item for item, _ in some])
            schemes |= {item.number: s for (item, _), s in zip(some, found, strict=True)}
    for item, column in pairs:
        if item.is_inferred:
            schemes[item.number] = _typed_scheme(item, column)
        elif item.question and item.number not in schemes:
            schemes[item.number] = _marked_scheme(item.question, column)
    return schemes


def _marked_scheme(question: Question, column: Collection[str]) -> Scheme:
    """All the answers that earn full marks count as one: the key."""
    readings = {question.key: Marked(question.key, 1)}
    places, meanings = {question.key: 0}, {}
    for cell in sorted(column):
        marked = mark(question, cell) if cell.strip() else None
        if canonical(cell) in BLANKS and not (marked and marked.credit > 0):
            meanings[cell] = BLANK
        elif marked is None:
            meanings[cell] = UNREAD
        else:
            label = (
                question.key
                if marked.credit >= FULL
                else marked.label + " " * (marked.label == question.key)
            )
            readings.setdefault(label, marked)
            meanings[cell] = places.setdefault(label, len(places))
    credits = tuple(marked.credit for marked in readings.values())
    return Scheme(
        tuple(readings), ("",) * len(credits), credits, meanings, True, (*readings.values(),)
    )


def canonical(cell: str) -> str:
    """Equal for spellings that a spreadsheet may swap: `TRUE` and `true` or `2.0` and `2`."""
    cell = " ".join(cell.casefold().translate(AS_ASCII).split()).removesuffix(".")
    return f"{float(cell.replace(',', '.')):.15g}" if _NUMBER.fullmatch(cell) else cell


def is_same_answer(cell: str, key: str) -> bool:
    """`True` is `T`, `B) Cod` is `B`, and `C, A` is `AC`."""
    given, right = canonical(cell), canonical(key)
    if given in TRUTHS and right in TRUTHS:
        return TRUTHS[given] == TRUTHS[right]
    if (letter := _LETTER.fullmatch(given)) and (keyed := _LETTER.fullmatch(right)):
        return letter[1] == keyed[1]
    if _TICKS.fullmatch(given) and _TICKS.fullmatch(right):
        ticks = re.findall("[a-j]", right)
        return given == right or sorted(set(re.findall("[a-j]", given))) == ticks
    return given == right


def _quiz_schemes(columns: Sequence[Collection[str]], wanted: Sequence[Wanted]) -> list[Scheme]:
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
        schemes.append(Scheme(letters, question.options, question.option_credits, meanings))
    return schemes


def _readings(cell: str, question: Question) -> dict[str, int]:
    plain, options, found = canonical(cell), question.options, {}
    for spelling in (str.strip, canonical, as_exported):
        given = spelling(cell)
        if given and (same := [at for at, o in enumerate(options) if spelling(o) == given]):
            if same[1:] and len({appearance(options[at]) for at in same}) > 1:
                return {"unclear": UNREAD}  # they differ only in what the export has stripped
            found["text"] = question.key_index if question.key_index in same else same[0]
            break
    if plain.isdecimal() and len(plain) < 3 and 1 <= int(plain) <= len(options):
        found["number"] = int(plain) - 1
    elif len(plain) == 1 and plain.upper() in LETTERS[: len(options)]:
        found["letter"] = LETTERS.index(plain.upper())
    elif not found and plain not in BLANKS and (at := named_option(cell, options)) is not None:
        found["spelt out"] = at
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


def _key_schemes(columns: Sequence[Counter[str]], wanted: Sequence[Wanted]) -> list[Scheme]:
    """With only a key, a question's options are those up to the last that anyone chose."""
    keys = [canonical(item.key) for item in wanted]
    numbers = [float(key) for key in keys if key.isdecimal()]
    by_position = all(number <= len(USUAL_LETTERS) for number in numbers)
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
            truths = (float(TRUTHS[key] == 0), float(TRUTHS[key] == 1))
            scheme = Scheme(("T", "F"), TRUE_FALSE, truths, meanings)
        elif (at := _position(key, first)) is not None and (by_position or not key.isdecimal()):
            scheme = _positional_scheme(at, key.isdecimal(), plain, first, end)
        else:
            scheme = _typed_scheme(item, column)
        blanks = {cell: BLANK for cell in column if plain[cell] in BLANKS - {key}}
        also = {scheme.meanings[answer] for answer in item.also_right}
        credits = tuple(max(c, float(at in also)) for at, c in enumerate(scheme.credits))
        schemes.append(scheme._replace(credits=credits, meanings=scheme.meanings | blanks))
    return schemes


def _position(plain: str, first: int) -> int | None:
    if plain.isdecimal() and len(plain) < 3:
        return int(plain) - first if 0 <= int(plain) - first < len(USUAL_LETTERS) else None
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
    return Scheme(labels, ("",) * size, tuple(float(at == key) for at in range(size)), meanings)


def _typed_scheme(item: Wanted, column: Counter[str]) -> Scheme:
    """Each distinct answer, as it was most often spelt. `AC` and `C, A` tick the same options."""
    given = {canonical(cell) for cell in column} - BLANKS
    keys = [key for key in (item.key, *item.also_right) if key]
    is_ticked = all(map(_TICKS.fullmatch, [*given, *map(canonical, keys)])) and all(
        (letters := re.findall("[a-j]", key.lower())) == sorted(set(letters)) for key in keys
    )

    def form(cell: str) -> str:
        plain = canonical(cell)
        return ", ".join(sorted(set(re.findall("[A-J]", plain.upper())))) if is_ticked else plain

    spellings = {form(key): key for key in keys[:1]}
    right = {form(key) for key in keys}
    for cell, _ in sorted(column.items(), key=lambda pair: (-pair[1], pair[0])):
        if canonical(cell) not in BLANKS and form(cell) not in right:
            spellings.setdefault(form(cell), cell.strip())
    places = {plain: at for at, plain in enumerate(spellings)} | dict.fromkeys(right, 0)
    meanings = {
        c: places.get(form(c), BLANK) if canonical(c) in given or form(c) in right else BLANK
        for c in column
    }
    is_lettered = all(len(plain) == 1 and plain.upper() in USUAL_LETTERS for plain in given)
    if is_lettered and not (is_ticked or item.is_inferred):
        meanings = dict.fromkeys(column, UNREAD)  # letters cannot be marked against a text
    labels = tuple(spellings) if is_ticked else tuple(spellings.values())
    credits = tuple(float(plain in right) for plain in spellings)
    return Scheme(labels, ("",) * len(labels), credits, meanings, is_open=True)
