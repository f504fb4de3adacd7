"""Grades the author's programs for real, then sets the simulated students on the lab."""

from collections.abc import Callable, Iterator
from pathlib import Path

from practicum.authoring.audit.findings import simulate
from practicum.authoring.audit.replay import ReferenceRun
from practicum.authoring.audit.results import Audit, Solution, Trial
from practicum.authoring.audit.trials import run_project, trial_of
from practicum.authoring.lab_folder import LabFolder
from practicum.grading.outcomes import Outcome
from practicum.grading.plan import plan
from practicum.scenario.graph import Scenario, Step
from practicum.support.errors import PracticumError
from practicum.workspace.paths import DEFAULT_HARNESS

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
    lab = LabFolder(Path(scenario.source))
    solutions = dict.fromkeys(lab.solutions("right"), True)
    solutions |= dict.fromkeys(lab.solutions("wrong"), False)
    draws = [*_draws(scenario)]

    audit, runs = Audit(scenario.suite.title, []), []
    for drawn, steps in draws:
        on_progress(f"the reference, on seed {drawn.seed}")
        trial, outcomes = _try_out(drawn, steps, [reference], python, is_right=True)
        audit.reference.append(trial)
        traces = {item.result.id: item.trace for item in outcomes if item.trace}
        # A lab with no harness, such as one of browser cases, leaves nothing to edit.
        if traces and all(trace.by_harness for trace in traces.values()):
            runs.append(ReferenceRun(drawn, traces))
    if starter is not None:
        on_progress("the starter")
        audit.starter = _try_out(scenario, plan(scenario), [starter], python, is_right=False)[0]
    if not audit.reference_passes:
        return audit
    for folder, is_right in solutions.items():
        on_progress(name := f"{folder.parent.name}/{folder.name}")
        # Marks are given on seeds that students have not seen, and on every step.
        whole = [(one, plan(one)) for one, steps in draws[1:] if steps] or draws[:1]
        tried = (_try_out(*draw, [reference, folder], python, is_right=is_right) for draw in whole)
        audit.solutions.append(Solution(name, is_right, [trial for trial, _ in tried]))
    if runs:
        on_progress("simulated students")
        audit.students, audit.right_students = simulate(runs)
    return audit


def _draws(scenario: Scenario) -> Iterator[tuple[Scenario, list[Step]]]:
    """The lab on each seed that changes it, with the steps that are worth running again."""
    yield scenario, plan(scenario)
    for seed in range(scenario.seed + 1, scenario.seed + SEEDS) if scenario.redraw else ():
        drawn = scenario.with_seed(seed)
        has_same_cases = drawn.suite.browser == scenario.suite.browser
        if steps := [step for step in plan(drawn) if not (step.browser and has_same_cases)]:
            yield drawn, steps


def _try_out(
    scenario: Scenario, steps: list[Step], layers: list[Path], python: str, *, is_right: bool
) -> tuple[Trial, list[Outcome]]:
    replies = (item for step in steps for thread in step.threads for item in thread.script)
    may_wait = bool(scenario.random_faults) or any(item.fault for item in replies)
    outcomes = run_project(scenario, steps, layers, python, skip_waits=may_wait)
    if may_wait and is_right == bool(trial_of(scenario, outcomes).failed_steps):
        # A program that watches the clock may act otherwise when it has really waited.
        outcomes = run_project(scenario, steps, layers, python, skip_waits=False)
    return trial_of(scenario, outcomes), outcomes
