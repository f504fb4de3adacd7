"""Grades the author's own programs for real, each in a copy."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from practicum.authoring.audit.results import Trial
from practicum.grading.grade import grade
from practicum.grading.outcomes import Outcome, Run, new_attempt_id
from practicum.grading.results import Score
from practicum.runner.programs import Submission, program_for
from practicum.scenario.graph import Scenario, Step
from practicum.workspace.init import init_workspace
from practicum.workspace.paths import DEFAULT_HARNESS, Lab

_SKIPPED = shutil.ignore_patterns(".venv", "venv", ".git", "__pycache__")


def run_project(
    scenario: Scenario, steps: list[Step], layers: Sequence[Path], python: str, *, skip_waits: bool
) -> list[Outcome]:
    """project/ is made of `layers`, each laid over the one before it."""
    with tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True) as scratch:
        workspace = init_workspace(Path(scratch)).workspace
        for folder in layers:
            shutil.copytree(
                folder, workspace.project, False, _SKIPPED, shutil.copyfile, dirs_exist_ok=True
            )
        harness, lab = workspace.root / DEFAULT_HARNESS, Lab(workspace.root, "lab01")
        # A missing file is graded as a harness that fails, not as no harness being wanted.
        suite = scenario.suite
        wanted = not suite.command and (suite.requires_harness or harness.exists())
        program = program_for(harness if wanted else None, suite.command)
        submission = Submission(workspace.root, program, python, lab.logs, lab.results)
        run = Run(new_attempt_id(), suite.timeout_seconds, skips_waits=skip_waits)
        return [*grade(scenario, steps, submission, run)]


def trial_of(scenario: Scenario, outcomes: list[Outcome]) -> Trial:
    results = [outcome.result for outcome in outcomes]
    score = Score.of(results)
    failures = [result for result in results if result.status != "passed"]
    return Trial(scenario.seed, score.earned, score.possible, failures)
