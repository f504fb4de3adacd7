"""An LMS's own export: whose each row is, and the same file with one column filled in."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from practicum.classroom.gradebook_columns import choose_column, stated_maximum
from practicum.classroom.pages.report import figure
from practicum.support.errors import PracticumError
from practicum.support.files import decode_text, read_bytes
from practicum.support.tables import MAX_TABLE_BYTES, Row, parse_table, replace_cells

_LOGINS = ("id", "sis user id", "sis login id", "username", "student id", "id number")
_LOGINS_AND_MAIL = (*_LOGINS, "email address", "email")
_NAMES = ("first name", "firstname", "last name", "lastname", "surname")
_WHOLE_NAMES = ("student", "full name", "name")
_PARTICIPANT = re.compile(r"[^\W\d][^\d@]{3,}(\d+)")
_DECIMAL = re.compile(r"\d+([.,])\d{1,2}")
_HEADER_WITHIN = 30
_EXPORT_AGAIN = "Export the gradebook from Canvas, Blackboard or Moodle as CSV, and name that file."


class Person(NamedTuple):
    row: int
    #: What this LMS's bulk download calls the person.
    id: str
    name: str
    #: Other things by which a file may be named for them.
    logins: list[str]
    late: bool
    excused: bool


class Gradebook:
    def __init__(
        self,
        path: Path,
        lab_names: list[str],
        column: str | None = None,
        out_of: float | None = None,
    ) -> None:
        self._data = read_bytes(path, MAX_TABLE_BYTES)
        if self._data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise PracticumError(f"{path} is a workbook, not a text export.", _EXPORT_AGAIN)
        self._text = decode_text(self._data, str(path))
        table = parse_table(self._text, str(path))
        self._separator = table.separator
        rows = [row for row in table.rows if not row.is_empty]
        kinds = (_lms(row, rows[at + 1 : at + 4]) for at, row in enumerate(rows[:_HEADER_WITHIN]))
        at, self.lms = next(((at, kind) for at, kind in enumerate(kinds) if kind), (0, ""))
        if not self.lms:
            raise PracticumError(f"{path} has no column that identifies students.", _EXPORT_AGAIN)
        header, self._rows = rows[at], rows[at + 1 :]
        self._titles = _titles(header)
        self._column = choose_column(path, self.lms, header, lab_names, column)
        self.heading = header.cell(self._column)
        #: None if the export does not say.
        self.maximum = out_of or stated_maximum(path, self.lms, header, self._rows, self._column)
        self.people = [person for row in self._rows if (person := self._person(row))]

    def filled(self, scores: Mapping[int, float], possible: float) -> bytes:
        """Every other byte is as it came. `scores` are by row, and out of `possible`."""
        scale = self.maximum / possible if self.maximum and possible else 1
        mark = self._decimal_mark()
        cells = {
            (row, self._column): figure(score * scale).replace(".", mark)
            for row, score in scores.items()
        }
        text = replace_cells(self._text, self._separator, cells)
        for encoding in ("utf-8", "utf-16-le", "utf-16-be", "cp1252"):
            body = self._text.encode(encoding, "replace")
            if self._data.endswith(body):
                return self._data[: -len(body)] + text.encode(encoding)
        return text.encode()

    def _decimal_mark(self) -> str:
        others = (cell.strip() for row in self._rows for cell in row.cells)
        for cells in ((row.cell(self._column) for row in self._rows), others):
            if found := next(filter(None, map(_DECIMAL.fullmatch, cells)), None):
                return found[1]
        return "," if self._separator == ";" else "."

    def _person(self, row: Row) -> Person | None:
        def cells(titles: tuple[str, ...]) -> list[str]:
            return [cell for title in titles if (cell := row.cell(self._titles.get(title)))]

        name = " ".join(cells(_NAMES) or cells(_WHOLE_NAMES)[:1])
        logins, key = cells(_LOGINS_AND_MAIL), ""
        if self.lms == "canvas":
            key = row.cell(self._titles["id"]).removesuffix(".0")
        elif self.lms == "blackboard":
            key = row.cell(self._titles.get("username", 2))
        elif self.lms == "moodle":
            found = _PARTICIPANT.fullmatch(row.cell(self._titles.get("identifier", 0)))
            key = found[1] if found else ""
            name = name or (row.cell(1) if "identifier" not in self._titles else "")
        if not (key or (self.lms == "other" and (logins or name))):
            return None
        logins += [cell.strip() for cell in row.cells if re.fullmatch(r"\s*\S+@\S+\s*", cell)]
        late = self.lms == "moodle" and bool(re.search(r"\blate\b", " ".join(cells(("status",)))))
        return Person(row.number, key, name, logins, late, row.cell(self._column).upper() == "EX")


def _titles(header: Row) -> dict[str, int]:
    titles: dict[str, int] = {}
    for column, cell in enumerate(header.cells):
        titles.setdefault(" ".join(cell.casefold().replace("_", " ").split()), column)
    return titles


def _lms(row: Row, following: list[Row]) -> str:
    """Whose header this row is, if it is one."""
    titles = _titles(row).keys()
    if len(titles - {""}) < 2:
        return ""
    if "id" in titles and titles & {"student", "lastname"}:
        return "canvas"
    if any(re.search(r"\|\s*\d+$", title) for title in titles):
        return "blackboard"
    # Moodle's headers are in the teacher's language, but its first column is easy to know.
    words = {re.sub(r"\d+$", "", later.cell(0)) for later in following}
    numbered = len(words) == 1 and all(_PARTICIPANT.fullmatch(r.cell(0)) for r in following)
    if "identifier" in titles or (numbered and len(row.cells) > 5 and row.cell(0).isalpha()):
        return "moodle"
    return "other" if titles & {*_LOGINS_AND_MAIL} else ""
