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
    spoken = [step for step in steps if step.case is None]
    served = [step for step in steps if step.server]
    with ExitStack() as running:
        environment = None
        if (spoken or served) and submission.program:
            environment = running.enter_context(open_environment(submission, scenario.model))
        # Imported only now, while the student's interpreter is starting.
        from practicum.grading.mcp_server.runs import ServerRuns
        from practicum.grading.players import ProgramPlayer, play_built_in
        from practicum.grading.runs import run_steps

        if environment is None:
            yield from run_steps(scenario, spoken, play_built_in, run)
        else:
            player = running.enter_context(ProgramPlayer(environment, scenario, run))
            servers = ServerRuns(scenario, player, environment.submission, run)
            # Hidden cases come last: once a program has seen one, its feedback is cut short.
            yield from servers.outcomes([step for step in served if not step.hidden])
            yield from run_steps(scenario, spoken, player, run)
            yield from servers.outcomes([step for step in served if step.hidden])
    if cases := [step for step in steps if step.browser is not None]:
        from practicum.grading.browser import run_browser_steps

        yield from run_browser_steps(scenario, cases, submission, run)
