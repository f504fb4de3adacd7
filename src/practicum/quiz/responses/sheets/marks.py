"""Answer sheets that hold what each answer earned."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from practicum.quiz.formats.typed import TRUTHS
from practicum.quiz.questions.numbers import parse_number
from practicum.quiz.responses.sheets.choices import BLANKS, canonical
from practicum.quiz.responses.sheets.pairing import NOT_SHOWN, Cells
from practicum.quiz.responses.sheets.rows import Respondent
from practicum.support.errors import PracticumError

UNGRADED = {"requires grading", "not yet graded", "needs grading", "ungraded", "ex", "excused"}
_WORDS = {"correct": 1.0, "right": 1.0, "✓": 1.0, "✔": 1.0, "c": 1.0,
          "incorrect": 0.0, "wrong": 0.0, "✗": 0.0, "✘": 0.0, "x": 0.0}  # fmt: skip
_RARE = 0.1


class Mark(NamedTuple):
    points: float | None
    """None if no mark was given."""
    worth: float | None = None


def parse_mark(cell: str) -> Mark | None:
    """`2`, `0,5`, `1.00 / 2` or a tick. None if it is no mark."""
    earned, _, out_of = cell.strip().casefold().partition(" / ")
    if "/" in earned and earned not in BLANKS:
        earned, _, out_of = earned.partition("/")
    worth = parse_number(out_of)
    if earned in BLANKS or earned in UNGRADED or earned == NOT_SHOWN:
        return Mark(None, worth)
    points = _WORDS.get(earned, parse_number(earned.replace(",", ".")))
    return None if points is None else Mark(points, worth)


def holds_marks(
    items: Sequence[Cells], students: Sequence[Respondent], omitted: Collection[str]
) -> bool:
    """Whether columns that could hold choices hold points. Read wrongly, either would convince."""
    if all(cell.isalpha() and len(cell) == 1 for cell in (items[0].responses or ())[:5]):
        return False
    tallies = [item.tally_without(omitted) for item in items]
    columns = [{canonical(cell) for cell in tally} - BLANKS - UNGRADED for tally in tallies]
    values = set().union(*columns)
    if values and values <= _WORDS.keys() - {"c", "x"} and not all(map(_is_a_key, items, columns)):
        return True
    marks = [parse_mark(value) for value in values - _WORDS.keys()]
    if not values or None in marks or values & _WORDS.keys() or any(c.keys for c in items):
        return False
    keys = {canonical(item.wanted.key) for item in items if item.wanted}
    if _are_within_worth(items, columns):
        return True
    if not keys:
        return _can_only_be_marks(columns) or _add_up(items, students)
    if "0" in keys or all(map(_has_numbers_for_answers, items)):
        return values <= {"0", "1"} and "0" not in keys and _ones_and_zeros(items, keys, values)
    if values <= {"0", "1"}:
        return _ones_and_zeros(items, keys, values)
    return _add_up(items, students) or _are_no_positions(tallies, columns)


def _are_no_positions(tallies: Sequence[Counter[str]], columns: Sequence[set[str]]) -> bool:
    """Options numbered from 1 hold no fractions, and a 0 only now and then, for a blank."""
    values = set().union(*columns)
    uses = Counter[str]()
    for tally in tallies:
        for cell, count in tally.items():
            uses[canonical(cell)] += count
    fractions = sum(uses[value] for value in values if not value.lstrip("-").isdecimal())
    if fractions and ("0" in values or fractions > _RARE * uses.total()):
        return True
    if uses["0"] < _RARE * uses.total():
        return False
    if all(len(column - {"0"}) <= 1 for column in columns):
        return True
    raise PracticumError(
        f"The sheet holds {', '.join(sorted(values)[:10])}. These could be points, "
        "or options that are numbered from 0.",
        "For points, add --marks. If they are options, number them from 1 or, if 0 is a blank, "
        "add --omitted 0.",
    )


def _is_a_key(item: Cells, column: Collection[str]) -> bool:
    question = item.wanted and item.wanted.question
    return bool(question and {canonical(option) for option in question.options} & set(column))


def _can_only_be_marks(columns: Sequence[set[str]]) -> bool:
    """With no key to go by: nothing above 1, or each question's points against 0."""
    values = set().union(*columns)
    is_all_or_nothing = all(len(column - {"0"}) <= 1 for column in columns) and "0" in values
    return is_all_or_nothing or all((parse_number(value) or 0) <= 1 for value in values)


def _are_within_worth(items: Sequence[Cells], columns: Sequence[set[str]]) -> bool:
    """Headings such as `Q. 1 /2.50` say what a question is worth."""
    tops = [max((parse_number(value) or 0 for value in column), default=0) for column in columns]
    is_within = all(item.worth and top <= item.worth for item, top in zip(items, tops, strict=True))
    return is_within and (
        any("0" in column for column in columns)
        or all("/" in item.heading or not item.wanted for item in items)
    )


def _has_numbers_for_answers(item: Cells) -> bool:
    if not item.wanted:
        return False
    if question := item.wanted.question:
        return question.is_typed or any(parse_number(o) is not None for o in question.options)
    return not item.wanted.key.isalpha() and item.wanted.key not in set("123456789")


def _ones_and_zeros(items: Sequence[Cells], keys: set[str], values: set[str]) -> bool:
    if values == {"1"} and keys <= {"1", "a"}:
        return False
    sizes = [len(c.wanted.question.options) for c in items if c.wanted and c.wanted.question]
    if "0" in values and (set(sizes) == {2} or keys <= TRUTHS.keys()):
        message = "The sheet holds only 0 and 1, which could be marks or choices."
        raise PracticumError(message, "Write choices as letters or, for marks, add --marks.")
    return True


def _add_up(items: Sequence[Cells], students: Sequence[Respondent]) -> bool:
    """Whether the sheet's own totals are the sums of these cells."""
    rows = zip(*((item.responses or ())[:50] for item in items), strict=True)
    return len(students) > 1 and all(
        student.total is not None
        and abs(sum(parse_number(cell) or 0 for cell in row) - student.total) < 0.01
        for student, row in zip(students, rows, strict=False)
    )
