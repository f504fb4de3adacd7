"""Rows from a CSV file or an Excel workbook."""

import re
import warnings
from datetime import datetime, time
from fractions import Fraction
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from practicum.quiz.formats.office import checked_copy
from practicum.quiz.questions.text import formatted
from practicum.support.errors import PracticumError, needs_extra
from practicum.support.files import MIB
from practicum.support.tables import Row, read_table

WORKBOOKS = (".xlsx", ".xlsm")
MAX_WORKBOOK_BYTES = 100 * MIB
MAX_CELLS = 10_000_000
_FRACTION_FORMAT = re.compile(r"([#0]\\? )?\?+/(\?{1,5}|[1-9]\d{0,4})")
_UNREAD = {
    ".xls": "xlsx",
    ".ods": "xlsx",
    ".numbers": "xlsx",
    ".doc": "docx",
    ".odt": "docx",
    ".rtf": "docx",
    ".pages": "docx",
    ".pdf": "docx",
}


class Sheet(NamedTuple):
    name: str
    """What messages call it: the file, and the tab if there are several."""
    rows: list[Row]
    """Without the empty ones."""
    is_delimited: bool = False
    tab: str = ""

    def has_slipped(self, row: Row, header: Row) -> bool:
        """Whether an unquoted separator has pushed the row's cells past the header's."""
        return self.is_delimited and any(map(str.strip, row.cells[len(header.cells) :]))


def read_sheets(path: Path) -> list[Sheet]:
    refuse_unread_kinds(path)
    if path.suffix.lower() not in WORKBOOKS:
        rows = [row for row in read_table(path).rows if not row.is_empty]
        return [Sheet(str(path), rows, is_delimited=True)]
    tabs = _read_workbook(path, checked_copy(path, MAX_WORKBOOK_BYTES))
    names = [f"{path} [{tab.name}]" if len(tabs) > 1 else str(path) for tab in tabs]
    return [Sheet(name, t.rows, tab=t.name) for name, t in zip(names, tabs, strict=True)]


def refuse_unread_kinds(path: Path) -> None:
    if better := _UNREAD.get(path.suffix.lower()):
        raise PracticumError(
            f"{path}: {path.suffix} files cannot be read.", f"Save it as .{better}."
        )


def _read_workbook(path: Path, content: BytesIO) -> list[Sheet]:
    with needs_extra("quiz"):
        import defusedxml  # noqa: F401  (openpyxl refuses XML entities only when this is there)
        from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and validation rules
            book = load_workbook(
                content, read_only=True, data_only=True, keep_links=False, rich_text=True
            )
            tabs = [Sheet(tab.title, _rows(tab, path)) for tab in book.worksheets]
    except PracticumError:
        raise
    except Exception as error:  # openpyxl lets every kind through from a damaged file
        cause = str(error.__cause__ or error)[:200]
        raise PracticumError(
            f"{path} cannot be read as an Excel workbook ({cause}).", "Open it and save it again."
        ) from error
    return [tab for tab in tabs if tab.rows]


def _rows(tab: Any, path: Path) -> list[Row]:
    tab.reset_dimensions()  # some programs declare a wrong size
    rows, seen = [], 0
    for number, cells in enumerate(tab.iter_rows(), 1):
        if (seen := seen + len(cells) + 1) > MAX_CELLS:
            raise PracticumError(f"{path} has more than {MAX_CELLS:,} cells in a tab.", "Split it.")
        if cells and not (row := Row(number, [_shown(cell) for cell in cells])).is_empty:
            rows.append(row)
    return rows


def _shown(cell: Any) -> str:
    """A cell as near as possible to what the teacher typed."""
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return _rich_text(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if fraction := _FRACTION_FORMAT.search(cell.number_format):
        return _as_fraction(value, fraction)
    return f"{value * 100:.10g}%" if "%" in cell.number_format else f"{value:.15g}"


def _rich_text(runs: list[Any]) -> str:
    """A cell in which only some letters are raised, lowered or underlined."""
    html = ""
    for run in runs:
        font, text = getattr(run, "font", None), escape(str(run))
        wanted = {"u": font.u, "sub": font.vertAlign == "subscript"} if font else {}
        wanted["sup"] = font and font.vertAlign == "superscript"
        for tag in filter(wanted.get, wanted):
            text = f"<{tag}>{text}</{tag}>"
        html += text
    plain = "".join(map(str, runs))
    html = html.strip().replace("\n", "<br>")
    return formatted(plain, html, "html", html, has_figure=True) if "</" in html else plain


def _as_fraction(value: float, number_format: re.Match[str]) -> str:
    has_whole, denominator = number_format.groups()
    whole, part = divmod(abs(value), 1) if has_whole else (0, abs(value))
    if denominator.isdigit():
        top, bottom = round(part * int(denominator)), int(denominator)
    else:
        top, bottom = Fraction(part).limit_denominator(10 ** len(denominator)).as_integer_ratio()
    parts = [f"{whole:.0f}" if whole else "", f"{top}/{bottom}" if top else ""]
    return "-" * (value < 0) + (" ".join(filter(None, parts)) or "0")
