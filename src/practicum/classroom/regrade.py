"""`practicum grade`: a download in; marks, feedback pages and a report out."""

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from practicum.classroom.downloads import Download, Entry, open_download
from practicum.classroom.downloads.items import MAX_UPLOAD_BYTES
from practicum.classroom.gradebook import Gradebook
from practicum.classroom.jobs import Job, Marked, Setup, seed_for
from practicum.classroom.matching import Matching, match
from practicum.classroom.out_folder import GRADEBOOK, GRADES, REPORT, OutFolder
from practicum.classroom.pages.report import class_report, feedback_page, figure, grade_rows
from practicum.classroom.pools import ClusterPool, Pool
from practicum.classroom.results import ClassResults, LabStep, Marking, Student
from practicum.classroom.unpacking import File
from practicum.grading.plan import plan
from practicum.runner.sandbox.bubblewrap import Limits
from practicum.scenario.graph import Scenario
from practicum.scenario.load import MAX_FILE_BYTES
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_text, write_atomic
from practicum.support.locks import exclusively
from practicum.support.tables import write_csv

_LISTED = 30
_MOST_JOBS = 32


class GradeOptions(NamedTuple):
    gradebook: Path | None = None
    column: str | None = None
    out_of: float | None = None
    layout: str | None = None
    due: datetime | None = None
    python: str | None = None
    requirements: Path | None = None
    sandbox: bool = True
    timeout: float | None = None
    limits: Limits = Limits()
    jobs: int | None = None
    scheduler: str | None = None


class Regraded(NamedTuple):
    results: ClassResults
    #: How many were unchanged since an earlier run.
    reused: int
    written: list[Path]
    #: Nothing is left that another run, or the instructor, must mend.
    is_complete: bool


def grade_class(
    lab: Scenario,
    submissions: Path,
    out: Path,
    options: GradeOptions,
    released_digests: frozenset[str] = frozenset(),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Regraded:
    """`lab` must have been loaded from a file. Raises PracticumError before grading, if it can."""
    steps = [LabStep(step.id, step.title, step.points, step.hidden) for step in plan(lab)]
    if not steps:
        raise PracticumError("This lab has no steps to grade.", "Give a step a `user` line.")
    digests = released_digests | {lab.digest}
    results = ClassResults(title=lab.suite.title, steps=steps, lab_digests=digests, students=[])
    book = _gradebook(lab, submissions, out, options)
    ours = [out, Path(lab.source), *filter(None, (options.gradebook, options.requirements))]
    with ExitStack() as held:
        download = held.enter_context(open_download(submissions, options.layout, options.due, ours))
        matching = match(download, book) if book else Matching({}, {}, [])
        setup = _setup(lab, [submissions, *ours], options)
        jobs = options.jobs or min(2 * _cores(), _MOST_JOBS)
        pool = ClusterPool(setup, options.scheduler) if options.scheduler else Pool(setup, jobs)
        fingerprint = held.enter_context(closing(pool)).fingerprint()
        out.mkdir(parents=True, exist_ok=True)
        held.enter_context(exclusively(out / ".lock", f"Another run is writing to {out}."))
        sweep = _Sweep(results, OutFolder(out), matching, fingerprint)
        sweep.run(download.entries, pool, on_progress)
        results.facts = _facts(download, options)
        results.notices = list(_notices(results, download, matching))
        written = _write(results, out, book, matching)
    errors = any(student.marking.standing == "error" for student in results.students)
    return Regraded(results, sweep.reused, written, not (errors or matching.unmatched))


class _Sweep:
    """Goes through the class once, saving each result as it comes."""

    def __init__(
        self, results: ClassResults, folder: OutFolder, matching: Matching, fingerprint: str
    ) -> None:
        self._results, self._folder, self._matching = results, folder, matching
        self._fingerprint, self._secret = fingerprint, folder.secret()
        self.reused = 0

    def run(self, entries: list[Entry], pool: Pool, progress: Callable[[int, int], None]) -> None:
        students = self._results.students

        def finish(entry: Entry, marked: Marked) -> None:
            students.append(self._publish(entry, marked))
            progress(len(students), len(entries))

        progress(0, len(entries))
        for (entry, key), marked in pool.mark_all(self._jobs(entries, finish)):
            self._folder.save(entry.id, key, marked)
            finish(entry, marked)
        students.sort(key=lambda student: ((student.name or student.id).casefold(), student.id))

    def _jobs(
        self, entries: list[Entry], finish: Callable[[Entry, Marked], None]
    ) -> Iterator[tuple[tuple[Entry, str], Job]]:
        for entry in entries:
            if (size := sum(file.size for file in entry.files)) > MAX_UPLOAD_BYTES:
                reason = f"It is {size / MIB:,.0f} MiB; the limit is {MAX_UPLOAD_BYTES // MIB} MiB."
                finish(entry, Marked(Marking(standing="unreadable", reason=reason)))
                continue
            try:
                uploads = [File(file.name, file.read()) for file in entry.files]
            except PracticumError as error:  # the download is at fault, not the student
                finish(entry, Marked(Marking(standing="error", reason=str(error))))
                continue
            job = Job(seed_for(self._secret, entry.id), uploads)
            hashes = [(name, hashlib.sha256(data).hexdigest()) for name, data in uploads]
            key = hashlib.sha256(ascii([self._fingerprint, job.seed, hashes]).encode()).hexdigest()
            if saved := self._folder.load(entry.id, key):
                self.reused += 1
                finish(entry, saved)
            else:
                yield (entry, key), job

    def _publish(self, entry: Entry, marked: Marked) -> Student:
        person, claim = self._matching.people.get(entry.id), marked.marking.claim
        student = Student(
            id=entry.id,
            name=(person.name if person else "") or entry.name or (claim.name if claim else ""),
            late=entry.late or bool(person and person.late),
            attempts=entry.attempts,
            page=self._folder.page_name(entry.id),
            marking=marked.marking,
        )
        page = feedback_page(self._results.title, student, marked.steps)
        self._folder.write_page(student.page, page)
        return student


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _gradebook(lab: Scenario, inputs: Path, out: Path, options: GradeOptions) -> Gradebook | None:
    if inputs.resolve() == out.resolve():
        raise PracticumError("--out is the folder of submissions.", "Name another folder.")
    if options.gradebook is None:
        if options.column or options.out_of:
            raise PracticumError("--column and --out-of are about a gradebook.", "Add --gradebook.")
        return None
    if options.gradebook.resolve() in ((out / name).resolve() for name in (GRADEBOOK, GRADES)):
        message = f"{options.gradebook} would be overwritten by this run."
        raise PracticumError(message, "Keep the LMS's export under another name.")
    names = [lab.suite.lab_id or lab.id, lab.suite.title]
    return Gradebook(options.gradebook, names, options.column, options.out_of)


def _setup(lab: Scenario, private: list[Path], options: GradeOptions) -> Setup:
    file = Path(lab.source).resolve()
    return Setup(
        read_text(file, MAX_FILE_BYTES),
        file.name,
        options.python,
        read_text(options.requirements, MIB) if options.requirements else None,
        "sandbox" if options.sandbox else "none",
        options.timeout,
        options.limits,
        # The lab's folder usually holds its reference solution.
        tuple(str(path.resolve()) for path in (file.parent, *private)),
    )


def _facts(download: Download, options: GradeOptions) -> list[str]:
    layout = download.layout
    source = "a folder of submissions" if layout == "folder" else f"a {layout.title()} download"
    return [f"from {source}", "sandboxed" if options.sandbox else "run without a sandbox"]


def _notices(results: ClassResults, download: Download, matching: Matching) -> Iterator[str]:
    if matching.unmatched:
        named = [f"{student} ({why})" for student, why in matching.unmatched.items()]
        yield f"Not matched to a row of the gradebook, so not entered: {'; '.join(named)}."
    if absent := [person.name or person.id for person in matching.absent]:
        yield f"In the gradebook with no submission, and left as they were: {_few(absent)}."
    if excused := [person.name for person in matching.people.values() if person.excused]:
        yield f"Excused in the gradebook, and left so: {_few(excused)}."
    if download.strays:
        yield f"Files that belong to no student: {_few(download.strays)}."
    missing = Counter(student.marking.missing_module for student in results.students)
    if names := [f"{name} ({count})" for name, count in missing.most_common() if name]:
        yield f"Some lost marks by importing what is not installed or handed in: {_few(names)}."


def _few(names: list[str]) -> str:
    more = f"; and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return "; ".join(names[:_LISTED]) + more


def _write(
    results: ClassResults, out: Path, book: Gradebook | None, matching: Matching
) -> list[Path]:
    write_csv(out / GRADES, grade_rows(results))
    if book:
        rows = ((matching.people.get(s.id), s.marking.score or 0.0) for s in results.graded)
        scores = {person.row: score for person, score in rows if person and not person.excused}
        write_atomic(out / GRADEBOOK, book.filled(scores, results.possible))
        entered = f"{len(scores)} marks entered under '{book.heading}'"
        if book.maximum and book.maximum != results.possible:
            entered += f", scaled from {figure(results.possible)} to {figure(book.maximum)} points"
        results.facts.append(entered)
        if not book.maximum:
            said = f"The export does not say what '{book.heading}' is out of, so marks are out of "
            results.notices.append(f"{said}{figure(results.possible)}. --out-of scales them.")
    elif (out / GRADEBOOK).exists():
        results.notices.append(f"{GRADEBOOK} is from an earlier run. Add --gradebook to renew it.")
    write_atomic(out / REPORT, class_report(results))
    return [out / name for name in (GRADES, *[GRADEBOOK] * bool(book), REPORT, "feedback")]
