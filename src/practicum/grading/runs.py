"""Plays a lab's steps: a whole conversation in one process, and another only when needed."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from practicum.grading.checks.facts import may_be_forbidden
from practicum.grading.guesses import guesses
from practicum.grading.judge import JudgedStep, is_better, judge
from practicum.grading.outcomes import Outcome, Run
from practicum.grading.results import StepResult, unmarked
from practicum.grading.session import GradedSession
from practicum.grading.side_calls import learnt
from practicum.grading.stand_ins import StandIns
from practicum.grading.trace import PlayedStep, Trace
from practicum.runner.results import InfrastructureError
from practicum.scenario.graph import Scenario, Step
from practicum.simulator.cursors import SideAnswer, SideCalls

#: Runs a program once, on a session that it makes with the function that it is given.
Player = Callable[[Callable[[], GradedSession]], tuple[GradedSession, Trace]]

#: How often a path is played, at most, as its side calls become known.
_MAX_PLAYS = 5
#: Each costs a run of the program.
_MAX_GUESSES = 16


def run_steps(scenario: Scenario, steps: list[Step], player: Player, run: Run) -> Iterator[Outcome]:
    numbers = itertools.count()
    quietly = run._replace(on_start=lambda step: None)
    for path, marked in _paths(scenario, steps):
        best = latest = _Play(scenario, path, marked, player, run, next(numbers), SideCalls())
        guessed: set[SideAnswer] = set()
        for _ in range(_MAX_PLAYS - 1):
            if all(result.status == "passed" for result in best.results) or latest.problem:
                break
            side_calls = latest.with_a_guess(guessed) or learnt(latest.side_calls, latest.judged)
            if side_calls is None and latest is best and latest.may_have_been_held_up:
                side_calls = latest.side_calls
            if side_calls is None:
                break
            latest = _Play(scenario, path, marked, player, quietly, next(numbers), side_calls)
            best = latest if is_better(latest.results, best.results) else best
        for step in path:
            if step.id in marked:
                yield best.outcomes.get(step.id) or Outcome(
                    unmarked(step, "error", best.problem), []
                )


def _paths(scenario: Scenario, steps: list[Step]) -> Iterator[tuple[list[Step], set[str]]]:
    """Each path, with the steps that are marked on it."""
    if scenario.policy.refuses_mismatches:
        yield from ((step.path(), {step.id}) for step in steps)
        return
    # Each path is worked out once, from the steps that no other selected step comes after.
    passed_through: set[str] = set()
    paths = []
    for step in reversed(steps):
        if step.id not in passed_through:
            paths.append(step.path())
            passed_through.update(earlier.id for earlier in paths[-1])
    waiting = {step.id for step in steps}
    for path in reversed(paths):
        marked = waiting.intersection(step.id for step in path)
        waiting -= marked
        yield path, marked


def _progress(judged: JudgedStep) -> tuple[float, int, int, bool]:
    passed = sum(check.passed for check in judged.verdict.checks)
    asked = sum(item.thread is not None for item in judged.part.exchanges)
    return (
        judged.result(with_transcript=False).score or 0,
        passed,
        asked,
        judged.part.ending.status == "completed",
    )


class _Play:
    """Plays a path once, when it is made."""

    def __init__(
        self,
        scenario: Scenario,
        path: list[Step],
        marked: set[str],
        player: Player,
        run: Run,
        number: int,
        side_calls: SideCalls,
    ) -> None:
        self.side_calls = side_calls
        self.judged: list[JudgedStep] = []
        self.outcomes: dict[str, Outcome] = {}
        #: Why the steps that have no outcome could not be graded.
        self.problem: str | None = None
        self._scenario, self._player, self._run, self._number = scenario, player, run, number
        self._waiting, self._stand_ins = set(marked), StandIns(path)
        try:
            for first, step in enumerate(path):
                while step.id in self._waiting:
                    rest = (PlayedStep(one.id, one.id in self._waiting) for one in path[first:])
                    self._run_process([*self._stand_ins.lead_in(first), *rest])
        except InfrastructureError as error:
            self.problem = str(error)

    @property
    def results(self) -> list[StepResult]:
        return [outcome.result for outcome in self.outcomes.values()]

    @property
    def may_have_been_held_up(self) -> bool:
        """A busy machine lengthens a wait now and then, but seldom the same one twice."""
        checks = (check for judged in self.judged for check in judged.verdict.checks)
        return any(one.kind == "backoff" and not (one.passed or one.caused_by) for one in checks)

    def with_a_guess(self, tried: set[SideAnswer]) -> SideCalls | None:
        """Its side calls, with an answer that takes the program further in a step that failed."""
        if not self._run.tries_guesses:
            return None
        known = self.side_calls
        for judged in (judged for judged in self.judged if not judged.is_sound):
            if (room := _MAX_GUESSES - len(tried)) == 0:
                break
            untried = [
                one for one in dict.fromkeys(guesses(self._scenario, judged)) if one not in tried
            ]
            index, so_far = judged.part.index, _progress(judged)
            for guess in untried[:room]:
                tried.add(guess)
                side_calls = replace(known, answers=(guess, *known.answers))
                again = self._cut_short(judged.part.whole, index + 1, side_calls)
                steps = judge(self._scenario, again).steps[index:]
                if steps and _progress(steps[0]) > so_far:
                    return side_calls
        return None

    def _cut_short(self, trace: Trace, count: int, side_calls: SideCalls) -> Trace:
        """The process again, with only its first steps. Nothing in it is marked."""
        self._run.checkpoint()
        steps = trace.steps[:count]
        return self._player(partial(GradedSession, self._scenario, steps, side_calls))[1]

    def _find_where_steps_end(self, session: GradedSession, trace: Trace) -> None:
        """A command may hold its output back, so only a shorter run shows what a step printed."""
        printed = "".join(trace.printed.values())
        reached = enumerate(session.steps[: trace.reached])
        suspects = (index for index, step in reached if may_be_forbidden(step.expect, printed))
        # How many steps to run: up to each of those, and through it.
        for count in sorted({count for index in suspects for count in (index, index + 1)} - {0}):
            is_whole = count == len(trace.steps)
            run = trace if is_whole else self._cut_short(trace, count, self.side_calls)
            trace.printed_until[trace.steps[count - 1].id] = "".join(run.printed.values())

    def _run_process(self, steps: list[PlayedStep]) -> None:
        self._run.checkpoint()
        new_session = partial(GradedSession, self._scenario, steps, self.side_calls, self._announce)
        session, trace = self._player(new_session)
        trace.play = self._number
        if trace.prompts_at_once:
            self._find_where_steps_end(session, trace)
        self._run.on_trace(trace)
        judgement = judge(self._scenario, trace)
        self.judged += judgement.steps
        for judged in judgement.steps:
            if judged.is_marked:
                self._waiting.remove(judged.step.id)
                evidence = session.evidence(judged.part) if self._run.keeps_details else []
                result = judged.result(with_transcript=self._run.keeps_details)
                self.outcomes[judged.step.id] = Outcome(result, evidence, trace)
        for obstacle in judgement.obstacles:
            self._stand_ins.ease(obstacle)

    def _announce(self, step: Step) -> None:
        if step.id in self._waiting:
            self._run.on_start(step)
