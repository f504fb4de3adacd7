"""Grades a student's work against a scenario. It reads and writes no workspace state."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack

from practicum.grading.bench import Bench, Candidate
from practicum.grading.outcomes import Outcome, Run
from practicum.grading.plan import Step
from practicum.scenario.graph import Scenario


def grade(
    scenario: Scenario,
    steps: Sequence[Step],
    candidate: Candidate,
    run: Run,
    open_bench: Callable[[Candidate, str], Bench] = Bench,
) -> Generator[Outcome, None, None]:
    """One outcome for each of `steps`, as soon as it is known. Close it to stop early."""
    spoken = [step for step in steps if step.browser is None]
    with ExitStack() as running:
        bench = None
        if spoken and (candidate.harness or scenario.suite.command):
            bench = running.enter_context(open_bench(candidate, scenario.model))
        # Imported only now, while the student's interpreter is starting.
        from practicum.grading.option_runs import run_option_steps
        from practicum.grading.scripted_runs import run_scripted_steps
        from practicum.grading.stage import Stage

        stage = running.enter_context(Stage(bench, scenario, run)) if bench else None
        if stage and scenario.format_version > 1:
            yield from run_scripted_steps(scenario, spoken, stage, run)
        else:
            yield from run_option_steps(scenario, spoken, stage, run)
    if cases := [step for step in steps if step.browser is not None]:
        from practicum.grading.browser import run_browser_steps

        yield from run_browser_steps(scenario, cases, candidate, run)
