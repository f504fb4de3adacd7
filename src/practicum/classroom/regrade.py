"""`practicum grade`: a download in; marks, feedback and a report out."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from practicum.classroom.downloads import Attempt, Download, open_download
from practicum.classroom.earlier_runs import check_same_lab, earlier_results, saved_results
from practicum.classroom.entry_point import entry_of
from practicum.classroom.gradebook.changes import check_is_recent
from practicum.classroom.gradebook.export import Export
from practicum.classroom.jobs import Setup
from practicum.classroom.lab_code import find_lab_code
from practicum.classroom.marks import share_within_groups
from practicum.classroom.matching import check_fit, match
from practicum.classroom.out_folder import CLASS, GRADEBOOK, GRADES, OutFolder, ResultSummary
from practicum.classroom.outputs import Outputs
from practicum.classroom.pools import ClusterPool, Pool
from practicum.classroom.results import ClassResults, LabStep
from practicum.classroom.roster import read_roster
from practicum.classroom.scoring_run import ScoringRun
from practicum.classroom.sheet import SHEET, MarksSheet, StudentFinder
from practicum.classroom.source_text import source_texts
from practicum.classroom.students import forget_renamed, mark_students
from practicum.grading.plan import plan
from practicum.runner.sandbox.bubblewrap import Limits
from practicum.scenario.graph import Scenario
from practicum.scenario.load import MAX_FILE_BYTES
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_text
from practicum.support.locks import exclusively

_MOST_JOBS = 32


class GradeOptions(NamedTuple):
    """Of those that say how marks are worked out, None means as in the last run."""

    gradebook: Path | None = None
    column: str | None = None
    out_of: float | None = None
    roster: Path | None = None
    replace_marks: bool = False
    only: tuple[str, ...] = ()
    layout: str | None = None
    due: datetime | None = None
    late_penalty: float | None = None
    late_cap: float | None = None
    grace: float | None = None
    starter: Path | None = None
    python: str | None = None
    requirements: Path | None = None
    strict_imports: bool | None = None
    sandbox: bool = True
    timeout: float | None = None
    #: In MiB.
    memory: int | None = None
    jobs: int | None = None
    scheduler: str | None = None


class InstructorsLab(NamedTuple):
    #: It must have been loaded from a file.
    scenario: Scenario
    #: Of the copy that `lab release` gives to students.
    released_digests: frozenset[str] = frozenset()
    #: The folder of the ready course's lab that it was made from, if any.
    bundled: Path | None = None


class Regraded(NamedTuple):
    results: ClassResults
    #: How many were unchanged since an earlier run.
    reused: int
    written: list[Path]
    #: Nothing is left that another run, or the instructor, must fix.
    is_complete: bool


def grade_class(
    lab: InstructorsLab,
    submissions: Path,
    out: Path,
    options: GradeOptions,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Regraded:
    """Raises PracticumError before grading, if it can."""
    scenario, folder = lab.scenario, OutFolder(out)
    _check_paths(submissions, out, options)
    code = find_lab_code(Path(scenario.source), lab.bundled, options.starter)
    code.starter.update(source_texts(scenario.suite.provided))
    named = (options.gradebook, options.roster, options.requirements, options.starter)
    ours = [out, Path(scenario.source), *filter(None, named)]
    with ExitStack() as held:
        opened = open_download(submissions, options.layout, ours, entry_of(scenario))
        download = held.enter_context(opened)
        # Once before the workers start, so that a slip is reported at once and makes no folder.
        results = _prepare(lab, folder, download, options)[0]
        setup = _setup(scenario, [submissions, *ours], options, results)
        jobs = options.jobs or min(2 * _cores(), _MOST_JOBS)
        with closing(
            ClusterPool(setup, options.scheduler) if options.scheduler else Pool(setup, jobs)
        ) as pool:
            fingerprint = pool.fingerprint()
            out.mkdir(parents=True, exist_ok=True)
            held.enter_context(exclusively(out / ".lock", f"Another run is writing to {out}."))
            results, export, sheet = _prepare(lab, folder, download, options)
            saved = saved_results(folder, results)
            attempts = _chosen(download, saved, results, sheet, options.only)
            if not (out / CLASS).exists():
                folder.save_class(results)  # from now on, the folder is this lab's
            known, present = set(saved), {attempt.submission.id for attempt in download.attempts}
            run = ScoringRun(folder, saved, scenario.digest, fingerprint)
            run.run(attempts, pool, on_progress)
        forget_renamed(results, saved, folder, new=present - known, gone=known - present)
        before = results.students
        results.facts = _facts(download, options)
        is_complete = mark_students(results, saved, folder, code.modules, scenario.digest)
        outputs = Outputs(results, saved, folder, options.only)
        written = outputs.write_all(export, code, before, download.strays, options.replace_marks)
    return Regraded(results, run.reused, written, is_complete)


def _check_paths(submissions: Path, out: Path, options: GradeOptions) -> None:
    if submissions.resolve() == out.resolve():
        raise PracticumError("--out is the folder of submissions.", "Name another folder.")
    if options.gradebook is None and (options.column or options.replace_marks):
        message = "--column and --replace-marks are about a gradebook."
        raise PracticumError(message, "Add --gradebook.")
    for given in filter(None, (options.gradebook, options.roster)):
        if given.resolve() in ((out / name).resolve() for name in (GRADEBOOK, GRADES, SHEET)):
            message = f"{given} is a file that this run writes."
            raise PracticumError(message, "Keep your own file under another name.")


def _prepare(
    lab: InstructorsLab, folder: OutFolder, download: Download, options: GradeOptions
) -> tuple[ClassResults, Export | None, MarksSheet]:
    """The class as the last run left it, with this run's lab and options."""
    scenario = lab.scenario
    steps = [LabStep(step.id, step.title, step.points, step.hidden) for step in plan(scenario)]
    if not steps:
        raise PracticumError("This lab has no steps to grade.", "Give a step a `user` line.")
    lab_id, title = scenario.suite.lab_id or scenario.id, scenario.suite.title
    results = ClassResults(lab_id=lab_id, title=title, steps=steps)
    if earlier := earlier_results(folder):
        check_same_lab(earlier, results, folder)
        results = replace(earlier, lab_id=lab_id, title=title, steps=steps, notices=[])
    results.rubric = list(scenario.suite.rubric)
    results.lab_digests = lab.released_digests | {scenario.digest}
    _apply(options, results, download.layout)
    export = None
    if options.gradebook:
        export = Export(options.gradebook, [lab_id, title], results.column)
        if not options.replace_marks:
            check_is_recent(export, results)
        results.gradebook = export.class_list
        results.column_points = None if results.chosen_points else export.maximum()
    elif not results.gradebook:
        results.column_points = None
    if results.gradebook:
        check_fit(download.layout, results.gradebook)
    return results, export, MarksSheet(folder.path, results.rubric, results.out_of)


def _apply(options: GradeOptions, results: ClassResults, layout: str) -> None:
    has_times = layout in ("blackboard", "brightspace")
    if options.due and not has_times:
        message = "--due needs a Blackboard or Brightspace download: no other has the times."
        fix = f"Canvas and Moodle say what is late. For other work, fill in `days late` in {SHEET}."
        raise PracticumError(message, fix)
    late = {
        "due": options.due,
        "penalty": options.late_penalty,
        "cap": options.late_cap,
        "grace_minutes": options.grace,
    }
    given = {name: value for name, value in late.items() if value is not None}
    results.late_policy = replace(results.late_policy, **given)
    if has_times and results.late_policy.penalty and not results.late_policy.due:
        message = "A late penalty needs the time at which the work was due."
        raise PracticumError(message, "Add --due 'YYYY-MM-DD HH:MM'.")
    results.column = options.column or results.column
    results.chosen_points = options.out_of or results.chosen_points
    results.timeout = options.timeout or results.timeout
    results.memory = options.memory or results.memory
    results.roster = read_roster(options.roster) if options.roster else results.roster
    if options.strict_imports is not None:
        results.strict_imports = options.strict_imports


def _chosen(
    download: Download,
    saved: Mapping[str, ResultSummary],
    results: ClassResults,
    sheet: MarksSheet,
    only: Sequence[str],
) -> list[Attempt]:
    if not only:
        return download.attempts
    known = {name: result.submission for name, result in saved.items()}
    known |= {attempt.submission.id: attempt.submission for attempt in download.attempts}
    students = match([*known.values()], results.gradebook, results.roster).students
    share_within_groups(students, sheet.entries_for(students))
    wanted = {s.submission.id for s in StudentFinder(students).all_of(only) if s.submission}
    return [attempt for attempt in download.attempts if attempt.submission.id in wanted]


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _setup(
    lab: Scenario, private: list[Path], options: GradeOptions, results: ClassResults
) -> Setup:
    file = Path(lab.source).resolve()
    return Setup(
        read_text(file, MAX_FILE_BYTES),
        file.name,
        options.python,
        read_text(options.requirements, MIB) if options.requirements else None,
        "sandbox" if options.sandbox else "none",
        results.timeout,
        Limits(results.memory * MIB) if results.memory else Limits(),
        # The lab's folder usually holds its reference solution.
        tuple(str(path.resolve()) for path in (file.parent, *private)),
        tuple(lab.files.items()),
    )


def _facts(download: Download, options: GradeOptions) -> list[str]:
    layout = download.layout
    source = "a folder of submissions" if layout == "folder" else f"a {layout.title()} download"
    return [f"from {source}", "sandboxed" if options.sandbox else "run without a sandbox"]
