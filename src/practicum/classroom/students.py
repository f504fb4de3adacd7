"""Brings the saved results, the class list and the sheet together into each student's mark."""

from collections import Counter
from collections.abc import Iterator, Mapping

from practicum.classroom.marks import share_within_groups, work_out
from practicum.classroom.matching import match
from practicum.classroom.missing_imports import without_blame
from practicum.classroom.names import few, in_order
from practicum.classroom.out_folder import OutFolder, ResultSummary
from practicum.classroom.results import ClassResults, StudentResult
from practicum.classroom.sheet import SHEET, MarksSheet


def forget_renamed(
    results: ClassResults,
    saved: dict[str, ResultSummary],
    folder: OutFolder,
    new: set[str],
    gone: set[str],
) -> None:
    """An instructor renames a file so that it fits a student. Its old name is then nobody's."""
    seeds = {saved[name].marking.seed for name in new if name in saved} - {None}
    submissions = [result.submission for result in saved.values()]
    students, unmatched = match(submissions, results.gradebook, results.roster)
    for old in (s.submission for s in students if s.submission and s.id in unmatched):
        if old.id in gone and old.layout == "folder" and saved[old.id].marking.seed in seeds:
            folder.remove(old.id)
            del saved[old.id]


def mark_students(
    results: ClassResults,
    saved: Mapping[str, ResultSummary],
    folder: OutFolder,
    lab_modules: frozenset[str],
    lab_digest: str,
) -> bool:
    """Renews `results.students`. False if something is left for the instructor to fix."""
    submissions = [result.submission for result in saved.values()]
    students, unmatched = match(submissions, results.gradebook, results.roster)
    for student in students:
        if student.submission:
            marking = saved[student.submission.id].marking
            student.marking = (
                marking if results.strict_imports else without_blame(marking, lab_modules)
            )
            student.name = student.name or (marking.claim.name if marking.claim else "")
    students.sort(key=lambda student: (in_order(student.name or student.id), student.id))
    # Read now, and not before the run, since it may have been edited meanwhile.
    sheet = MarksSheet(folder.path, results.rubric, results.out_of)
    entries = sheet.entries_for(students)
    sheet.add_missing(students)
    entries, unclear = share_within_groups(students, entries)
    for student in students:
        student.mark = work_out(results, student, entries[student.id])
    results.students = students
    faults = list(_faults(students, unmatched, unclear, sheet))
    results.notices += [*faults, *_remarks(results, saved, lab_digest)]
    errors = (s for s in students if s.standing == "error" and s.mark.value is None)
    return not faults and not any(errors)


def _faults(
    students: list[StudentResult], unmatched: dict[str, str], unclear: list[str], sheet: MarksSheet
) -> Iterator[str]:
    reached = {s.submission.id for s in students if s.person and s.submission}
    lost = (s for s in students if s.submission and s.submission.id not in reached)
    if named := [f"{s.id} ({unmatched[s.id]})" for s in lost if s.id in unmatched]:
        yield (
            f"Not matched to a student of the class, so not entered: {'; '.join(named)}. To say "
            f"whose one is, give its row and the student's row the same `group` in {SHEET}. "
            "To drop one that is no longer in the download, delete its file in results/."
        )
    if unclear:
        yield (
            "These groups handed in several submissions, so members without their own have no "
            f"mark: {few(unclear)}. Give each submission its own `group` in {SHEET}."
        )
    if sheet.strays:
        rows = (f"row {marks.row} ({marks.id or marks.name})" for marks in sheet.strays)
        yield f"In {SHEET}, these rows belong to no student, so they were not used: {few(rows)}."
    if columns := sheet.unused_columns():
        yield f"In {SHEET}, these columns are kept but not used: {few(columns)}."


def _remarks(
    results: ClassResults, saved: Mapping[str, ResultSummary], lab_digest: str
) -> Iterator[str]:
    handed_in = results.handed_in
    older = {name for name, result in saved.items() if result.lab_digest != lab_digest}
    if names := [s.label for s in handed_in if s.submission and s.submission.id in older]:
        yield (
            "These were not run this time, and keep their score from an earlier version of the "
            f"lab or of Practicum: {few(names)}. To run them again, grade the whole download."
        )
    missing = Counter(
        student.marking.missing_module for student in results.graded if student.marking
    )
    if names := [f"{name} ({count})" for name, count in missing.most_common() if name]:
        yield f"Some lost marks by importing what is not installed or handed in: {few(names)}."
    policy = results.late_policy
    layouts = {student.submission.layout for student in handed_in if student.submission}
    can_tell = policy.due or "canvas" in layouts
    if policy.penalty and not can_tell and not any(s.mark.late for s in handed_in):
        yield f"No work is known to be late. If some was, fill in `days late` in {SHEET}."
