"""Finds an answer sheet's header, and the columns that hold answers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from statistics import median
from typing import NamedTuple

from practicum.quiz.formats.languages import LANGUAGES
from practicum.quiz.formats.sheets import Sheet
from practicum.quiz.formats.typed import plain_name
from practicum.quiz.questions.model import USUAL_LETTERS, Question
from practicum.quiz.questions.text import as_exported
from practicum.quiz.responses.sheets.headings import (
    Group,
    numbered_groups,
    rival_headings,
    scored_groups,
)
from practicum.support.errors import PracticumError
from practicum.support.tables import Row

KEY_LABEL = re.compile(
    r"((answer|master) )?key|(correct|right)( answers?)?|answers?|solutions?|mark scheme"
)
_HEADER_WITHIN = 30
_PREFIX = re.compile(r"^\s*(?:q(?:uestion)?\s*)?\d+\s*[.:)]\s+", re.IGNORECASE)
_QUESTION_LABEL = re.compile(r"(q|question|item) ?\d+", re.IGNORECASE)
_ABOUT_THE_STUDENT = re.compile(
    r"\b(names?|(sur|first|last|user)name|id|sid|student|pupil|learner|candidate|e ?mail|class"
    r"|section|period|group|grade|gender|age|total|score|points|marks?|percent(age)?|date|time"
    r"|timestamp|attempt|submitted|state|status|started|completed|notes?|comments?|version|form)\b"
)


class Wanted(NamedTuple):
    """A question that the sheet should answer: from a quiz file, or just its key."""

    number: int
    key: str
    question: Question | None = None
    also_right: tuple[str, ...] = ()
    is_inferred: bool = False
    """Whether the key is only what earned full marks in the sheet."""
    is_overruled: bool = False
    """Whether the teacher has corrected it for one version of the test."""


class Headed(Enum):
    BY_TEXT = auto()
    BY_NUMBER = auto()
    OTHERWISE = auto()


class Layout(NamedTuple):
    header: Row | None
    body: list[Row]
    groups: list[Group]
    headed: Headed


def find_layout(sheet: Sheet, wanted: Sequence[Wanted], item_count: int) -> Layout:
    """`wanted` is empty if the sheet must hold its own key. `item_count` includes skipped items."""
    top = sheet.rows[:_HEADER_WITHIN]

    def below(header: Row, groups: list[Group], headed: Headed) -> Layout:
        return Layout(header, [r for r in sheet.rows if r.number > header.number], groups, headed)

    widths = [sum(map(bool, row.cells)) for row in top]
    widest = top[next(at for at, width in enumerate(widths) if width > max(widths) / 2)]
    if scored := scored_groups(widest):
        return below(widest, scored, Headed.BY_TEXT)
    names = question_names(wanted)
    header, named = max(((r, by_name(r.cells, names)) for r in top), key=lambda pair: len(pair[1]))
    numbered = max(((r, numbered_groups(r)) for r in top), key=lambda pair: len(pair[1]))
    is_whole = len(named) == len(wanted) > 0 and not any(len(g.columns) > 1 for g in numbered[1])
    if is_whole or len(named) > max(len(numbered[1]), len(wanted) / 2):
        groups = [Group(header.cell(at), at) for at in sorted(named.values())]
        return below(header, groups, Headed.BY_TEXT)
    if len(numbered[1]) >= max(2, len(wanted) / 2) or any(len(g.columns) > 1 for g in numbered[1]):
        if rivals := rival_headings(numbered[0], numbered[1][0]):
            raise PracticumError(
                f"In {sheet.name}, it is unclear which of the columns {', '.join(rivals[:4])} "
                f"holds the students' answers. Headings are understood only in {LANGUAGES}.",
                "Export it in one of those, or head the answers Response 1, Response 2 and so on.",
            )
        return below(*numbered, Headed.BY_NUMBER)
    first, body = _first_full_row(sheet.rows)
    _refuse_sideways(body, sheet)
    columns = enumerate(_by_content(first, body, (len(wanted), item_count)), 1)
    groups = [Group(first.cell(at) if first else "", at, number=n) for n, at in columns]
    return Layout(first, body, groups, Headed.OTHERWISE)


def question_names(wanted: Sequence[Wanted]) -> dict[int, list[str]]:
    """What may head each question's column: its text, or an id that is not just a number."""
    return {
        item.number: [as_exported(name) for name in (q.text, *[q.id] * (not q.id.isdigit()))]
        for item in wanted
        if (q := item.question)
    }


def by_name(headings: Sequence[str], names: dict[int, list[str]]) -> dict[int, int]:
    """For each question that a heading names, that heading's position."""
    places: dict[str, list[int]] = defaultdict(list)
    for at, cell in enumerate(headings if names else ()):
        for name in {as_exported(cell), as_exported(_PREFIX.sub("", cell))} - {""}:
            places[name].append(at)
    found = {}
    for number, spellings in names.items():
        if free := next(filter(None, map(places.get, spellings)), None):
            found[number] = free.pop(0)
    return found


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
        is_personal = len(name.split()) <= 3 and _ABOUT_THE_STUDENT.search(name)
        if (name or column) and not (
            is_personal and "?" not in (header.cell(at) if header else "")
        ):
            columns.append(at)

    def could_be_answers(column: list[str]) -> bool:
        distinct = {value.casefold() for value in column}
        all_differ = len(distinct) == len(column) > 2 and max(map(len, column)) > 1
        return len(distinct) <= len(USUAL_LETTERS) + 5 and not all_differ

    for row in body[:500] if not counts[0] else ():  # a row of keys shows which they are
        labels = [
            at for at in range(min(width, 4)) if KEY_LABEL.fullmatch(plain_name(row.cell(at)))
        ]
        if labels and not could_be_answers(values[labels[-1]]):
            return [at for at in columns if at > labels[-1] and row.cell(at)]
    likely = [at for at in columns if could_be_answers(values[at])]
    return columns if header and len(columns) in counts and len(likely) not in counts else likely
