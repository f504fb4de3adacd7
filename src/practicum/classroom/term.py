"""`practicum term`: several labs' results, student by student."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from practicum.classroom.earlier_runs import earlier_results
from practicum.classroom.names import few, folded, in_order, joined_spellings
from practicum.classroom.out_folder import CLASS, GRADES, OutFolder, marking_name
from practicum.classroom.results import ClassResults, StudentResult, figure
from practicum.grading.misconceptions import catalogue
from practicum.support.errors import PracticumError

#: How far under their own earlier mean, in points of a hundred, counts as a fall.
DROP = 25


class GradedLab(NamedTuple):
    name: str
    folder: Path
    results: ClassResults


class LabMark(NamedTuple):
    state: Literal["marked", "missing", "no mark", "excused", "not listed"]
    percent: float | None = None
    #: From the lab's folder.
    page: str = ""
    #: None if nothing was run.
    misconceptions: list[str] | None = None

    @property
    def counted(self) -> float | None:
        """Missing work counts as nothing. Work that waits for a mark does not count."""
        return 0.0 if self.state == "missing" else self.percent


class TermStudent(NamedTuple):
    id: str
    name: str
    labs: list[LabMark]
    mean: float | None
    #: Why they seem to be falling behind, if they do.
    behind: str
    persistent: list[str]


class Term(NamedTuple):
    labs: list[GradedLab]
    students: list[TermStudent]
    threshold: float
    notices: list[str]


def read_term(paths: Sequence[Path], threshold: float) -> Term:
    """Each path is an output folder of `grade`, or a folder of them. The earliest comes first."""
    labs = _labs([folder for path in paths for folder in _output_folders(path)])
    rows, unsure = _same_students(labs)
    students = [_summary(labs, row, threshold) for row in rows]
    students.sort(key=lambda student: (in_order(student.name or student.id), student.id))
    notices = []
    if unsure:
        notices.append(
            f"These share a name and could not be told apart, so each has a row: {few(unsure)}. "
            "Grade with --gradebook or --roster, so that their email addresses are known."
        )
    return Term(labs, students, threshold, notices)


def misconception_name(key: str) -> str:
    return known.name if (known := catalogue().get(key)) else key


def _output_folders(path: Path) -> list[Path]:
    def holds_results(folder: Path) -> bool:
        return (folder / CLASS).exists() or (folder / GRADES).exists()

    def in_counting_order(folder: Path) -> list[str]:
        return [part.zfill(9) * part.isdigit() or part for part in re.split(r"(\d+)", folder.name)]

    inside = sorted(filter(holds_results, path.iterdir()), key=in_counting_order)
    if not (found := [path] if holds_results(path) else inside):
        raise PracticumError(f"{path} holds no results.", "Name the --out folders of `grade`.")
    return found


def _labs(folders: list[Path]) -> list[GradedLab]:
    found = {folder.resolve(): earlier_results(OutFolder(folder)) for folder in folders}
    ids = Counter(results.lab_id for results in found.values() if results)
    labs: list[GradedLab] = []
    for folder, results in found.items():
        if not (results and results.students):
            raise PracticumError(f"Grading into {folder} did not finish.", "Run `grade` again.")
        name = results.lab_id if results.lab_id and ids[results.lab_id] == 1 else folder.name
        if name in (lab.name for lab in labs):
            name = f"{folder.parent.name}/{folder.name}"
        labs.append(GradedLab(name, folder, results))
    return labs


def _same_students(labs: list[GradedLab]) -> tuple[list[dict[int, StudentResult]], list[str]]:
    """For each student, their result by the lab's place. Ids and addresses count before names."""
    rows: list[dict[int, StudentResult]] = []
    known: dict[tuple[str, str], set[int]] = defaultdict(set)
    unsure = []
    for place, lab in enumerate(labs):
        keys = [set(_keys(lab.results, student)) for student in lab.results.students]
        uses = Counter(key for own in keys for key in own)
        found: dict[int, int] = {}
        for kind in ("email", "id", "name"):
            taken = set(found.values())
            for at, own in enumerate(keys):
                usable = [key for key in own if key[0] == kind and uses[key] == 1]
                fits = {row for key in usable for row in known[key]} - taken
                fits = {row for row in fits if kind != "name" or _may_be(own, rows[row], labs)}
                if at not in found and len(fits) == 1:
                    found[at] = fits.pop()
                    taken.add(found[at])
        for at, student in enumerate(lab.results.students):
            if at not in found:
                namesakes = {row for key in keys[at] if key[0] == "name" for row in known[key]}
                if any(
                    _may_be(keys[at], rows[row], labs)
                    for row in namesakes
                    if place not in rows[row]
                ):
                    unsure.append(f"{student.label} in {lab.name}")
                rows.append({})
            rows[row := found.get(at, len(rows) - 1)][place] = student
            for key in keys[at]:
                known[key].add(row)
    return rows, unsure


def _keys(results: ClassResults, student: StudentResult) -> Iterator[tuple[str, str]]:
    person, submission = student.person, student.submission
    yield from (
        ("email", folded(login)) for login in (person.logins if person else ()) if "@" in login
    )
    yield from (("name", spelling) for spelling in joined_spellings(student.name or student.id))
    # Moodle gives each participant another number in every assignment.
    listed = results.gradebook or results.roster
    if person and listed and listed.lms != "moodle":
        yield "id", folded(person.id)
    if submission and submission.layout != "moodle" and not student.group:
        yield "id", folded(student.id)


def _may_be(
    keys: set[tuple[str, str]], row: dict[int, StudentResult], labs: list[GradedLab]
) -> bool:
    """Namesakes are two people if each has an address, or an id in one gradebook, of their own."""
    theirs = {key for place, other in row.items() for key in _keys(labs[place].results, other)}

    def has(found: set[tuple[str, str]], kind: str) -> bool:
        return any(k == kind and (kind == "email" or text.isdigit()) for k, text in found)

    return not any(has(keys, kind) and has(theirs, kind) for kind in ("email", "id"))


def _summary(labs: list[GradedLab], row: dict[int, StudentResult], threshold: float) -> TermStudent:
    marks = [_lab_mark(lab, row.get(place)) for place, lab in enumerate(labs)]
    counted = [(lab.name, m) for lab, m in zip(labs, marks, strict=True) if m.counted is not None]
    run = [mark.misconceptions for mark in marks if mark.misconceptions is not None]
    shown = Counter(key for keys in run for key in keys)
    recent = {key for keys in run[-2:] for key in keys}
    latest = max(reversed(row.values()), key=lambda student: student.person is not None)
    return TermStudent(
        latest.id,
        latest.name,
        marks,
        statistics.fmean(mark.counted or 0 for _, mark in counted) if counted else None,
        _why_behind(counted, threshold),
        sorted(misconception_name(key) for key in recent if shown[key] > 1),
    )


def _lab_mark(lab: GradedLab, student: StudentResult | None) -> LabMark:
    if student is None:  # with a class list, those who hand in nothing are there too
        return LabMark("not listed" if lab.results.gradebook or lab.results.roster else "missing")
    page = marking_name(student.id) if student.id in lab.results.page_digests else ""
    held = student.marking.misconceptions if student.marking and student.marking.steps else None
    if student.person and student.person.is_excused:
        return LabMark("excused", None, page, held)
    if student.mark.value is not None and lab.results.out_of:
        return LabMark("marked", 100 * student.mark.value / lab.results.out_of, page, held)
    return LabMark(
        "no mark" if student.submission or student.mark.how else "missing", None, page, held
    )


def _why_behind(counted: list[tuple[str, LabMark]], threshold: float) -> str:
    def words(name: str, mark: LabMark) -> str:
        return f"{name} {'missing' if mark.percent is None else f'{mark.percent:.0f}%'}"

    *earlier, latest = [mark.counted or 0 for _, mark in counted] or [threshold]
    if latest >= threshold or not earlier:
        return ""
    if earlier[-1] < threshold:
        return ", then ".join(words(*lab) for lab in counted[-2:])
    mean = statistics.fmean(earlier)
    return f"{words(*counted[-1])}, after a mean of {figure(round(mean))}%" * (
        mean - latest >= DROP
    )
