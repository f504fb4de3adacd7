"""Grades the author's own programs for real, each in a fresh copy."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from practicum.authoring.audit.results import Trial
from practicum.grading.grade import grade
from practicum.grading.outcomes import Outcome, Run, new_attempt_id
from practicum.grading.results import Score
from practicum.runner.environment import RunEnvironment
from practicum.runner.imports import leading_imports
from practicum.runner.programs import Submission, program_for
from practicum.scenario.graph import Scenario, Step
from practicum.workspace.init import init_workspace
from practicum.workspace.paths import Lab, Workspace, find_entry
from practicum.workspace.provided import put_back

_SKIPPED = shutil.ignore_patterns(".venv", "venv", ".git", "__pycache__")


class _KeptEnvironment(RunEnvironment):
    """Outlasts a run, so that the next need not start Python and import its libraries again."""

    def __init__(self, submission: Submission, model_name: str) -> None:
        super().__init__(submission, model_name)
        self._listeners = (self.model, self.user, self.search)

    def __enter__(self) -> Self:
        # A run's server closes the sockets that it is given.
        self.model, self.user, self.search = (listener.dup() for listener in self._listeners)
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def close(self) -> None:
        super().__exit__()


class Trials(ExitStack):
    """A scratch workspace, in which one program after another is graded."""

    def __init__(self, python: str) -> None:
        super().__init__()
        self._python = python
        scratch = tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True)
        self._scratch = Path(self.enter_context(scratch)).resolve()
        self._blank = init_workspace(self._scratch / "blank").workspace
        self._workspace = Workspace(self._scratch / "course")
        #: Only the latest is kept, since one with a framework takes hundreds of megabytes.
        self._kept: dict[object, RunEnvironment] = {}
        self._closing = self.enter_context(ExitStack())

    def run(
        self, scenario: Scenario, steps: list[Step], layers: Sequence[Path], *, is_right: bool
    ) -> tuple[Trial, list[Outcome]]:
        """project/ is made of `layers`, each laid over the one before it."""
        replies = (item for step in steps for item in step.replies)
        may_wait = bool(scenario.random_faults) or any(item.fault for item in replies)
        for skips_waits in (True, False) if may_wait else (False,):
            run = Run(new_attempt_id(), scenario.suite.timeout_seconds, skips_waits=skips_waits)
            submission = self._lay_out(scenario, layers)
            outcomes = [*grade(scenario, steps, submission, run, self._environment)]
            results = [outcome.result for outcome in outcomes]
            failures = [result for result in results if result.status != "passed"]
            # Otherwise it may be one that watches the clock, and has to wait for real.
            if is_right != bool(failures):
                break
        score = Score.of(results)
        return Trial(scenario.seed, score.earned, score.possible, failures), outcomes

    def _lay_out(self, scenario: Scenario, layers: Sequence[Path]) -> Submission:
        workspace = self._workspace
        for path in [*workspace.root.glob("*")]:  # the folder stays, as kept interpreters are in it
            remove = shutil.rmtree if path.is_dir() and not path.is_symlink() else os.unlink
            remove(path)
        _copy(self._blank.root, workspace.root)
        suite, lab = scenario.suite, Lab(workspace.root, "lab01")
        for folder in layers:
            if find_entry(folder, suite.entry).exists():  # it may be there in its other form
                workspace.entry(suite.entry).unlink(missing_ok=True)
            _copy(folder, workspace.project)
        put_back(lab, suite.provided)
        harness = workspace.entry(suite.entry)
        # A missing file is graded as a harness that fails, not as no harness being wanted.
        wanted = not suite.command and (suite.requires_harness or harness.exists())
        program = program_for(harness if wanted else None, suite.command)
        return Submission(workspace.root, program, self._python, lab.logs, lab.results)

    def _environment(self, submission: Submission, model_name: str) -> RunEnvironment:
        key = submission, model_name, *leading_imports(submission.harness)
        # Windows ties a socket, and its copies, to the first event loop that serves it.
        if key not in self._kept or sys.platform == "win32":
            self._closing.close()
            environment = _KeptEnvironment(submission, model_name)
            self._closing.callback(environment.close)
            self._kept = {key: environment}
        return self._kept[key]


def _copy(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=_SKIPPED, copy_function=_copy_file, dirs_exist_ok=True)
    for folder, _, _ in os.walk(target):
        _make_writable(folder)


def _copy_file(source: str, target: str) -> None:
    _make_writable(shutil.copy(source, target))


def _make_writable(path: str) -> None:
    """An installed lab may be read-only."""
    os.chmod(path, os.stat(path).st_mode | stat.S_IWUSR)
