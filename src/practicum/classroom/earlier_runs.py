"""What an output folder holds already, and whether that is of the same lab."""

import html
import re

from practicum.classroom.class_tables import read_csv
from practicum.classroom.out_folder import GRADES, REPORT, OutFolder, ResultSummary, file_name
from practicum.classroom.results import ClassResults, HandIn, LabStep, Mark, StudentResult
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_text
from practicum.support.tables import Row

_OLD_COLUMNS = ["id", "name", "score", "possible", "status"]


def earlier_results(folder: OutFolder) -> ClassResults | None:
    return folder.load_class() or _from_grades(folder)


def check_same_lab(earlier: ClassResults, now: ClassResults, folder: OutFolder) -> None:
    """A lab may be corrected between runs, but another lab needs a folder of its own."""
    before = {(step.id, step.title) for step in earlier.steps}
    same_steps = before & {(step.id, step.title) for step in now.steps}
    shares_a_step = {name for name, _ in before} & {step.id for step in now.steps}
    is_alike = (earlier.title == now.title and shares_a_step) or 2 * len(same_steps) > len(before)
    if earlier.lab_id not in ("", now.lab_id) or not is_alike:
        message = f"{folder.path} holds the results of another lab, '{earlier.title}'."
        raise PracticumError(message, "Give each lab its own --out folder.")


def saved_results(folder: OutFolder, earlier: ClassResults | None) -> dict[str, ResultSummary]:
    """By the submission's id."""
    students = earlier.students if earlier else []
    listed = {file_name(s.submission.id): s.submission for s in students if s.submission}
    found = {}
    for name, saved in folder.load_all():
        submission = saved.submission or listed.get(name)
        if submission and file_name(submission.id) == name:
            marking = saved.marked.marking
            found[submission.id] = ResultSummary(saved.key, saved.lab_digest, submission, marking)
    return found


def _from_grades(folder: OutFolder) -> ClassResults | None:
    """Practicum 1.0 wrote no class.json: its report and grades.csv say what it graded."""
    grades, report = folder.path / GRADES, folder.path / REPORT
    if not grades.exists():
        return None
    move = "Move it away, or name another --out folder."
    rows = [row for row in read_csv(grades, move)[1].rows if not row.is_empty]
    if not rows or rows[0].cells[:5] != _OLD_COLUMNS:
        raise PracticumError(f"{grades} is not one that Practicum wrote.", move)
    page = read_text(report, 200 * MIB) if report.exists() else ""
    title = re.search(r"<h1>(.*)</h1>", page)
    layout = re.search(r"only · from an? (\w+) download", page)
    students = [
        _student(folder, row, layout[1].lower() if layout else "folder") for row in rows[1:]
    ]
    # Step ids hold no spaces. Later columns do.
    names = [name for name in rows[0].cells[5:] if " " not in name]
    return ClassResults(
        lab_id="",
        title=html.unescape(title[1]) if title else folder.path.resolve().name,
        steps=[LabStep(name, "", 0, False) for name in names],
        column_points=max((s.marking.possible for s in students if s.marking), default=None),
        students=students,
    )


def _student(folder: OutFolder, row: Row, layout: str) -> StudentResult:
    student_id, name = (row.cell(at).removeprefix("'") for at in (0, 1))
    late, saved = row.cell(4).endswith("(late)"), folder.load(student_id)
    student = StudentResult(id=student_id, name=name)
    if saved:
        student.submission = HandIn(id=student_id, name=name, layout=layout, late=late)
        student.marking = saved.marked.marking
        student.mark = Mark(value=student.score, late=late)
    return student
