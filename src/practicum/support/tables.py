"""Delimited text as people save it, and CSV in which their text stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from practicum.support.errors import InvalidFile, Problem
from practicum.support.files import MIB, read_text, write_atomic

MAX_TABLE_BYTES = 50 * MIB
# Ties go to the earlier one: commas turn up inside cells far more often than the others.
_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?%?")

Cell = str | int | float | None


class Row(NamedTuple):
    number: int
    """Counted from 1, as a spreadsheet shows it."""
    cells: list[str]
    """Exactly as saved: not stripped, and not padded to the header's width."""

    @property
    def is_empty(self) -> bool:
        return not any(map(str.strip, self.cells))

    def cell(self, column: int | None) -> str:
        """One cell, stripped. It is empty when the column is None or the row stops short of it."""
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


class Table(NamedTuple):
    rows: list[Row]
    """Every row, with empty ones and any title above the header."""
    separator: str


class Verbatim(str):
    """A cell to write unescaped, such as one that goes back to the system it came from."""

    __slots__ = ()


def read_table(path: Path, limit: int = MAX_TABLE_BYTES) -> Table:
    return parse_table(read_text(path, limit), str(path))


def parse_table(text: str, name: str) -> Table:
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    rows: list[Row] = []
    try:
        for cells in csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True):
            rows.append(Row(len(rows) + 1, cells))
    except csv.Error as error:
        message = f"This row has a stray quotation mark or an overlong cell ({error})."
        fix = 'Close the quotation, and write a mark inside a quoted cell twice ("").'
        raise InvalidFile([Problem(name, len(rows) + 1, message, fix)]) from error
    return Table(rows, separator)


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How much like a table the text looks. `csv.Sniffer` is misled by titles and short rows."""
    # A quoted cell of several lines that begins after another separator shows that this is wrong.
    quoted = rf'(?<![^{separator}\r\n])"(?:[^"]++|"")*+"|"[^"\r\n]*+"|(?<![{_SEPARATORS}])"'
    sound = re.match(rf'(?:[^"]++|{quoted})*+', text[:100_000])
    sample = io.StringIO(sound[0] if sound else "", newline="")
    rows = csv.reader(sample, delimiter=separator, strict=True)
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # under the wrong separator, the first quoted cell ends the count
        widths.update(len(cells) for cells in islice(rows, 200) if len(cells) > 1)
    if not widths:
        return 0, separator == ","
    width, rows_of_that_width = widths.most_common(1)[0]
    return widths.total() + rows_of_that_width, width


def format_csv(rows: Iterable[Iterable[Cell]], separator: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    target = io.StringIO()
    csv.writer(target, delimiter=separator).writerows(map(_inert, row) for row in rows)
    return target.getvalue()


def write_csv(
    path: Path, rows: Iterable[Iterable[Cell]], separator: str = ",", *, bom: bool = True
) -> None:
    """Write UTF-8, atomically. Without the byte-order mark, Excel garbles accented letters."""
    write_atomic(path, "\ufeff" * bom + format_csv(rows, separator))


def escaped(text: str) -> str:
    """With an apostrophe before it, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _inert(cell: Cell) -> Cell:
    return escaped(cell) if isinstance(cell, str) and not isinstance(cell, Verbatim) else cell
