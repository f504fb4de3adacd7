"""Grades the reference and the starter for real, then sets the simulated students on the lab."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from practicum.authoring.audit.replay import failed_checks
from practicum.authoring.audit.students import STUDENTS, Occasion, Student
from practicum.authoring.audit.traffic import Recording
from practicum.grading.audit_results import Audit, Trial, Verdict
from practicum.grading.bench import Candidate
from practicum.grading.grade import grade
from practicum.grading.misconceptions import catalogue
from practicum.grading.outcomes import Run, new_attempt_id
from practicum.grading.plan import Step, plan
from practicum.grading.results import Score
from practicum.scenario.graph import Scenario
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
    seeds = range(scenario.seed, scenario.seed + (1 if scenario.format_version == 1 else SEEDS))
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
        baselines = [[failed_checks(item, item.requests) for item in own] for own in recordings]
        audit.students = [
            _verdict(name, student, recordings, baselines, scenario)
            for name, student in STUDENTS.items()
        ]
    return audit


def _try_out(
    scenario: Scenario, steps: list[Step], project: Path, python: str
) -> tuple[Trial, list[Recording]]:
    recordings: list[Recording] = []
    with tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True) as scratch:
        workspace = init_workspace(Path(scratch)).workspace
        skipped = shutil.ignore_patterns(".venv", "venv", ".git", "__pycache__")
        shutil.copytree(
            project,
            workspace.project,
            ignore=skipped,
            dirs_exist_ok=True,
            copy_function=shutil.copyfile,
        )
        harness, lab = workspace.root / DEFAULT_HARNESS, Lab(workspace.root, "lab01")
        # A missing file is graded as a harness that fails, not as no harness being wanted.
        wanted = not scenario.suite.command and (
            scenario.suite.requires_harness or harness.exists()
        )
        candidate = Candidate(
            workspace.root, harness if wanted else None, python, lab.logs, lab.results
        )
        run = Run(
            new_attempt_id(),
            scenario.suite.timeout_seconds,
            on_sitting=lambda *process: recordings.append(Recording.of(*process)),
        )
        results = [outcome.result for outcome in grade(scenario, steps, candidate, run)]
    score = Score.of(results)
    failures = [result for result in results if result.status != "passed"]
    return Trial(scenario.seed, score.earned, score.possible, failures), [
        r for r in recordings if r.steps
    ]


def _verdict(
    name: str,
    student: Student,
    recordings: list[list[Recording]],
    baselines: list[list[set[tuple[str, str]]]],
    scenario: Scenario,
) -> Verdict:
    catchers: set[str] = set()
    shown_in: list[str] = []
    tempted = False
    for own, own_baselines in zip(recordings, baselines, strict=True):
        for recording, rehearsed, baseline in zip(own, recordings[0], own_baselines, strict=False):
            pairs = list(zip(recording.steps, recording.requests, strict=True))
            altered = [
                student.habit(sent, Occasion(step, recording, rehearsed)) for step, sent in pairs
            ]
            changed = [
                step.id for (step, sent), new in zip(pairs, altered, strict=True) if new != sent
            ]
            tempted = tempted or student.tempted(recording)
            shown_in += changed
            if changed:
                catchers |= {step_id for step_id, _ in failed_checks(recording, altered) - baseline}
    entry, is_old = catalogue()[name], scenario.format_version == 1
    # A step that carries no points lets the student through with full marks.
    caught_by = [step.id for step in plan(scenario) if step.id in catchers and step.points]
    if caught_by:
        return Verdict(name, entry.name, "caught", caught_by)
    line = (entry.catch_v1 if is_old else None) or entry.catch
    return Verdict(
        name,
        entry.name,
        "slips-through" if shown_in or tempted else "does-not-apply",
        [],
        line,
        next(iter(shown_in), None),
        is_old and not entry.catch_v1,
    )
