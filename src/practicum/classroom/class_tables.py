"""What gradebooks, rosters and the marks sheet share: a header, and columns about a person."""

import re
import unicodedata
from pathlib import Path

from practicum.support.errors import PracticumError
from practicum.support.files import decode_text, read_bytes
from practicum.support.tables import MAX_TABLE_BYTES, Row, Table, parse_table

HEADER_WITHIN = 30
LOGINS: tuple[str, ...] = (
    "id",
    "sis user id",
    "sis login id",
    "username",
    "student id",
    "id number",
)
LOGINS += ("orgdefinedid", "org defined id", "login id", "email address", "email", "e-mail")
NAME_PARTS = ("first name", "firstname", "last name", "lastname", "surname")
WHOLE_NAMES = ("student", "full name", "name")
GROUPS = ("group", "group name", "team")


def read_csv(path: Path, fix: str) -> tuple[bytes, Table]:
    """`fix` says what to do if the file is a workbook."""
    data = read_bytes(path, MAX_TABLE_BYTES)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise PracticumError(f"{path} is a workbook, not a text file.", fix)
    return data, parse_table(decode_text(data, str(path)), str(path))


def plain_title(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().replace("_", " ").split())


class TableHeader:
    """Finds cells by their column's title, whatever its letter case."""

    def __init__(self, row: Row) -> None:
        self.row = row
        self.columns: dict[str, int] = {}
        for column, cell in enumerate(row.cells):
            self.columns.setdefault(plain_title(cell), column)

    def find(self, *titles: str) -> list[int]:
        return [self.columns[title] for title in titles if title in self.columns]

    def cells(self, row: Row, *titles: str) -> list[str]:
        """Those that are not empty."""
        return [cell for column in self.find(*titles) if (cell := row.cell(column))]

    def first(self, row: Row, *titles: str) -> str:
        return next(iter(self.cells(row, *titles)), "")

    def name(self, row: Row) -> str:
        return " ".join(self.cells(row, *NAME_PARTS)) or self.first(row, *WHOLE_NAMES)

    def logins(self, row: Row, *more_titles: str) -> tuple[str, ...]:
        # Brightspace puts "#" before each, so that spreadsheets leave them alone.
        named = (cell.removeprefix("#") for cell in self.cells(row, *LOGINS, *more_titles))
        addresses = (cell.strip() for cell in row.cells if re.fullmatch(r"\s*\S+@\S+\s*", cell))
        found = (*named, *(address.removeprefix("#") for address in addresses))
        return tuple(dict.fromkeys(filter(None, found)))
