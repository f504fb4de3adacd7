"""Which cells of a gradebook to change. What somebody typed into the LMS is kept."""

import html
import re
import time
from collections.abc import Collection

from practicum.classroom.gradebook.export import Export
from practicum.classroom.gradebook.upload import Change, comment_column
from practicum.classroom.results import ClassResults, MarkLine, Person, StudentResult, figure
from practicum.support.errors import PracticumError

#: For so long, running again is taken to be part of getting one upload ready.
_SITTING_HOURS = 12


def check_is_recent(export: Export, results: ClassResults) -> None:
    """An export cannot show the marks that were uploaded, and then changed by hand, after it."""
    if export.saved_at < results.offered_at < time.time() - _SITTING_HOURS * 3600:
        raise PracticumError(
            f"{export.path.name} is older than the marks that were written for your LMS over "
            f"{_SITTING_HOURS} hours ago. Using it could undo changes made in the LMS since.",
            "Export the gradebook again. To overwrite such changes, add --replace-marks.",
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


def _note(ours: list[str], value: str) -> None:
    if value not in ours[-1:]:
        ours.append(value)


def _comparable(person: Person) -> str:
    points = entered_points(person)
    return person.entered if points is None else figure(points)


def _words(comment: str) -> str:
    """The same before and after Moodle has taken out its markup."""
    return re.sub(r"\W", "", html.unescape(re.sub(r"</?(p|br)\b[^<>]*>", "", comment)))
