"""Grades the author's programs for real, then sets the simulated students on the lab."""

from collections.abc import Callable, Iterator
from pathlib import Path

from practicum.authoring.audit.findings import simulate
from practicum.authoring.audit.reference import ReferenceRun
from practicum.authoring.audit.results import Audit, Solution
from practicum.authoring.audit.server_students import server_students
from practicum.authoring.audit.trials import Trials
from practicum.authoring.lab_folder import LabFolder
from practicum.grading.extras import check_extras
from practicum.grading.plan import plan
from practicum.scenario.graph import Scenario, Step
from practicum.support.errors import PracticumError
from practicum.workspace.paths import find_entry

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
    suite = scenario.suite
    entry = find_entry(reference, suite.entry)
    if suite.requires_harness and not (entry.is_file() or suite.entry in suite.provided):
        fix = "Name the folder that holds it, which is a copy of project/."
        raise PracticumError(f"{reference} has no {entry.name}.", fix)
    check_extras(scenario)
    lab = LabFolder(Path(scenario.source))
    solutions = dict.fromkeys(lab.solutions("right"), True)
    solutions |= dict.fromkeys(lab.solutions("wrong"), False)
    draws = [*_draws(scenario)]
    # Marks are given on seeds that students have not seen.
    unseen = [(drawn, plan(drawn)) for drawn, _ in draws[1:]] or draws

    audit, runs = Audit(scenario.suite.title, []), []
    with Trials(python) as trials:
        for drawn, steps in draws:
            on_progress(f"the reference, on seed {drawn.seed}")
            trial, outcomes = trials.run(drawn, steps, [reference], is_right=True)
            audit.reference.append(trial)
            traces = {item.result.id: item.trace for item in outcomes if item.trace}
            runs.append(ReferenceRun(drawn, traces))
        if starter is not None:
            on_progress("the starter")
            audit.starter = trials.run(*draws[0], [starter], is_right=False)[0]
        for folder, is_right in solutions.items() if audit.reference_passes else ():
            on_progress(name := f"{folder.parent.name}/{folder.name}")
            tried = (trials.run(*draw, [reference, folder], is_right=is_right) for draw in unseen)
            audit.solutions.append(Solution(name, is_right, [trial for trial, _ in tried]))
    if audit.reference_passes:
        on_progress("simulated students")
        if with_harness := [run for run in runs if run.has_harness]:
            simulate(audit, with_harness)
        if any(step.server for step in plan(scenario)):
            audit.students += server_students(runs)
    return audit


def _draws(scenario: Scenario) -> Iterator[tuple[Scenario, list[Step]]]:
    """The lab on each seed that changes it, with the steps that are worth running again."""
    yield scenario, plan(scenario)
    for seed in range(scenario.seed + 1, scenario.seed + SEEDS) if scenario.redraw else ():
        drawn = scenario.with_seed(seed)
        has_same_cases = drawn.suite.browser == scenario.suite.browser
        if steps := [step for step in plan(drawn) if not (step.browser and has_same_cases)]:
            yield drawn, steps
