"""Rows from a CSV file or an Excel workbook."""

import re
import warnings
import zipfile
from datetime import datetime, time
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from practicum.support.archives import Archive, open_zip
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
    ".doc": "txt",
    ".docx": "txt",
    ".pdf": "txt",
}


class Sheet(NamedTuple):
    name: str
    """What messages call it: the file, and the tab if there are several."""
    rows: list[Row]
    """Without the empty ones."""
    is_delimited: bool = False

    def has_slipped(self, row: Row, header: Row) -> bool:
        """Whether an unquoted separator has pushed the row's cells past the header's."""
        return self.is_delimited and any(map(str.strip, row.cells[len(header.cells) :]))


def read_sheets(path: Path) -> list[Sheet]:
    refuse_unread_kinds(path)
    if path.suffix.lower() not in WORKBOOKS:
        rows = [row for row in read_table(path).rows if not row.is_empty]
        return [Sheet(str(path), rows, is_delimited=True)]
    with open_zip(path, max_bytes=MAX_WORKBOOK_BYTES) as archive:
        tabs = _read_workbook(path, archive)
    return [Sheet(f"{path} [{t.name}]" if len(tabs) > 1 else str(path), t.rows) for t in tabs]


def refuse_unread_kinds(path: Path) -> None:
    if better := _UNREAD.get(path.suffix.lower()):
        raise PracticumError(
            f"{path}: {path.suffix} files cannot be read.", f"Save it as .{better} or .csv."
        )


def _read_workbook(path: Path, archive: Archive) -> list[Sheet]:
    with needs_extra("quiz"):
        import defusedxml  # noqa: F401  (openpyxl refuses XML entities only when this is there)
        from openpyxl.reader.excel import ExcelReader

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and validation rules
            reader = ExcelReader(str(path), read_only=True, data_only=True, keep_links=False)
            unbounded: zipfile.ZipFile = reader.archive
            unbounded.close()
            reader.archive = archive
            reader.read()
            tabs = [Sheet(tab.title, _rows(tab, path)) for tab in reader.wb.worksheets]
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
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if fraction := _FRACTION_FORMAT.search(cell.number_format):
        return _as_fraction(value, fraction)
    return f"{value * 100:.10g}%" if "%" in cell.number_format else f"{value:.15g}"


def _as_fraction(value: float, number_format: re.Match[str]) -> str:
    has_whole, denominator = number_format.groups()
    whole, part = divmod(abs(value), 1) if has_whole else (0, abs(value))
    if denominator.isdigit():
        top, bottom = round(part * int(denominator)), int(denominator)
    else:
        top, bottom = Fraction(part).limit_denominator(10 ** len(denominator)).as_integer_ratio()
    parts = [f"{whole:.0f}" if whole else "", f"{top}/{bottom}" if top else ""]
    return "-" * (value < 0) + (" ".join(filter(None, parts)) or "0")
