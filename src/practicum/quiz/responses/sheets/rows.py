"""Which rows of a sheet are students, who they are, and which of their attempts counts."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from statistics import fmean
from typing import Literal, NamedTuple

from practicum.quiz.formats.languages import in_english
from practicum.quiz.formats.sheets import Sheet
from practicum.quiz.formats.typed import plain_name
from practicum.quiz.questions.numbers import parse_number
from practicum.quiz.responses.sheets.layout import KEY_LABEL, Layout
from practicum.support.errors import InvalidFile, Problem
from practicum.support.tables import Row

Attempt = Literal["first", "last", "best", "all"]

_VERSION_WORD = r"(?:version|form|variant|booklet|paper)"
_VERSION_NAME = re.compile(rf"(?:(?:key|test|exam|quiz) )?{_VERSION_WORD} ?(\w{{1,3}})", re.I)
_KEY_OF_VERSION = re.compile(
    rf"(?:answer )?key[ (:-]+(?:{_VERSION_WORD} ?)?(\w)\)?|{_VERSION_WORD} ?(\w{{1,3}}) key"
)
_WORTH_ROW = re.compile(
    r"points( possible)?|possible points|max(imum)? (points|marks?|score)|out of|weight"
)
_SURELY_SUMMARY = re.compile(
    r"(\w+ )?(averages?|avg|median|st(an)?d(ard)?\.? ?dev(iation)?)( \w+)?( ?\(.*\))?"
    r"|(overall|class|group|item) (mean|totals?)|mean \w+"
    r"|(percent(age)?|%|number|no\.?|#|total|n) ?(correct|right|wrong)|difficulty|p.value"
)
_MAYBE_SUMMARY = re.compile(r"mean|totals?|sum|count|min(imum)?|max(imum)?|sd|mode")
_MOODLE_TOTAL = re.compile(r"[^\d/]{1,20}/\d+[.,]\d+")
_SCHOOL_FORM = re.compile(r"([7-9]|1[0-3]) ?[A-Za-z]{1,3}")
_ABSENT = {"", "-", "abs", "absent", "excused", "sick", "did not sit", "not submitted"}
_UNFINISHED = {"in progress", "never submitted", "overdue", "not started"}
_ABOUT = {
    "email": r"e ?mail( address)?|user ?name",
    "id": r"(student |sis |user |zip ?grade |external )?id( number)?|sisid|student (no|number)",
    "name": r"((student|pupil|first|last|full|given|family|your|what is your) ?)?name|surname"
    r"|student|pupil",
    "class": r"(quiz )?class|section( names)?|period|group",
    "version": rf"((key|test|exam|quiz) ?)?{_VERSION_WORD}( (code|id|no|number|letter))?",
    "attempt": r"attempt( number| no| #)?",
    "time": r"submitted|timestamp|started( on)?|start time|completed|completion time",
    "state": r"state|status",
    "total": r"(total |overall |earned )?(score|points|marks?)|total|grade \d.*|num correct"
    r"|earned ?pts",
}
_TIMES = ("%Y-%m-%d %H:%M:%S", "%Y/%m/%d %I:%M:%S %p", "%d %B %Y %I:%M %p", "%B %d %Y %I:%M %p",
          "%d %B %Y %H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d")  # fmt: skip


class Respondent(NamedTuple):
    row: Row
    sheet: Sheet
    details: dict[str, str]
    """The cells that say who it is, by their headings."""
    person: tuple[str, ...] | None
    """Equal for one student's attempts. None where the sheet cannot tell."""
    when: tuple[str, str]
    """The attempt's number and its time, as the sheet has them."""
    version: str
    total: float | None
    """The sheet's own."""
    other_columns: dict[str, int]
    """By their headings: those that hold no answers, marks or totals."""

    @property
    def place(self) -> str:
        return (
            f"{self.row.number} of {self.sheet.tab}"
            if "[" in self.sheet.name
            else str(self.row.number)
        )


class Rows(NamedTuple):
    students: list[Respondent]
    absent: list[Respondent]
    keys: dict[str, Row]
    """By version. The name is empty for a key that holds for all."""
    worths: Row | None
    not_students: list[int]


def sort_rows(sheet: Sheet, layout: Layout) -> Rows:
    header, used = layout.header, {at for group in layout.groups for at in group.columns}
    answers = [g.points if g.response is None else g.response for g in layout.groups]
    width = len(header.cells) if header else min(used)
    others = [at for at in range(width) if at not in used]
    about = _about(header, others, layout.body)
    labelling = [at for at in others if at < min(used) or at in about["name"]]
    labelling = [
        at for at in labelling if at not in about["total"] + about["version"] + about["time"]
    ]
    kept, keys, worths, left = [], {}, None, []
    top = header.number if header else 0
    above = (row for row in sheet.rows[:30] if row.number < top and all(map(row.cell, answers)))
    for row in (
        *(row for row in above if _role(row, labelling)[0] in ("key", "worth")),
        *layout.body,
    ):
        _refuse_slipped(sheet, row, header)
        role, version = (
            _role(row, labelling) if not header or row.cells != header.cells else ("header", "")
        )
        if role == "key":
            keys[(version or _first(row, about["version"])).upper()] = row
        worths = row if role == "worth" else worths
        kept.append(row) if role == "student" else left.append(row.number)
    naming = about["email"] or labelling
    while len(kept) > 2 and _is_unlabelled_summary(kept[-1], kept[:-1], answers, naming):
        left.append(kept.pop().number)
    students, absent = list[Respondent](), list[Respondent]()
    personal = sorted(about["name"] + about["id"] + about["email"] + about["class"])
    shown = {(header and header.cell(at)) or f"column {at + 1}": at for at in personal}
    present = {kind: columns for kind, columns in about.items() if columns}
    rest = {header.cell(at): at for at in others if at not in about["total"]} if header else {}
    for row in kept:
        is_absent = all(row.cell(at).casefold() in _ABSENT for at in answers)
        is_out = is_absent or in_english(_first(row, about["state"]).casefold()) in _UNFINISHED
        (absent if is_out else students).append(_respondent(row, sheet, shown, present, rest))
    return Rows(students, absent, keys, worths, sorted(left))


def counted_attempts(
    students: Sequence[Respondent], scores: Sequence[float], attempt: Attempt
) -> list[int]:
    """The positions of the rows that count."""
    by_person: dict[object, list[int]] = defaultdict(list)
    kept = []
    for at, student in enumerate(students):
        if student.person and attempt != "all":
            by_person[student.person].append(at)
        else:
            kept.append(at)
    for tries in by_person.values():
        if len(tries) > 1:
            tries.sort(key=lambda at: _order(students[at]))
        best = max(tries, key=scores.__getitem__)
        kept.append(best if attempt == "best" else tries[-1 if attempt == "last" else 0])
    return sorted(kept)


def _about(header: Row | None, others: list[int], body: list[Row]) -> dict[str, list[int]]:
    names = {at: plain_name(header.cell(at)) if header else "" for at in others}
    about = {
        kind: [at for at, name in names.items() if re.fullmatch(pattern, name)]
        for kind, pattern in _ABOUT.items()
    }
    # These two can be told in any language.
    about["email"] = about["email"] or [at for at in others if _holds_own_addresses(body, at)]
    about["total"] = about["total"] or [
        at for at in others if header and _MOODLE_TOTAL.fullmatch(header.cell(at))
    ]
    if not about["name"]:
        taken = {at for columns in about.values() for at in columns}
        before = min(about["id"] + about["email"], default=math.inf)
        about["name"] = [at for at in others if at not in taken and at < before][:2]
    return about


def _holds_own_addresses(body: list[Row], column: int) -> bool:
    """A teacher's or a tutor's address is the same in many rows."""
    rows = body[:200]
    addresses = {cell for row in rows if re.fullmatch(r"[^\s@]+@[^\s@]+", cell := row.cell(column))}
    return len(addresses) > max(1, len(rows) / 4)


def _first(row: Row, columns: list[int]) -> str:
    return row.cell(columns[0]) if columns else ""


def _refuse_slipped(sheet: Sheet, row: Row, header: Row | None) -> None:
    if header and sheet.has_slipped(row, header):
        message = (
            "This row has more cells than the header, so its answers may be in the wrong columns."
        )
        fix = "Remove the extra cell, or quote a name that holds the separator."
        raise InvalidFile([Problem(sheet.name, row.number, message, fix)])


def _role(row: Row, columns: list[int]) -> tuple[str, str]:
    """Key and Mean are surnames too, so they must stand alone, or beside a dummy id."""
    cells = [cell for at in columns if (cell := row.cell(at).rstrip(":")).strip("09-")]
    if not cells:
        return "student", ""
    labels = list(dict.fromkeys(in_english(cell.casefold()) for cell in cells))
    whole = " ".join(labels)
    for label in (whole, *labels):
        is_clear = label == whole or " " in label or label.upper() in cells
        if is_clear and KEY_LABEL.fullmatch(label):
            return "key", ""
        if label in labels and (found := _KEY_OF_VERSION.fullmatch(label)):
            return "key", found[1] or found[2]
        if is_clear and _WORTH_ROW.fullmatch(label):
            return "worth", ""
        if _SURELY_SUMMARY.fullmatch(label) or (label == whole and _MAYBE_SUMMARY.fullmatch(label)):
            return "summary", ""
    is_key = {"answer", "key"} <= set(labels) or "key, answer" in labels
    return "key" if is_key else "student", ""


def _is_unlabelled_summary(
    row: Row, above: list[Row], answers: list[int | None], labelling: list[int]
) -> bool:
    """A last row of figures that are its columns' means, or that bear no name where others do."""
    figures = [parse_number(row.cell(at).rstrip("%")) for at in answers]
    if None in figures or all(row.cell(at).isdecimal() for at in answers):
        return False
    if all(any(other.cell(at) == row.cell(at) for other in above) for at in answers):
        return False
    if not any(map(row.cell, labelling)) and all(any(map(r.cell, labelling)) for r in above[:3]):
        return True
    columns = ([parse_number(other.cell(at)) or 0 for other in above] for at in answers)
    return all(abs(fmean(c) - (f or 0)) < 0.006 for c, f in zip(columns, figures, strict=True))


def _respondent(
    row: Row, sheet: Sheet, shown: dict[str, int], about: dict[str, list[int]], rest: dict[str, int]
) -> Respondent:
    """`about` holds only the kinds of column that the sheet has."""
    cells = {kind: [row.cell(at) for at in columns] for kind, columns in about.items()}
    first = {kind: values[0] for kind, values in cells.items()}
    ids = [number for cell in cells.get("id", ()) if (number := cell.lstrip("0"))]
    names = [name.casefold() for name in cells.get("name", ())]
    person: tuple[str, ...] | None = None
    if (address := first.get("email", "").casefold()) not in ("", "anonymous"):
        person = (address,)
    elif ids or ("attempt" in about and any(names)):  # two students may share a name
        person = (sheet.name, *ids, *names, *cells.get("class", ()))
    version = first.get("version") or (sheet.tab and _version_of_tab(sheet.tab))
    version = "" if not version or _SCHOOL_FORM.fullmatch(version) else version.upper()
    total = parse_number(first["total"].partition("/")[0]) if "total" in first else None
    details = {heading: row.cell(at) for heading, at in shown.items()}
    when = first.get("attempt", ""), first.get("time", "")
    return Respondent(row, sheet, details, person, when, version, total, rest)


def _version_of_tab(name: str) -> str:
    return found[1] if (found := _VERSION_NAME.fullmatch(in_english(name.strip().lower()))) else ""


def has_time(student: Respondent) -> bool:
    """Whether more than its row says which of a student's attempts this is."""
    return bool(parse_number(student.when[0]) or _moment(student.when[1]))


def _order(student: Respondent) -> float:
    attempt, time = student.when
    return parse_number(attempt) or _moment(time) or student.row.number


def _moment(text: str) -> float | None:
    """None where the day and the month could be swapped. Forms, which write so, are in order."""
    text = re.sub(
        r" (?![AP]M$)[A-Z]{2,5}([+-][\d:]+)?$", "", " ".join(text.replace(",", " ").split())
    )
    for form in _TIMES if text else ():
        with suppress(ValueError):
            return (datetime.strptime(text, form) - datetime.min).total_seconds()
    return None
