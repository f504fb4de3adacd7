"""Finds an answer sheet's header, and which column answers which question."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from practicum.quiz.formats.sheets import Sheet
from practicum.quiz.formats.typed import plain_name
from practicum.quiz.questions.model import LETTERS, Question
from practicum.support.errors import PracticumError
from practicum.support.tables import Row

_HEADER_WITHIN = 30
_NUMBERED = re.compile(r"([^\d]{0,30}?)(\d{1,6})(?!\d)(.*)", re.DOTALL)
_PREFIX = re.compile(r"^\s*(?:q(?:uestion)?\s*)?\d+\s*[.:)]\s+", re.IGNORECASE)
_QUESTION_LABEL = re.compile(r"(q|question|item) ?\d+", re.IGNORECASE)
_ANSWER_WORD = re.compile(r"\b(responses?|answers?|stu)\b")
_QUESTION_WORD = re.compile(r"|#|q|qu|qn|question|item|i|v|x|mc|mcq|no|response|answer|stu|frage")
_NOT_AN_ANSWER = re.compile(r"\b(key|right|correct|points?|score|marks?|weight|feedback|time)\b")
_COLUMN_KIND = re.compile(
    r"((student|right|correct) )?"
    r"(response( s)?|answer|key|points?|score|marks?|weight|feedback|time)"
)
_ABOUT_THE_STUDENT = re.compile(
    r"\b(names?|(sur|first|last|user)name|id|sid|student|pupil|learner|candidate|e ?mail|class"
    r"|section|period|group|grade|gender|age|total|score|points|marks?|percent(age)?|date|time"
    r"|timestamp|attempt|submitted|state|status|started|completed|notes?|comments?|version)\b"
)


class Wanted(NamedTuple):
    """A question that the sheet should answer: from a quiz file, or just its key."""

    number: int
    key: str
    question: Question | None = None


class Layout(NamedTuple):
    header: Row | None
    body: list[Row]
    columns: dict[int, int]
    """The column for each question number."""


def find_layout(sheet: Sheet, wanted: Sequence[Wanted], item_count: int) -> Layout:
    """`item_count` includes the items that are not wanted, which may or may not have a column."""
    top = sheet.rows[:_HEADER_WITHIN]
    named = max(((_by_name(row, wanted), row) for row in top), key=lambda pair: len(pair[0]))
    numbered = max(((_by_number(row), row) for row in top), key=lambda pair: len(pair[0]))
    header: Row | None
    if len(named[0]) == len(wanted) or len(named[0]) > max(len(numbered[0]), len(wanted) / 2):
        columns, header = named
    elif len(numbered[0]) >= max(2, len(wanted) / 2):
        by_number, header = numbered
        _refuse_conflicts(named[0], by_number, wanted, sheet)
        columns = _pair(by_number, wanted, item_count, header, sheet)
    else:
        header, body = _first_full_row(sheet.rows)
        _refuse_sideways(body, sheet)
        listed = dict(enumerate(_by_content(header, body, (len(wanted), item_count)), 1))
        return Layout(header, body, _pair(listed, wanted, item_count, header, sheet))
    return Layout(header, [row for row in sheet.rows if row.number > header.number], columns)


def _fold(text: str) -> str:
    return "".join(text.casefold().split())


def _by_name(row: Row, wanted: Sequence[Wanted]) -> dict[int, int]:
    """Columns headed by a question's text, as in Canvas and Google Forms, or by its id."""
    places: dict[str, list[int]] = defaultdict(list)
    for at, cell in enumerate(row.cells):
        for name in {_fold(cell), _fold(_PREFIX.sub("", cell))}:
            places[name].append(at)
    columns = {}
    for number, _, question in wanted:
        names = [question.text, *[question.id] * (not question.id.isdigit())] if question else []
        if free := next(filter(None, (places.get(_fold(name)) for name in names)), None):
            columns[number] = free.pop(0)
    return columns


def _by_number(row: Row) -> dict[int, int]:
    """The best run of headings such as Q1, Q2. Exports have runs for marks and keys too."""
    runs: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for at, cell in enumerate(row.cells):
        if found := _NUMBERED.fullmatch(cell.strip()):
            before, after = plain_name(found[1]), plain_name(found[3])
            run = runs[before, after if _COLUMN_KIND.fullmatch(after) else ""]
            run[int(found[2]) if int(found[2]) not in run else -1] = at

    def is_heading(before: str, run: dict[int, int]) -> bool:
        if not before:  # bare numbers could be somebody's answers
            return list(run) == list(range(1, len(run) + 1))
        return -1 not in run and (len(run) > 2 or bool(_QUESTION_WORD.fullmatch(before)))

    def merit(name: tuple[str, str]) -> tuple[int, bool, bool]:
        words = " ".join(name)
        return len(runs[name]), not _NOT_AN_ANSWER.search(words), bool(_ANSWER_WORD.search(words))

    best = max((name for name in runs if is_heading(name[0], runs[name])), key=merit, default=None)
    return dict(sorted(runs[best].items())) if best else {}


def _refuse_conflicts(
    named: dict[int, int], by_number: dict[int, int], wanted: Sequence[Wanted], sheet: Sheet
) -> None:
    """Some headings name their question, and put it somewhere other than its number does."""
    order = list(by_number.values())
    for at, item in enumerate(wanted):
        column = named.get(item.number)
        if column in order and order.index(column) not in (at, item.number - 1):
            message = f"{sheet.name} has the questions in another order, and names only some."
            raise PracticumError(message, "Head each column with its question's text or id.")


def _refuse_sideways(body: list[Row], sheet: Sheet) -> None:
    if len(body) > 1 and all(_QUESTION_LABEL.fullmatch(row.cell(0)) for row in body[:3]):
        raise PracticumError(
            f"{sheet.name} has one row for each question.",
            "Give each student one row: copy the table, and use Paste Special, Transpose.",
        )


def _first_full_row(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    """It is a header unless its cells turn up again below, as answers do."""
    filled = [sum(1 for cell in row.cells if cell.strip()) for row in rows[:200]]
    start = next(at for at, count in enumerate(filled) if count > median(filled) / 2)
    first, below = rows[start], rows[start + 1 :]
    cells = [(at, cell.strip().casefold()) for at, cell in enumerate(first.cells) if cell.strip()]
    seen = {cell.strip().casefold() for row in below[:200] for cell in row.cells}
    is_answers = sum(cell in seen for _, cell in cells) >= len(cells) / 2
    return (None, rows[start:]) if is_answers else (first, below)


def _by_content(header: Row | None, body: list[Row], counts: tuple[int, int]) -> list[int]:
    width = len(header.cells) if header else max(len(row.cells) for row in body)
    values = {at: [v for row in body[:500] if (v := row.cell(at))] for at in range(width)}
    columns = []
    for at, column in values.items():
        name = plain_name(header.cell(at)) if header else ""
        if (name or column) and not (len(name.split()) <= 3 and _ABOUT_THE_STUDENT.search(name)):
            columns.append(at)

    def could_be_answers(column: list[str]) -> bool:
        distinct = {value.casefold() for value in column}
        all_differ = len(distinct) == len(column) > 2 and max(map(len, column)) > 1
        return len(distinct) <= len(LETTERS) + 5 and not all_differ

    likely = [at for at in columns if could_be_answers(values[at])]
    return columns if header and len(columns) in counts and len(body) < 6 else likely


def _pair(
    by_number: dict[int, int],
    wanted: Sequence[Wanted],
    item_count: int,
    header: Row | None,
    sheet: Sheet,
) -> dict[int, int]:
    order = list(by_number.values())
    if len(order) not in (item_count, len(wanted)):
        names = [header.cell(at)[:30] for at in order] if header else []
        span = f" ({names[0]} to {names[-1]})" if names else ""
        raise PracticumError(
            f"{sheet.name} has {len(order)} columns of answers{span}, "
            f"but there are {item_count} questions.",
            "Give each question one column, headed Q1, Q2 and so on, and each student one row.",
        )
    ids = [item.question.id if item.question else "" for item in wanted]
    if all(name.isdecimal() and int(name) in by_number for name in ids):
        return {item.number: by_number[int(name)] for item, name in zip(wanted, ids, strict=True)}
    if len(order) == item_count:
        return {item.number: order[item.number - 1] for item in wanted}
    return {item.number: column for item, column in zip(wanted, order, strict=True)}
