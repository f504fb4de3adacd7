"""Which cells of a gradebook to change. What somebody typed into the LMS is kept."""

import html
import re
from collections.abc import Collection, Mapping

from practicum.classroom.gradebook.export import Export
from practicum.classroom.gradebook.upload import Change, comment_column
from practicum.classroom.results import (
    ClassResults,
    MarkLine,
    Person,
    StudentResult,
    Uploads,
    figure,
)


def entered_points(person: Person) -> float | None:
    number = re.fullmatch(r"\d{1,9}([.,]\d{1,9})?|[.,]\d{1,9}", person.entered)
    return float(number[0].replace(",", ".")) if number else None


def keep_typed_marks(results: ClassResults, replaced: Collection[str]) -> None:
    """Where the gradebook holds a mark that we never wrote, that is the student's mark.

    `replaced` are the ids of students for whom the instructor has asked for ours instead.
    """
    for student in results.students:
        person, mark = student.person, student.mark
        if not (person and person.entered):
            continue
        typed, ours = _comparable(person), results.offered.setdefault(person.id, [])
        is_replaced = student.id in replaced and not person.is_excused and mark.value is not None
        if typed in ours:
            del ours[: ours.index(typed)]  # the LMS has moved on from those
        elif is_replaced or (mark.value is not None and typed == figure(mark.value)):
            ours[:] = [typed]
        else:
            mark.set_aside, mark.value, mark.waits_for = mark.value, entered_points(person), ""
            said = "Excused" if person.is_excused else "Entered by hand"
            mark.how.append(MarkLine(f"{said} in the gradebook", typed))


def changes_for(
    results: ClassResults, export: Export, students: list[StudentResult]
) -> dict[int, Change]:
    """By the export's row. They are noted in `results`, which must be saved before they are."""
    column, rows = comment_column(export), {row.number: row for row in export.rows}
    changes = {}
    for student in students:
        person, mark = student.person, student.mark
        if person is None or mark.value is None:
            continue
        comment = ""
        if column is not None and mark.comment:
            there = _words(rows[person.row].cell(column))
            ours = results.offered.setdefault(f"comment {person.id}", [])
            if there in ("", *ours) and there != _words(html.escape(mark.comment)):
                comment = mark.comment
                _note(ours, _words(html.escape(comment)))
        if comment or figure(mark.value) != _comparable(person):
            changes[person.row] = Change(mark.value, comment)
        if figure(mark.value) != _comparable(person):
            _note(results.offered.setdefault(person.id, []), figure(mark.value))
    return changes


def safe_changes(
    results: ClassResults, export: Export, changes: Mapping[int, Change], replace_marks: bool
) -> dict[int, Change]:
    """Those that cannot undo a mark which was uploaded, and then edited, since the export.

    An override that is new is the instructor's latest word, so it is always among them.
    """
    if export.time > results.uploads.export_time:
        results.uploads = Uploads(export.time)
    uploads = results.uploads
    rows = {s.person.id: (s.person.row, s.mark) for s in results.students if s.person}
    wanted = {who: changes[row] for who, (row, _) in rows.items() if row in changes}
    news = [who for who, change in wanted.items() if uploads.written.get(who) != change]
    if replace_marks:
        uploads.latest = list(wanted)
    elif export.time < uploads.export_time:
        uploads.latest = []
    elif news:  # otherwise the file stays as it is
        uploads.latest = [w for w in news if w not in uploads.written or rows[w][1].is_override]
    uploads.written |= wanted
    return {rows[who][0]: wanted[who] for who in uploads.latest if who in wanted}


def _note(ours: list[str], value: str) -> None:
    if value not in ours[-1:]:
        ours.append(value)


def _comparable(person: Person) -> str:
    points = entered_points(person)
    return person.entered if points is None else figure(points)


def _words(comment: str) -> str:
    """The same before and after Moodle has taken out its markup."""
    return re.sub(r"\W", "", html.unescape(re.sub(r"</?(p|br)\b[^<>]*>", "", comment)))
