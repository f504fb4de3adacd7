"""An LMS's own export: whose each row is, and what the lab's column holds."""

import re
from pathlib import Path

from practicum.classroom.class_tables import (
    HEADER_WITHIN,
    LOGINS,
    TableHeader,
    read_csv,
    without_exponent,
    without_summaries,
)
from practicum.classroom.gradebook.columns import choose_column, stated_maximum
from practicum.classroom.results import ClassList, Person
from practicum.support.errors import PracticumError
from practicum.support.tables import Row

_PARTICIPANT = re.compile(r"([^\W\d][^\d@]{3,})(\d+)")
_EXPORT_AGAIN = "Export the gradebook from your LMS as CSV, and name that file."
#: Moodle's, in the languages for which the grade's column is known.
_GROUP = ("group", "gruppe", "groupe", "grupo", "gruppo", "groep")
#: What a cell shows while it has no mark.
_UNMARKED = re.compile(r"(?i)-?|needs (grading|marking)(\W.*)?|in progress(\W.*)?|n/a")
_LATE = re.compile(r"((?:\d+ (?:year|day|hour|min|sec)s? ?)*)\blate\b")
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "min": 60, "sec": 1}


class Export:
    def __init__(self, path: Path, lab_names: list[str], column: str | None = None) -> None:
        self.path = path
        self.data, table = read_csv(path, _EXPORT_AGAIN)
        self.separator, self.saved_at = table.separator, path.stat().st_mtime
        rows = [row for row in table.rows if not row.is_empty]
        kinds = (_lms(row, rows[at + 1 : at + 4]) for at, row in enumerate(rows[:HEADER_WITHIN]))
        at, self.lms = next(((at, kind) for at, kind in enumerate(kinds) if kind), (0, ""))
        if not self.lms:
            raise PracticumError(f"{path} has no column that identifies students.", _EXPORT_AGAIN)
        self.header, self.rows = TableHeader(rows[at]), rows[at + 1 :]
        self.column = choose_column(path, self.lms, self.header.row, lab_names, column)
        self.heading = self.header.row.cell(self.column)
        people = [person for row in self.rows if (person := self._person(row))]
        self.class_list = ClassList(lms=self.lms, people=without_summaries(people))

    def maximum(self) -> float | None:
        """None if the export does not say."""
        return stated_maximum(self.path, self.lms, self.header.row, self.rows, self.column)

    def _person(self, row: Row) -> Person | None:
        header = self.header
        name, logins = header.name(row), header.logins(row)
        group, seconds_late = "", None
        if self.lms == "canvas":
            key = header.first(row, "id").removesuffix(".0")
        elif self.lms == "blackboard":
            key = row.cell(header.columns.get("username", 2))
        elif self.lms == "moodle":
            identifier = row.cell(header.columns.get("identifier", 0))
            found = _PARTICIPANT.fullmatch(identifier)
            key, group = found[2] if found else "", header.first(row, *_GROUP)
            if not name and "identifier" not in header.columns and _has_names(header):
                name = row.cell(1)
            # Under blind marking, files are named "Participant", in the teacher's language.
            logins = (*(login for login in logins if login != identifier), identifier)
            seconds_late = self._seconds_late(row)
        else:
            key = next(iter(logins), name)
        cell = without_exponent(row.cell(self.column))
        entered = "" if _UNMARKED.fullmatch(cell) else cell
        facts = {"id": key, "name": name, "group": group, "entered": entered}
        person = Person(row=row.number, logins=logins, seconds_late=seconds_late, **facts)
        return person if key else None

    def _seconds_late(self, row: Row) -> float | None:
        """From a row of Moodle's worksheet. Zero is late by an unknown time."""
        if "identifier" in self.header.columns:
            return _english_lateness(self.header.first(row, "status"))
        groups = self.header.find(*_GROUP)
        cells = (row.cell(at) for at in range(1, self.column) if at not in groups)
        # In any language, a status gives a length of time only for late work. A date has a year.
        remarks = (remark for cell in cells for remark in cell.split(" - ")[1:])
        is_late = any(re.search(r"\d", r) and not re.search(r"\d{4}", r) for r in remarks)
        return 0 if is_late else None


def _has_names(header: TableHeader) -> bool:
    """A blind worksheet has its status, or its group, where the names would be."""
    return not re.match(r"(?i)stat|estado|gro?up|groep", header.row.cell(1))


def _english_lateness(status: str) -> float | None:
    """From "Submitted for grading - 1 day 3 hours late", or the like."""
    if not (found := _LATE.search(status)):
        return None
    parts = re.findall(r"(\d+) (year|day|hour|min|sec)", found[1])
    # Moodle rounds down, so "1 day" is into the second.
    return sum(int(count) * _SECONDS[unit] for count, unit in parts) + 0.5 * bool(parts)


def _lms(row: Row, following: list[Row]) -> str:
    """Whose header this row is, if it is one."""
    titles = TableHeader(row).columns.keys()
    if len(titles - {""}) < 2:
        return ""
    if "id" in titles and titles & {"student", "lastname"}:
        return "canvas"
    if titles & {"end-of-line indicator", "end of line indicator"} and titles & {*LOGINS}:
        return "brightspace"
    if any(re.search(r"\|\s*\d+$", title) for title in titles):
        return "blackboard"
    # Moodle's headers are in the teacher's language, but its first column is easy to know.
    words = {re.sub(r"\d+$", "", later.cell(0)) for later in following}
    numbered = len(words) == 1 and all(_PARTICIPANT.fullmatch(r.cell(0)) for r in following)
    if "identifier" in titles or (numbered and len(row.cells) > 5 and row.cell(0).isalpha()):
        return "moodle"
    return "other" if titles & {*LOGINS} else ""
