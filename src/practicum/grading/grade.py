"""Grades a student's work against a scenario. It reads and writes no workspace state."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack

from practicum.grading.outcomes import Outcome, Run
from practicum.grading.plan import Step
from practicum.runner.environment import RunEnvironment
from practicum.runner.programs import Submission
from practicum.scenario.graph import Scenario


def grade(
    scenario: Scenario,
    steps: Sequence[Step],
    submission: Submission,
    run: Run,
    open_environment: Callable[[Submission, str], RunEnvironment] = RunEnvironment,
) -> Generator[Outcome, None, None]:
    """One outcome for each of `steps`, as soon as it is known. Close it to stop early."""
    spoken = [step for step in steps if step.browser is None]
    with ExitStack() as running:
        environment = None
        if spoken and submission.program:
            environment = running.enter_context(open_environment(submission, scenario.model))
        # Imported only now, while the student's interpreter is starting.
        from practicum.grading.option_runs import run_option_steps
        from practicum.grading.scripted_runs import run_scripted_steps
        from practicum.grading.stage import Stage

        stage = running.enter_context(Stage(environment, scenario, run)) if environment else None
        if stage and scenario.format_version > 1:
            yield from run_scripted_steps(scenario, spoken, stage, run)
        else:
            yield from run_option_steps(scenario, spoken, stage, run)
    if cases := [step for step in steps if step.browser is not None]:
        from practicum.grading.browser import run_browser_steps

        yield from run_browser_steps(scenario, cases, submission, run)
