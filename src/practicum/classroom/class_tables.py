"""What gradebooks, rosters and the marks sheet share: a header, and columns about a person."""

import re
import unicodedata
from decimal import Decimal
from pathlib import Path

from practicum.classroom.results import Person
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
_SUMMARY = re.compile(
    r"((class|course|section|group|overall|grand) )?(totals?|averages?|avg|median|st(an)?d(ard)?"
    r"\.? ?dev(iation)?|(points? )?possible( points)?)( (score|mark|grade|points)s?)?"
    r"|(class|overall) mean|mean (score|mark|grade)"
)
#: These could be somebody's name or username.
_MAYBE_SUMMARY = {"mean", "sum", "count", "min", "max", "minimum", "maximum", "highest", "lowest"}
_EXPONENT = re.compile(r"\d([.,]\d{1,15})?[eE][+-]?0?\d")


def read_csv(path: Path, fix: str) -> tuple[bytes, Table]:
    """`fix` says what to do if the file is a workbook."""
    data = read_bytes(path, MAX_TABLE_BYTES)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise PracticumError(f"{path} is a workbook, not a text file.", fix)
    return data, parse_table(decode_text(data, str(path)), str(path))


def plain_title(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().replace("_", " ").split())


def without_exponent(cell: str) -> str:
    """A spreadsheet may save 7.5 as `7.5E+00`."""
    return f"{Decimal(cell.replace(',', '.')):f}" if _EXPONENT.fullmatch(cell) else cell


def is_summary(*labels: str) -> bool:
    """Whether the cells that say whose a row is hold only a word such as "Average"."""
    words = {plain_title(label).rstrip(":") for label in labels if re.search(r"[^\W\d]", label)}
    return bool(words) and all(map(_SUMMARY.fullmatch, words))


def without_summaries(people: list[Person]) -> list[Person]:
    """A lone "Max" is a summary only where every student has both a name and an id."""

    def labels(person: Person) -> set[str]:
        return {plain_title(text) for text in (person.id, person.name, *person.logins) if text}

    people = [person for person in people if not is_summary(*labels(person))]
    sure = [p for p in people if len(labels(p)) > 1 or labels(p).isdisjoint(_MAYBE_SUMMARY)]
    return sure if sure and all(len(labels(person)) > 1 for person in sure) else people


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
