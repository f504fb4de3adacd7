"""Questions kept one to a row, under whatever headings the teacher chose."""

import re
from dataclasses import dataclass
from typing import Any

from practicum.quiz.formats.collector import DESCRIPTION, Collector
from practicum.quiz.formats.sheets import Sheet
from practicum.quiz.formats.typed import FIELD_NAMES, Draft, collect_drafts, plain_name
from practicum.support.errors import InvalidFile, PracticumError
from practicum.support.tables import Row, parse_table

_HEADER_WITHIN = 30
_LABEL = r"([a-k]|\d\d?)"
_OPTION = re.compile(
    rf"(?:(?:answer )?(?:option|choice|answer|opt|ans|alternative|response) ?)?{_LABEL}"
)
_DISTRACTOR = re.compile(rf"(?:distract[oe]r|(?:wrong|incorrect)(?: answer| option)?) ?{_LABEL}?")
_MISCONCEPTION = re.compile(rf"(?:misconception|why) ?{_LABEL}|(?:option )?{_LABEL} misconception")
_HEADINGS = "Head the columns Question, A, B, C, D and Answer."
_TOO_WIDE = ("This row has more cells than the header.", "Quote text that holds the separator.")


@dataclass(frozen=True)
class _Columns:
    header: Row
    named: dict[str, int]
    options: list[int]
    distractors: list[int]
    misconceptions: dict[str, int]


def read_spreadsheet(sheets: list[Sheet], found: Collector) -> None:
    layouts = [_find_columns(sheet.rows) for sheet in sheets]
    if not any(layouts):
        raise PracticumError(f"{found.file} has no header row that names the columns.", _HEADINGS)
    for sheet, columns in zip(sheets, layouts, strict=True):
        found.file = sheet.name
        if columns is None:
            found.skip(None, DESCRIPTION, "A tab with no header row for questions")
            continue
        if "key" not in columns.named:
            message = f"{sheet.name}:{columns.header.number}: No column gives the right answer."
            raise PracticumError(message, "Add one headed Answer.")
        body = [row for row in sheet.rows if _holds_a_question(row, columns)]
        collect_drafts([_draft(row, sheet, columns) for row in body], found, first=1)


def has_question_header(text: str) -> bool:
    try:
        return _find_columns(parse_table(text, "").rows) is not None
    except InvalidFile:
        return False


def _find_columns(rows: list[Row]) -> _Columns | None:
    for row in rows[:_HEADER_WITHIN]:
        names = [plain_name(cell) for cell in row.cells]
        named: dict[str, int] = {}
        for field, aliases in FIELD_NAMES.items():
            columns = (names.index(alias) for alias in aliases if alias in names)
            if (at := next((at for at in columns if at not in named.values()), None)) is not None:
                named[field] = at
        free = {at: name for at, name in enumerate(names) if at not in named.values()}
        options = {
            at: _position(m[1]) for at, name in free.items() if (m := _OPTION.fullmatch(name))
        }
        if "text" in named and (options or named.keys() & {"key", "options"}):
            notes = {
                at: m[1] or m[2] for at, n in free.items() if (m := _MISCONCEPTION.fullmatch(n))
            }
            return _Columns(
                row,
                named,
                options=sorted(options, key=options.__getitem__),
                distractors=[at for at, name in free.items() if _DISTRACTOR.fullmatch(name)],
                misconceptions={
                    chr(ord("A") + _position(label)): at for at, label in notes.items()
                },
            )
    return None


def _position(label: str) -> int:
    return int(label) - 1 if label.isdigit() else ord(label) - ord("a")


def _holds_a_question(row: Row, columns: _Columns) -> bool:
    """Not the header, a repeat of it, or a numbered row that was never filled in."""
    if row.number <= columns.header.number or row.cells == columns.header.cells:
        return False
    return any(cell.strip() for at, cell in enumerate(row.cells) if at != columns.named.get("id"))


def _draft(row: Row, sheet: Sheet, columns: _Columns) -> Draft:
    if sheet.has_slipped(row, columns.header):
        return Draft(row.number, {}, _TOO_WIDE)
    fields: dict[str, Any] = {
        field: value for field, at in columns.named.items() if (value := row.cell(at))
    }
    options = [row.cell(at) for at in columns.options] or _split(fields.get("options", ""))
    while options and not options[-1]:
        options.pop()
    if wrong := [value for at in columns.distractors if (value := row.cell(at))]:
        # This layout gives no order, so the key is not always put first.
        options = sorted([fields.get("key", ""), *wrong], key=str.casefold)
        fields["key_index"] = options.index(fields.pop("key", ""))
    notes = {
        letter: note for letter, at in columns.misconceptions.items() if (note := row.cell(at))
    }
    return Draft(row.number, fields | {"options": options, "misconceptions": notes})


def _split(cell: str) -> list[str]:
    separator = next((mark for mark in "\n|;" if mark in cell), ",")
    return [part.strip() for part in cell.split(separator)]
