"""Writes what a run leaves for people: the files to upload, the pages and grades.csv."""

import hashlib
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from practicum.classroom.feedback_zip import feedback_zip
from practicum.classroom.gradebook.changes import changes_for, entered_points, keep_typed_marks
from practicum.classroom.gradebook.export import Export
from practicum.classroom.gradebook.upload import upload_file
from practicum.classroom.jobs import Marked
from practicum.classroom.lab_code import LabCode
from practicum.classroom.names import few
from practicum.classroom.out_folder import (
    FEEDBACK_ZIP,
    GRADEBOOK,
    GRADES,
    REPORT,
    OutFolder,
    ResultSummary,
    feedback_name,
    marking_name,
)
from practicum.classroom.pages.report import class_report, grade_rows
from practicum.classroom.pages.similarity import SIMILARITY, similarity_pages
from practicum.classroom.pages.student import Surroundings, feedback_page, marking_page
from practicum.classroom.results import ClassResults, Marking, StudentResult, figure
from practicum.classroom.sheet import SHEET, StudentFinder
from practicum.classroom.similarity.findings import SimilarityReport, compare_class
from practicum.support.tables import write_csv
from practicum.version import __version__


class Outputs:
    def __init__(
        self,
        results: ClassResults,
        saved: Mapping[str, ResultSummary],
        folder: OutFolder,
        only: Sequence[str],
    ) -> None:
        self._results, self._saved, self._folder = results, saved, folder
        #: Those whose marks and feedback go into the files to upload.
        self._sent = StudentFinder(results.students).all_of(only) if only else results.students
        if only:
            results.facts.append(f"files to upload for {few(s.label for s in self._sent)} only")

    def write_all(
        self,
        export: Export | None,
        code: LabCode,
        before: list[StudentResult],
        strays: list[str],
        replace_marks: bool,
    ) -> list[Path]:
        """`before` are the students of the last run."""
        results, folder = self._results, self._folder
        keep_typed_marks(results, {student.id for student in self._sent if replace_marks})
        written = [REPORT, GRADES, SHEET, *self._write_gradebook(export)]
        write_csv(folder.path / GRADES, grade_rows(results))
        similar = self._write_similarity(code)
        self._write_student_pages(similar, before)
        written += self._write_feedback_zip()
        results.notices += _notices(results, strays)
        folder.save_class(results)
        folder.write(REPORT, class_report(results, similar))
        return [folder.path / name for name in (*written, "feedback")]

    def _marked(self, student: StudentResult) -> Marked:
        saved = self._folder.load(student.submission.id) if student.submission else None
        return saved.marked if saved else Marked(Marking(standing="no-source"))

    def _write_gradebook(self, export: Export | None) -> list[str]:
        results, folder = self._results, self._folder
        if export is None:
            if (folder.path / GRADEBOOK).exists():
                results.notices.append(
                    f"{GRADEBOOK} is from an earlier run. Add --gradebook to write a new one."
                )
            return []
        changes = changes_for(results, export, self._sent)
        if changes and export.saved_at < results.offered_at:
            results.notices.append(
                "This is the same export as last time. If you have uploaded or changed marks "
                "since, export again before you upload: only marks in the export can be kept."
            )
        elif changes:
            results.offered_at = time.time()
        # First, or a kill just here would make these marks look as if they were typed by hand.
        folder.save_class(results)
        folder.write(GRADEBOOK, upload_file(export, changes))
        results.facts.append(f"{len(changes)} mark(s) to enter under '{export.heading}'")
        people = ((s, s.person) for s in self._sent if s.person and s.person.row in changes)
        if altered := [
            f"{student.label} from {person.entered} to {figure(changes[person.row].mark)}"
            for student, person in people
            if person.entered and entered_points(person) != changes[person.row].mark
        ]:
            results.notices.append(f"Uploading will replace these marks: {'; '.join(altered)}.")
        if not (results.column_points or results.chosen_points):
            results.notices.append(
                f"The export does not say what '{export.heading}' is out of, so marks are out of "
                f"{figure(results.out_of)}. --out-of scales them."
            )
        return [GRADEBOOK]

    def _write_similarity(self, code: LabCode) -> SimilarityReport:
        folder = self._folder
        similar = compare_class(self._results.students, lambda s: self._marked(s).sources, code)
        stale = set(folder.path.glob("similarity/*.html"))
        for name, page in similarity_pages(self._results.title, similar):
            folder.write(name, page)
            stale.discard(folder.path / name)
        for path in stale:
            path.unlink()
        if similar.findings:
            self._results.notices.append(
                f"{len(similar.findings)} finding(s) of similar work are in {SIMILARITY}. "
                "They change no mark."
            )
        return similar

    def _write_student_pages(self, similar: SimilarityReport, before: list[StudentResult]) -> None:
        results, folder = self._results, self._folder
        students, digests = results.handed_in, {}
        for at, student in enumerate(students):
            assert student.submission is not None
            marked, name = self._marked(student), marking_name(student.id)
            folder.write(feedback_name(student.id), feedback_page(results, student, marked.steps))
            around = Surroundings.of(students, at, similar)
            # Highlighting is slow, and after an edit to the sheet few of these pages differ.
            shown = [__version__, self._saved[student.submission.id].key, student, around]
            shown += [results.title, results.rubric, results.out_of]
            digests[student.id] = hashlib.sha256(msgspec.json.encode(shown)).hexdigest()[:32]
            is_current = results.page_digests.get(student.id) == digests[student.id]
            if not (is_current and (folder.path / name).exists()):
                folder.write(name, marking_page(results, student, marked, around))
        results.page_digests = digests
        # A page under an id that now means someone else must not be handed out.
        for gone in {student.id for student in before if student.submission} - digests.keys():
            for name in (feedback_name(gone), marking_name(gone)):
                (folder.path / name).unlink(missing_ok=True)

    def _write_feedback_zip(self) -> list[str]:
        results, folder = self._results, self._folder
        data, left_out = feedback_zip(results, self._sent, lambda s: self._marked(s).steps)
        results.notices += [
            f"Not in {FEEDBACK_ZIP}, {why}: {few(who)}." for why, who in left_out.items()
        ]
        if data is None:
            (folder.path / FEEDBACK_ZIP).unlink(missing_ok=True)
            return []
        folder.write(FEEDBACK_ZIP, data)
        return [FEEDBACK_ZIP]


def _notices(results: ClassResults, strays: list[str]) -> Iterator[str]:
    students = results.students
    excused = [s for s in students if s.person and s.person.is_excused]
    if kept := [
        f"{s.label} has {s.person.entered}, not {figure(s.mark.set_aside)}"
        for s in students
        if s.person and s.mark.set_aside is not None and not s.person.is_excused
    ]:
        yield (
            f"Changed by hand in the gradebook, and kept: {'; '.join(kept)}. "
            "To replace them, add --replace-marks."
        )
    if excused:
        yield f"Excused in the gradebook, and left so: {few(s.name or s.id for s in excused)}."
    waiting: dict[str, list[str]] = {}
    for student in students:
        waiting.setdefault(student.mark.waits_for, []).append(student.label)
    for what, who in waiting.items():
        if what:
            yield f"No mark until you fill in {what} in {SHEET}: {few(who, 5)}."
    errors = (s.marking for s in students if s.marking and s.standing == "error")
    if missing := sorted({marking.missing_module for marking in errors} - {""}):
        yield (
            f"Imported, but not installed: {few(missing)}. If the class may use it, install it and "
            "name that environment with --python or --requirements. If not, --strict-imports "
            "counts it against the student."
        )
    if absent := [s.name or s.id for s in students if not s.submission and not s.mark.how]:
        yield f"No submission, and left as they were: {few(absent)}."
    if strays:
        yield f"Files that belong to no student: {few(strays)}."
