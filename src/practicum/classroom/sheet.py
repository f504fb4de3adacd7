"""marks.csv: what the instructor enters by hand. A run adds to it, and removes no entry."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct, field

from practicum.classroom.class_tables import (
    HEADER_WITHIN,
    TableHeader,
    is_summary,
    plain_title,
    read_csv,
    without_exponent,
)
from practicum.classroom.names import folded, name_key
from practicum.classroom.results import StudentResult, figure
from practicum.scenario.common import Criterion
from practicum.support.errors import InvalidFile, PracticumError, Problem, did_you_mean
from practicum.support.files import write_atomic
from practicum.support.tables import Row, Verbatim, escaped, format_csv

SHEET = "marks.csv"
_ID, _NAME, _GROUP, _COMMENT = "id", "name", "group", "comment"
_OVERRIDE, _DAYS_LATE, _EXTENSION = "override", "days late", "extension days"
_SAVE_AS_CSV = f"Save it as {SHEET}, in the format 'CSV UTF-8'."
_NUMBER = re.compile(r"(\d{1,6}(?:[.,]\d{1,9})?|[.,]\d{1,9}) ?(%|/ ?\d{1,6}(?:[.,]\d+)?| days?)?")
_LIMIT = re.compile(r"\s*\(out of ([^()]*)\)$")
_MOST_DAYS = 366


class HandMarks(Struct, kw_only=True):
    """One row of the sheet."""

    row: int = 0
    id: str = ""
    name: str = ""
    group: str = ""
    rubric: dict[str, float] = field(default_factory=dict)
    #: The final mark, as a share of the full one.
    override: float | None = None
    days_late: float | None = None
    extension: float | None = None
    comment: str = ""


class MarksSheet:
    """Reading it raises InvalidFile with every cell that cannot be used."""

    def __init__(self, folder: Path, rubric: Sequence[Criterion], out_of: float) -> None:
        self.path, self._rubric, self._out_of = folder / SHEET, rubric, out_of
        self._data, self._separator, self._rows = b"", ",", []
        _refuse_newer_workbook(self.path)
        if self.path.exists():
            self._data, table = read_csv(self.path, _SAVE_AS_CSV)
            self._separator, self._rows = table.separator, table.rows
        if all(row.is_empty for row in self._rows):
            self._rows = [Row(1, [_ID, _NAME])]
        self._header = self._find_header()
        self._columns = self._find_columns()
        self._problems: list[Problem] = []
        body = self._rows[self._header.number :]
        who = self._columns[_ID], self._columns.get(_NAME)
        body = [row for row in body if not (row.is_empty or is_summary(*map(row.cell, who)))]
        self._read = [self._read_row(row) for row in body]
        self._raise_problems()
        #: The row of each student who has one, and the rows with entries that are nobody's.
        self._placed: dict[str, HandMarks] = {}
        self.strays: list[HandMarks] = []

    def entries_for(self, students: Sequence[StudentResult]) -> dict[str, HandMarks]:
        """By the student's id. Raises InvalidFile if a row could be another student's."""
        finder = StudentFinder(students)
        for marks in sorted(self._read, key=lambda marks: not self._is_filled(marks)):
            student, named = finder.find(marks.id, marks.name), finder.others_named(marks.name)
            if not self._is_filled(marks):
                if student:
                    self._placed.setdefault(student.id, marks)
            elif student is None:
                self.strays.append(marks)
            elif named and student not in named:
                message = f"The id {marks.id} is {student.label}, but the name is {marks.name}."
                self._problem(marks.row, message, "Correct the one that is wrong.")
            elif (first := self._placed.setdefault(student.id, marks)) is not marks:
                message = f"{student.label} also has entries in row {first.row}."
                self._problem(marks.row, message, "Keep them in one row.")
        self._raise_problems()
        return self._placed

    def unused_columns(self) -> list[str]:
        """Those with points that count for nothing, as when the rubric has been changed."""
        titles = enumerate(self._header.cells)
        unknown = [(at, title) for at, title in titles if at not in self._columns.values()]
        body = self._rows[self._header.number :]
        ours = [*self._headings()]
        return [
            title
            for at, title in unknown
            if _LIMIT.search(title.strip()) or did_you_mean(title, ours)
            if any(row.cell(at) for row in body)
        ]

    def add_missing(self, students: Sequence[StudentResult]) -> None:
        """Call it after `entries_for`. The file is left alone if nothing is missing."""
        rows = {row.number: list(row.cells) for row in self._rows}
        header, columns = rows[self._header.number], dict(self._columns)
        width = max(map(len, rows.values()))
        for key, heading in self._headings().items():
            if key not in columns:
                columns[key], width = width, width + 1
                _put(header, columns[key], heading)
            elif key != _OVERRIDE and _LIMIT.search(heading):
                _put(header, columns[key], heading)
        if not any(marks.override is not None for marks in self._read):
            _put(header, columns[_OVERRIDE], self._headings()[_OVERRIDE])
        placed = {marks.row for marks in self._placed.values()}
        for marks in self._read:
            if marks.row not in placed and not self._is_filled(marks):
                del rows[marks.row]
        for number, student in enumerate(students, len(self._rows) + 1):
            own = self._placed.get(student.id)
            if own is None or not self._is_filled(own):
                row = rows.setdefault(own.row if own else number, [""] * width)
                _put(row, columns[_ID], escaped(student.id))
                _put(row, columns[_NAME], escaped(student.name))
        if rows != {row.number: row.cells for row in self._rows} or not self._data:
            self._write([cells + [""] * (width - len(cells)) for cells in rows.values()])

    def _write(self, rows: list[list[str]]) -> None:
        text = format_csv(([*map(Verbatim, cells)] for cells in rows), self._separator)
        if (self.path.read_bytes() if self.path.exists() else b"") != self._data:
            raise PracticumError(f"{self.path} was saved just now.", "Run this command again.")
        try:
            write_atomic(self.path, codecs.BOM_UTF8 + text.encode())
        except PermissionError as error:
            fix = "Save and close it in your spreadsheet, and run this command again."
            raise PracticumError(f"New rows cannot be added to {self.path}.", fix) from error

    def _headings(self) -> dict[str, str]:
        """By the column's title without its points."""
        rubric = {
            _title_of(item): f"rubric: {item.id} (out of {figure(item.points)})"
            for item in self._rubric
        }
        override = {_OVERRIDE: f"{_OVERRIDE} (out of {figure(self._out_of)})"}
        before, after = (_ID, _NAME, _GROUP), (_DAYS_LATE, _EXTENSION, _COMMENT)
        return {key: key for key in before} | rubric | override | {key: key for key in after}

    def _find_header(self) -> Row:
        rows = (row for row in self._rows[:HEADER_WITHIN] if _ID in TableHeader(row).columns)
        if (header := next(rows, None)) is None:
            fix = "Put back the row that starts with `id,name`."
            raise PracticumError(f"{self.path} has no column headed `id`.", fix)
        return header

    def _find_columns(self) -> dict[str, int]:
        columns: dict[str, int] = {}
        for at, cell in enumerate(self._header.cells):
            title = _LIMIT.sub("", plain_title(cell))
            if title in self._headings() and columns.setdefault(title, at) != at:
                raise PracticumError(f"{self.path} has two columns for '{title}'.", "Keep one.")
        return columns

    def _is_filled(self, marks: HandMarks) -> bool:
        who = self._columns[_ID], self._columns.get(_NAME)
        cells = enumerate(self._rows[marks.row - 1].cells)
        return any(cell.strip() for at, cell in cells if at not in who)

    def _read_row(self, row: Row) -> HandMarks:
        def text(title: str) -> str:
            return row.cell(self._columns.get(title))

        # Overrides were typed on the scale in their heading. The gradebook's may have changed.
        stated = _LIMIT.search(plain_title(self._header.cell(self._columns.get(_OVERRIDE))))
        scale = (stated and _number(stated[1], 1)) or self._out_of
        override = self._number(row, _OVERRIDE, scale)
        points = {c.id: self._number(row, _title_of(c), c.points) for c in self._rubric}
        return HandMarks(
            row=row.number,
            id=text(_ID).removeprefix("'"),
            name=text(_NAME).removeprefix("'"),
            group=text(_GROUP),
            rubric={name: value for name, value in points.items() if value is not None},
            override=override and override / scale,
            days_late=self._number(row, _DAYS_LATE, None),
            extension=self._number(row, _EXTENSION, None),
            comment=text(_COMMENT),
        )

    def _number(self, row: Row, title: str, points: float | None) -> float | None:
        """`points` is the most that the cell may hold, or None for a number of days."""
        if not (text := row.cell(self._columns.get(title))):
            return None
        value, most = _number(text, points), _MOST_DAYS if points is None else points
        if value is None or value > most + 0.005:
            wanted = f"a number {'of days ' * (points is None)}from 0 to {figure(most)}"
            self._problem(
                row.number, f"'{text[:40]}' under '{title}' is not {wanted}.", "Change it."
            )
        return value

    def _problem(self, row: int, message: str, fix: str) -> None:
        self._problems.append(Problem(str(self.path), row, message, fix))

    def _raise_problems(self) -> None:
        if self._problems:
            raise InvalidFile(self._problems)


class StudentFinder:
    """Finds a student from an id that was typed, or that a spreadsheet has rewritten."""

    def __init__(self, students: Sequence[StudentResult]) -> None:
        self._known: dict[object, list[StudentResult]] = defaultdict(list)
        for student in students:
            for key in set(_keys(student)):
                self._known[key].append(student)

    def find(self, typed: str, name: str = "") -> StudentResult | None:
        text = folded(typed)
        keys: list[object] = [("exact", typed), ("id", text), ("alias", text)]
        keys.append(("number", text.removesuffix(".0").lstrip("0")))
        if not text or re.fullmatch(r"\d([.,]\d+)?e\+\d+", text):  # a long number, cut short
            keys = [name_key(name)]
        found = next(filter(None, map(self._known.get, keys)), [])
        return found[0] if len(found) == 1 else None

    def all_of(self, typed: Sequence[str]) -> list[StudentResult]:
        """Each may be an id, a login, a name or a group. A student's whole group comes too."""
        chosen: dict[str, StudentResult] = {}
        for text in typed:
            student = self.find(text) or self.find("", text)
            group = student.group if student else text
            members = self._known.get(("group", name_key(group)), [student] if student else [])
            if not members:
                fix = f"Name a student by their id in the download or in {SHEET}."
                raise PracticumError(
                    f"--only {text} does not name exactly one student or group.", fix
                )
            chosen |= {member.id: member for member in members}
        return list(chosen.values())

    def others_named(self, name: str) -> list[StudentResult]:
        """Those who have this name, or whose group has it."""
        return self._known.get(name_key(name), []) + self._known.get(("group", name_key(name)), [])


def _keys(student: StudentResult) -> Iterator[object]:
    person, submission = student.person, student.submission
    yield from (("exact", student.id), ("id", folded(student.id)))
    aliases = [*(person.logins if person else ()), *([person.id] if person else ())]
    if submission and not (student.group and submission.layout == "moodle"):
        aliases.append(submission.id)
    yield from (("alias", folded(alias)) for alias in aliases)
    if student.id.isdigit():
        yield "number", student.id.lstrip("0")
    if student.name:
        yield name_key(student.name)
    if student.group:
        yield "group", name_key(student.group)


def _title_of(criterion: Criterion) -> str:
    return plain_title(f"rubric: {criterion.id}")


def _number(text: str, points: float | None) -> float | None:
    """`7.5`, `7,5`, `75%` or `7.5/10`; for days, `2` or `2 days`."""
    if not (found := _NUMBER.fullmatch(without_exponent(plain_title(text)))):
        return None
    if (points or 0) >= 1000 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", found[1]):
        return None  # a thousand in one country, and one in the next
    value, unit = float(found[1].replace(",", ".")), found[2] or ""
    if not unit or (points is None and "day" in unit):
        return value
    if points is None or "day" in unit:
        return None
    whole = 100 if unit == "%" else float(unit[1:].replace(",", "."))
    return value / whole * points if whole else None


def _put(cells: list[str], column: int, text: str) -> None:
    cells += [""] * (column + 1 - len(cells))
    cells[column] = text


def _refuse_newer_workbook(sheet: Path) -> None:
    for workbook in (sheet.with_suffix(end) for end in (".xlsx", ".xls", ".ods", ".numbers")):
        if (
            workbook.exists()
            and sheet.exists()
            and workbook.stat().st_mtime > sheet.stat().st_mtime
        ):
            raise PracticumError(
                f"{workbook} is newer than {SHEET}, and is not read.", _SAVE_AS_CSV
            )
