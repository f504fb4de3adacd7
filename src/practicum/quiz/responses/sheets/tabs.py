"""A file of answers as one table: every tab that holds a class, pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from practicum.quiz.flaws.findings import some
from practicum.quiz.formats.sheets import Sheet, read_sheets
from practicum.quiz.formats.spreadsheet import lists_questions
from practicum.quiz.questions.numbers import parse_number
from practicum.quiz.questions.text import as_exported
from practicum.quiz.responses.sheets.layout import Headed, Wanted, find_layout, question_names
from practicum.quiz.responses.sheets.pairing import (
    NOT_SHOWN,
    Cells,
    by_own_question,
    merged_by_heading,
    pair_with_questions,
)
from practicum.quiz.responses.sheets.rows import Respondent, Rows, sort_rows
from practicum.support.errors import PracticumError, did_you_mean


@dataclass(frozen=True)
class AnswerTable:
    students: list[Respondent]
    absent: list[Respondent]
    items: list[Cells]
    headed: Headed
    notes: list[str]
    common_key: dict[int, str]
    """From a tab that holds only the key."""

    def only(self, kept: Sequence[int]) -> "AnswerTable":
        def cut(column: Sequence[str] | None) -> list[str] | None:
            return None if column is None else [column[at] for at in kept]

        items = [
            replace(c, responses=cut(c.responses), points=cut(c.points), keys=cut(c.keys))
            for c in self.items
        ]
        return replace(self, students=[self.students[at] for at in kept], items=items)


def read_answer_table(
    path: Path, wanted: Sequence[Wanted], item_count: int, tab: str | None = None
) -> AnswerTable:
    sheets = _chosen_tabs(path, tab)
    tables, failures = {}, {}
    for sheet in sheets:
        try:
            tables[sheet.tab] = _read_tab(sheet, wanted, item_count)
        except PracticumError as failure:
            failures[sheet.tab] = failure
    key = next((t.common_key for t in tables.values() if t.common_key and not t.students), {})
    classes = _classes({name: table for name, table in tables.items() if table.students})
    if not classes:
        empty = PracticumError(f"{path} holds no answers.", "Give each student one row.")
        raise next(iter(failures.values()), empty)
    notes = [note for table in classes.values() for note in table.notes]
    if len(classes) > 1:
        sizes = [f"{name} ({len(table.students)})" for name, table in classes.items()]
        notes.append(f"These tabs are pooled: {some(sizes)}. To read only one, add --tab.")
    notes += [f"The tab '{name}' was not read: {error.message}" for name, error in failures.items()]
    if idle := [name for name, t in tables.items() if name not in classes and t.students]:
        notes.append(
            f"These tabs were not read, as they seem to hold no other class: {some(idle)}."
        )
    return replace(_pooled(list(classes.values()), key), notes=notes)


def _chosen_tabs(path: Path, tab: str | None) -> list[Sheet]:
    if not (sheets := [sheet for sheet in read_sheets(path) if sheet.rows]):
        raise PracticumError(f"{path} is empty.", "Give a sheet with one row per student.")
    if tab is None:
        return [sheet for sheet in sheets if not (sheets[1:] and lists_questions(sheet))] or sheets
    if chosen := [sheet for sheet in sheets if sheet.tab.casefold() == tab.casefold()]:
        return chosen
    names = [sheet.tab for sheet in sheets if sheet.tab]
    fix = f"It has: {some(names)}. {did_you_mean(tab, names)}" if names else "Leave out --tab."
    raise PracticumError(f"{path} has no tab '{tab}'.", fix.strip())


def _read_tab(sheet: Sheet, wanted: Sequence[Wanted], item_count: int) -> AnswerTable:
    layout = find_layout(sheet, wanted, item_count)
    if not layout.groups:
        fix = "Give each question one column, headed Q1, Q2 and so on, and each student one row."
        raise PracticumError(f"{sheet.name} has no columns of answers.", fix)
    rows = sort_rows(sheet, layout)
    width = max(at for group in layout.groups for at in group.columns) + 1
    given = (student.row.cells for student in rows.students)
    padded = (cells if len(cells) >= width else cells + [""] * width for cells in given)
    columns: Sequence[Sequence[str]] = list(zip(*padded, strict=False)) or [()] * width
    names = set(chain(*question_names(wanted).values()))
    items, headed, key = list[Cells](), layout.headed, {}
    for group in layout.groups:
        own = [
            None if at is None else columns[at] for at in (group.response, group.points, group.key)
        ]
        worth = parse_number(rows.worths.cell(group.columns[0])) if rows.worths else group.worth
        if group.possible is not None:
            stated = (parse_number(cell) or 0 for cell in set(columns[group.possible]))
            worth = max(stated, default=worth)
        keys = own[2] or _keys_from_rows(rows, group.response)
        cells = Cells(group.heading, group.number, own[0], own[1], keys, worth)
        if "" in rows.keys:
            key[group.number] = rows.keys[""].cell(group.response)
        if group.text is not None and rows.students:
            items += by_own_question(cells, columns[group.text], names)
            headed = Headed.BY_TEXT
        elif _counts_for_something(cells):
            items.append(cells)
    is_unnamed = len(items) == len(layout.groups) and not any(
        as_exported(c.heading) in names for c in items
    )
    if names and is_unnamed:
        headed = layout.headed
    elif headed is not layout.headed:
        items = merged_by_heading(items)
    items = pair_with_questions(items, wanted, item_count, headed, sheet.name)
    notes = _notes(sheet, rows, has_header=layout.header is not None)
    return AnswerTable(rows.students, rows.absent, items, headed, notes, key)


def _keys_from_rows(rows: Rows, column: int | None) -> list[str] | None:
    """Each student's key is in the row for their version, or else in the one for all."""
    if not rows.keys or column is None:
        return None
    keys = {version: row.cell(column) for version, row in rows.keys.items()}
    own = [keys.get(student.version, keys.get("")) for student in rows.students]
    if len(keys) == 1 and not any(student.version for student in rows.students):
        return [*keys.values()] * len(own)
    is_shared = set(keys) == {""} and len({student.version for student in rows.students}) > 1
    return None if is_shared or None in own else [key or "" for key in own]


def _counts_for_something(cells: Cells) -> bool:
    """A form's questions about the student, and a survey's, earn no points."""
    if cells.points is None or not cells.points:
        return True
    marks = set(map(str.strip, cells.points))
    if cells.worth == 0:
        return any(map(parse_number, marks))
    return not all(not mark or mark.replace(" ", "").endswith("/0") for mark in marks)


def _notes(sheet: Sheet, rows: Rows, *, has_header: bool) -> list[str]:
    where = f" of {sheet.tab}" if sheet.name.endswith("]") else ""
    notes = ["The sheet has no header, so its columns are taken in the questions' order."]
    notes = [] if has_header else notes
    if numbers := [str(number) for number in rows.not_students]:
        notes.append(f"Left out as a key, header or summary: row {some(numbers)}{where}.")
    if numbers := [str(student.row.number) for student in rows.absent]:
        notes.append(f"Left out as unanswered or unfinished: row {some(numbers)}{where}.")
    return notes


def _classes(tables: dict[str, AnswerTable]) -> dict[str, AnswerTable]:
    """Not a tab of notes, of marks worked out from the answers, or of rows copied from others."""

    def trust(table: AnswerTable) -> tuple[bool, bool]:
        cells = {cell for item in table.items for cell in (item.responses or ())[:50]}
        has_words = any(parse_number(cell) is None and cell.strip(" -") for cell in cells)
        return table.headed is not Headed.OTHERWISE, has_words

    if len(tables) < 2:
        return tables
    best = max(map(trust, tables.values()))
    kept: dict[str, AnswerTable] = {}
    seen: set[tuple[str, ...]] = set()
    for name, table in sorted(tables.items(), key=lambda pair: -len(pair[1].students)):
        answers = zip(*(item.responses or item.points or () for item in table.items), strict=True)
        rows = {
            (*s.details.values(), *own) for s, own in zip(table.students, answers, strict=False)
        }
        is_named = any(table.students[0].details.values())
        if trust(table) == best and not (is_named and rows <= seen):
            kept[name] = table
            seen |= rows
    return {name: table for name, table in tables.items() if name in kept}


def _pooled(tables: list[AnswerTable], key: dict[int, str]) -> AnswerTable:
    """A question that one class's tab lacks was not shown to that class."""

    def name_of(table: AnswerTable, cells: Cells) -> object:
        is_by_text = table.headed is Headed.BY_TEXT and not cells.wanted and len(tables) > 1
        return as_exported(cells.heading) if is_by_text else cells.number

    by_name = [{name_of(table, cells): cells for cells in table.items} for table in tables]
    items: dict[int, Cells] = {}
    for name in dict.fromkeys(chain(*by_name)):
        parts = [tab.get(name) for tab in by_name]
        first = next(filter(None, parts))
        responses, points, keys = (
            _joined(tables, parts, n) for n in ("responses", "points", "keys")
        )
        if keys is None and first.number in key:
            keys = [key[first.number]] * sum(len(table.students) for table in tables)
        number = max(items) + 1 if first.number in items else first.number
        items[number] = replace(first, number=number, responses=responses, points=points, keys=keys)
    students, absent = ([s for t in tables for s in getattr(t, n)] for n in ("students", "absent"))
    return AnswerTable(students, absent, list(items.values()), tables[0].headed, [], key)


def _joined(
    tables: list[AnswerTable], parts: list[Cells | None], field: str
) -> Sequence[str] | None:
    columns = [getattr(part, field) for part in parts if part]
    if len(tables) == 1 or all(column is None for column in columns):
        found: Sequence[str] | None = columns[0]
        return found
    given = next(column for column in columns if column is not None)
    joined: list[str] = []
    for table, part in zip(tables, parts, strict=True):
        column = getattr(part, field) if part else [NOT_SHOWN] * len(table.students)
        if column is None and (field != "keys" or len(set(given)) > 1):
            message = f"The tab '{table.students[0].sheet.tab}' lacks the {field} that others have."
            raise PracticumError(message, "Give the tabs the same columns, or read one with --tab.")
        joined += [given[0]] * len(table.students) if column is None else column
    return joined
