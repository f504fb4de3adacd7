"""Grades the reference and the starter for real, then sets the simulated students on the lab."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from practicum.authoring.audit.traffic import Recording
from practicum.authoring.audit.verdicts import verdicts
from practicum.grading.audit_results import Audit, Trial
from practicum.grading.grade import grade
from practicum.grading.outcomes import Run, new_attempt_id
from practicum.grading.plan import plan
from practicum.grading.results import Score
from practicum.runner.programs import Submission, program_for
from practicum.scenario.graph import Scenario, Step
from practicum.support.errors import PracticumError
from practicum.workspace.init import init_workspace
from practicum.workspace.paths import DEFAULT_HARNESS, Lab

SEEDS = 3


def audit_lab(
    scenario: Scenario,
    reference: Path,
    starter: Path | None,
    python: str,
    on_progress: Callable[[str], None] = lambda doing: None,
) -> Audit:
    """`reference` and `starter` are copies of project/. Neither is changed."""
    if not plan(scenario):
        raise PracticumError("This scenario has no steps to grade.", "Give a step a `user` line.")
    if scenario.suite.requires_harness and not (reference / Path(DEFAULT_HARNESS).name).is_file():
        fix = "Name the folder that holds it, which is a copy of project/."
        raise PracticumError(f"{reference} has no project_harness.py.", fix)
    # No seed changes a version 1 lab, and none changes a browser case that has no template.
    seeds = range(scenario.seed, scenario.seed + (SEEDS if scenario.redraw else 1))
    trials, recordings = [], []
    for seed in seeds:
        on_progress(f"the reference, on seed {seed}")
        drawn = scenario.with_seed(seed)
        is_repeat = seed != scenario.seed and drawn.suite.browser == scenario.suite.browser
        steps = [step for step in plan(drawn) if not (is_repeat and step.browser)]
        if steps:
            trial, recorded = _try_out(drawn, steps, reference, python)
            trials.append(trial)
            recordings.append(recorded)
    audit = Audit(scenario.suite.title, trials)
    if starter is not None:
        on_progress("the starter")
        audit.starter = _try_out(scenario, plan(scenario), starter, python)[0]
    if audit.reference_passes:
        on_progress("simulated students")
        # A lab with no harness, such as one of browser cases, leaves no traffic to alter.
        audit.students = verdicts(scenario, recordings) if any(recordings) else []
    return audit


def _try_out(
    scenario: Scenario, steps: list[Step], project: Path, python: str
) -> tuple[Trial, list[Recording]]:
    recordings: list[Recording] = []
    with tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True) as scratch:
        workspace = init_workspace(Path(scratch)).workspace
        skipped = shutil.ignore_patterns(".venv", "venv", ".git", "__pycache__")
        copy = partial(shutil.copytree, dirs_exist_ok=True, copy_function=shutil.copyfile)
        copy(project, workspace.project, ignore=skipped)
        harness, lab = workspace.root / DEFAULT_HARNESS, Lab(workspace.root, "lab01")
        # A missing file is graded as a harness that fails, not as no harness being wanted.
        suite = scenario.suite
        wanted = not suite.command and (suite.requires_harness or harness.exists())
        program = program_for(harness if wanted else None, suite.command)
        submission = Submission(workspace.root, program, python, lab.logs, lab.results)
        run = Run(
            new_attempt_id(),
            suite.timeout_seconds,
            on_trace=lambda trace: recordings.append(Recording.of(scenario, trace)),
        )
        results = [outcome.result for outcome in grade(scenario, steps, submission, run)]
    score = Score.of(results)
    failures = [result for result in results if result.status != "passed"]
    trial = Trial(scenario.seed, score.earned, score.possible, failures)
    return trial, [recording for recording in recordings if recording.steps]
