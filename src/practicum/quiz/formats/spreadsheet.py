"""Questions kept one to a row, under whatever headings the teacher chose."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from practicum.quiz.formats.collector import DESCRIPTION, Collector
from practicum.quiz.formats.sheets import Sheet
from practicum.quiz.formats.typed import FIELD_NAMES, Draft, collect_drafts, plain_name
from practicum.quiz.questions.model import InvalidValue
from practicum.quiz.questions.options import find_option
from practicum.support.errors import InvalidFile, PracticumError
from practicum.support.tables import Row, parse_table

_HEADER_WITHIN = 30
_LABEL = r"([a-k]|\d\d?)"
_OPTION = re.compile(
    rf"(?:(?:answer )?(?:option|choice|answer|opt|ans|alternative|response) ?)?{_LABEL}"
)
_DISTRACTOR = re.compile(rf"(?:distract[oe]r|(?:wrong|incorrect)(?: answer| option)?) ?{_LABEL}?")
_MISCONCEPTION = re.compile(rf"(?:misconception|why) ?{_LABEL}|(?:option )?{_LABEL} misconception")
_DASHES = ("-", "--", "–", "—")
_HEADINGS = "Head the columns Question, A, B, C, D and Answer."
_TWO_KEYS = ("Two columns give different right answers.", "Make them agree, or rename one.")
_TOO_WIDE = ("This row has more cells than the header.", "Quote text that holds the separator.")


@dataclass(frozen=True)
class _Columns:
    header: Row
    named: dict[str, int]
    options: dict[int, int]
    """For each column in option order, the position that its heading gives."""
    distractors: list[int]
    misconceptions: dict[str, int]
    keys: list[int]
    """Every column whose heading could mean the right answer."""
    is_timed: bool
    """The templates of Kahoot and its like have a time limit, and their keys are positions."""


def read_spreadsheet(sheets: list[Sheet], found: Collector) -> None:
    layouts = [_find_columns(sheet.rows) for sheet in sheets]
    if not any(layouts):
        raise PracticumError(f"{found.file} has no header row that names the columns.", _HEADINGS)
    for sheet, columns in zip(sheets, layouts, strict=True):
        found.file = sheet.name
        if columns is None:
            found.skip(None, DESCRIPTION, "A tab with no header row for questions")
            continue
        _refuse_unclear_header(sheet, columns)
        body = [row for row in sheet.rows if _holds_a_question(row, columns)]
        found.refuse_too_many(len(body))
        collect_drafts([_draft(row, sheet, columns) for row in body], found, first=1)


def lists_questions(sheet: Sheet) -> bool:
    return _find_columns(sheet.rows) is not None


def has_question_header(text: str) -> bool:
    try:
        return _find_columns(parse_table(text, "").rows) is not None
    except InvalidFile:
        return False


def _find_columns(rows: list[Row]) -> _Columns | None:
    for columns in map(_read_header, rows[:_HEADER_WITHIN]):
        named = columns.named.keys()
        if "text" in named and (columns.options or named & {"key", "options"}):
            return columns
    return None


def _read_header(row: Row) -> _Columns:
    free = dict(enumerate(map(plain_name, row.cells)))
    keys = [at for at, name in free.items() if name in FIELD_NAMES["key"]]
    named = {}
    for field, aliases in FIELD_NAMES.items():
        matches = (at for alias in aliases for at, name in free.items() if name == alias)
        if (at := next(matches, None)) is not None:
            named[field] = at
            del free[at]
    options, distractors, misconceptions = [], [], {}
    for at, name in free.items():
        if found := _OPTION.fullmatch(name):
            options.append((_position(found[1]), at))
        elif found := _MISCONCEPTION.fullmatch(name):
            misconceptions[chr(ord("A") + _position(found[1] or found[2]))] = at
        elif _DISTRACTOR.fullmatch(name):
            distractors.append(at)
    is_timed = any(name.startswith(("time limit", "time in sec")) for name in free.values())
    in_order = {at: position for position, at in sorted(options)}
    return _Columns(row, named, in_order, distractors, misconceptions, keys, is_timed)


def _refuse_unclear_header(sheet: Sheet, columns: _Columns) -> None:
    place = f"{sheet.name}:{columns.header.number}"
    if "key" not in columns.named:
        message = f"{place}: No column gives the right answer."
        raise PracticumError(message, "Add one headed Answer.")
    # After a gap or a repeat, a key's letter would point at the wrong column.
    if list(columns.options.values()) != list(range(len(columns.options))):
        headings = ", ".join(columns.header.cell(at)[:20] for at in list(columns.options)[:20])
        message = f"{place}: The options' headings ({headings}) do not run from A or 1, once each."
        raise PracticumError(message, "Head them A, B, C and so on, and rename other columns.")


def _position(label: str) -> int:
    return int(label) - 1 if label.isdigit() else ord(label) - ord("a")


def _holds_a_question(row: Row, columns: _Columns) -> bool:
    """Not the header, a repeat of it, or a template's row that was never filled in."""
    if row.number <= columns.header.number or row.cells == columns.header.cells:
        return False
    own = [columns.named.get(field) for field in ("text", "options", "key")]
    return any(map(row.cell, [*own, *columns.options, *columns.distractors]))


def _draft(row: Row, sheet: Sheet, columns: _Columns) -> Draft:
    if sheet.has_slipped(row, columns.header):
        return Draft(row.number, {}, _TOO_WIDE)
    fields: dict[str, Any] = {
        field: value for field, at in columns.named.items() if (value := row.cell(at))
    }
    options = [row.cell(at) for at in columns.options] or _split(fields.get("options", ""))
    while options and _is_unused(options[-1], options):
        options.pop()
    if _keys_differ(row, columns, options):
        return Draft(row.number, {}, _TWO_KEYS)
    if wrong := [value for at in columns.distractors if (value := row.cell(at))]:
        # This layout gives no order, so the key is not always put first.
        options = sorted([fields.get("key", ""), *wrong], key=str.casefold)
        fields["key_index"] = options.index(fields.pop("key", ""))
        fields["has_order"] = False
    elif columns.is_timed and re.fullmatch(r"[1-9]([ ,.;]+[1-9])*", fields.get("key", "")):
        # Excel may take "1,3" for 1.3. Whichever of them a player picks is right.
        fields["any_of"] = [int(place) - 1 for place in re.findall(r"\d", fields.pop("key"))]
    notes = {
        letter: note for letter, at in columns.misconceptions.items() if (note := row.cell(at))
    }
    return Draft(row.number, fields | {"options": options, "misconceptions": notes})


def _keys_differ(row: Row, columns: _Columns, options: list[str]) -> bool:
    """A cell that names no option, such as a worked solution, is not a second key."""
    named = set()
    for at in columns.keys if options and len(columns.keys) > 1 else ():
        with suppress(InvalidValue):
            named.add(find_option(row.cell(at), options))
    return len(named) > 1


def _is_unused(cell: str, options: list[str]) -> bool:
    """A dash fills a spare column, unless the options are signs too."""
    others = [option for option in options if option not in _DASHES]
    return not cell or (cell in _DASHES and all(re.search(r"\w", option) for option in others))


def _split(cell: str) -> list[str]:
    separator = next((mark for mark in "\n|;" if mark in cell), ",")
    return [part.strip() for part in cell.split(separator)]
