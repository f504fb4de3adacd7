"""Grades one submission. The same code runs in a local worker, on a cluster and on Gradescope."""

import hashlib
import math
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from practicum.classroom.disclosure import Disclosure
from practicum.classroom.entry_point import entry_of
from practicum.classroom.first_causes import first_causes
from practicum.classroom.jobs import Marked, MarkingJob, Setup, pack, seed_for
from practicum.classroom.missing_imports import first_missing, reported_missing
from practicum.classroom.results import Marking, StepMark
from practicum.classroom.source_text import source_texts
from practicum.classroom.unpacking import Work, unpack
from practicum.grading.extras import check_extras
from practicum.grading.grade import grade
from practicum.grading.outcomes import Run, new_attempt_id
from practicum.grading.plan import plan
from practicum.grading.results import StepResult
from practicum.runner.environment import RunEnvironment
from practicum.runner.interpreter import find_python, prepare_interpreter
from practicum.runner.programs import Submission, program_for
from practicum.runner.sandbox.bubblewrap import Sandbox
from practicum.runner.sandbox.environment import ROOT, SandboxEnvironment
from practicum.runner.sandbox.unconfined import GuestEnvironment, OpenEnvironment
from practicum.runner.sandbox.view import KIT
from practicum.scenario.graph import Scenario
from practicum.scenario.load import parse_scenario
from practicum.submission.manifest import SOURCE_PREFIX
from practicum.support.errors import InvalidFile, PracticumError
from practicum.version import __version__
from practicum.workspace.paths import Lab

_SEEDS_TRIED = 20
_NOT_PACKAGED = (
    "This ZIP holds a report but no source, so there is nothing to run. "
    "`practicum verify` exports the score that it reports."
)


class _Steps(NamedTuple):
    results: list[StepResult]
    shown: list[StepResult]


class Marker:
    """Making one checks the set-up, and raises PracticumError if nothing could be graded."""

    def __init__(self, setup: Setup, checkpoint: Callable[[], None] = lambda: None) -> None:
        self._setup, self._checkpoint = setup, checkpoint
        self._lab = lab = parse_scenario(
            setup.lab_text, setup.lab_name, None, dict(setup.lab_files)
        )
        check_extras(lab)
        spoken = any(step.browser is None for step in plan(lab))
        optional = lab.suite.command or (lab.suite.browser and not lab.suite.requires_harness)
        self._entry = entry_of(lab)
        self._needs_harness = spoken and not optional
        self._kit = tempfile.TemporaryDirectory(prefix="practicum-kit-", ignore_cleanup_errors=True)
        kit, python = Path(self._kit.name), find_python(setup.python, setup.requirements)
        sandboxed = setup.confinement == "sandbox"
        self._interpreter = prepare_interpreter(python, kit, KIT if sandboxed else str(kit))
        if sandboxed:
            private = [*map(Path, setup.private), Path.home(), Path.cwd()]
            command = lab.suite.command or (lab.suite.server.command if lab.suite.server else ())
            self._sandbox = Sandbox(self._interpreter, kit, command, private, setup.limits)
            with SandboxEnvironment(self._sandbox, {}, self._submission(ROOT, None), lab.model):
                pass

    @property
    def fingerprint(self) -> str:
        """Of all but the submission that a mark depends on."""
        setup = self._setup
        facts = [__version__, self._lab.digest, self._interpreter.fingerprint, setup.confinement]
        return hashlib.sha256(repr([*facts, setup.timeout, setup.limits]).encode()).hexdigest()

    def mark(self, job: MarkingJob) -> Marked:
        suite = self._lab.suite
        server = suite.server.entry if suite.server else None
        try:
            work = unpack(job.uploads, self._entry, suite.provided, server)
        except PracticumError as error:
            return Marked(Marking(standing="unreadable", reason=str(error)))
        claim, write_ups, history, _ = work.documents
        marked = self._graded(job, work, Marking(standing="error", claim=claim, history=history))
        texts = source_texts(work.own_files, work.harness).items()
        marked.packed_sources = pack(
            {name.removeprefix(SOURCE_PREFIX): text for name, text in texts}
        )
        marked.write_ups = write_ups
        return marked

    def _graded(self, job: MarkingJob, work: Work, blank: Marking) -> Marked:
        if not work.files or (self._needs_harness and not work.harness):
            wanted = SOURCE_PREFIX + self._entry if self._needs_harness else "project folder"
            is_report = blank.claim and not work.files
            reason = _NOT_PACKAGED if is_report else f"There is no {wanted} in it."
            return Marked(replace(blank, standing="no-source", reason=reason))
        try:
            scenario = self._draw(seed_for(job.secret, work.digest))
            steps = self._run_confined(scenario, work)
            return self._summed_up(steps, work, replace(blank, seed=scenario.seed))
        except Exception as error:  # whatever went wrong, it costs only this submission
            told = isinstance(error, PracticumError | OSError)
            reason = str(error) if told else f"Grading failed: {error!r}"
            return Marked(replace(blank, reason=reason))

    def _draw(self, seed: int) -> Scenario:
        """A lab may fail for a rare draw of its variables, which is not the student's doing."""
        for offset in range(_SEEDS_TRIED):
            with suppress(InvalidFile):
                return self._lab.with_seed(seed + offset)
        return self._lab.with_seed(seed)

    def _run_confined(self, scenario: Scenario, work: Work) -> _Steps:
        sandboxes: list[SandboxEnvironment] = []

        def open_sandbox(_: Submission, model: str) -> RunEnvironment:
            inside = self._submission(ROOT, work.harness)
            sandboxes.append(SandboxEnvironment(self._sandbox, work.files, inside, model))
            return sandboxes[-1]

        openers: dict[str, Callable[[Submission, str], RunEnvironment]] = {
            "sandbox": open_sandbox,
            "guest": partial(GuestEnvironment, Path(self._kit.name)),
            "none": OpenEnvironment,
        }
        steps = self._run(scenario, work, openers[self._setup.confinement])
        if sandboxes and sandboxes[0].lost:
            # Once may be the machine's doing. If it happens again, it is the student's.
            steps = self._run(scenario, work, open_sandbox)
        return steps

    def _run(
        self,
        scenario: Scenario,
        work: Work,
        open_environment: Callable[[Submission, str], RunEnvironment],
    ) -> _Steps:
        steps = {step.id: step for step in plan(scenario)}
        disclosure = Disclosure(scenario)
        timeout = self._setup.timeout or scenario.suite.timeout_seconds
        run = Run(new_attempt_id(), timeout, checkpoint=self._checkpoint, on_trace=disclosure.saw)
        results, shown = {}, {}
        with tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True) as folder:
            root = Path(folder).resolve()
            if self._setup.confinement != "sandbox" or scenario.suite.browser:
                _write(work, root)
            submission = self._submission(root, work.harness)
            if self._setup.confinement == "sandbox":
                submission = submission._replace(sandbox=self._sandbox)
            with closing(
                grade(scenario, [*steps.values()], submission, run, open_environment)
            ) as graded:
                for outcome in graded:
                    results[outcome.result.id] = outcome.result
                    shown[outcome.result.id] = disclosure.shown(outcome)
        return _Steps([results[name] for name in steps], [shown[name] for name in steps])

    def _submission(self, root: Path, harness: str | None) -> Submission:
        lab = Lab(root, (self._lab.suite.lab_id or self._lab.id).lower())
        path = root / harness if harness and self._needs_harness else None
        program = program_for(path, self._lab.suite.command)
        return Submission(root, program, self._interpreter.executable, lab.logs, lab.results)

    def _summed_up(self, steps: _Steps, work: Work, marking: Marking) -> Marked:
        results = steps.results
        if faults := [step.infrastructure_error or "" for step in results if not step.graded]:
            return Marked(replace(marking, reason=faults[0]))
        marking.standing = "graded"
        marking.steps = {step.id: StepMark(step.status, step.score) for step in results}
        marking.possible = math.fsum(step.possible for step in results)
        marking.misconceptions = first_causes(results)
        marking.missing_module = reported_missing(results, work.files)
        if work.harness and not (marking.missing_module or marking.score):
            python, kit = self._interpreter.executable, Path(self._kit.name)
            marking.missing_module = first_missing(work.files, work.harness, python, kit)
        return Marked(marking, steps.shown, results if results != steps.shown else [])


def _write(work: Work, root: Path) -> None:
    for name, data in work.files.items():
        path = root / name
        if not path.resolve().is_relative_to(root):  # Windows reads some names in its own way
            raise PracticumError(f"{name} cannot be saved on this system.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(0o755)
