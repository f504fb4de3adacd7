"""Grades a student's work against a scenario. It reads and writes no workspace state."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack

from practicum.grading.outcomes import Outcome, Run
from practicum.runner.environment import RunEnvironment
from practicum.runner.programs import Submission
from practicum.scenario.graph import Scenario, Step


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
        from practicum.grading.players import ProgramPlayer, play_built_in
        from practicum.grading.runs import Player, run_steps

        play: Player = play_built_in
        if environment:
            play = running.enter_context(ProgramPlayer(environment, scenario, run))
        yield from run_steps(scenario, spoken, play, run)
    if cases := [step for step in steps if step.browser is not None]:
        from practicum.grading.browser import run_browser_steps

        yield from run_browser_steps(scenario, cases, submission, run)
