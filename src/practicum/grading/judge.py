"""Marks from traces alone. It is pure, so a saved run can be judged again."""

from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from practicum.grading.checks.history import History
from practicum.grading.checks.option_step import judge_option_step
from practicum.grading.checks.shortening import Shortening
from practicum.grading.checks.step import judge_step
from practicum.grading.mcp_server.judge import judge_case
from practicum.grading.results import Score, StepResult
from practicum.grading.scoring import Verdict, score_step
from practicum.grading.stand_ins import is_plain, step_played
from practicum.grading.trace import StepTrace, Trace, split
from practicum.grading.transcript import transcribe
from practicum.scenario.graph import Scenario, Step


class JudgedStep(NamedTuple):
    step: Step
    part: StepTrace
    verdict: Verdict

    @property
    def is_marked(self) -> bool:
        return self.part.whole.steps[self.part.index].marked

    @property
    def passed(self) -> bool:
        return all(item.passed for item in self.verdict.checks)

    @property
    def is_sound(self) -> bool:
        """Nothing went wrong in it, not even after its checks were met."""
        return self.passed and not self.verdict.causes

    def result(self, *, with_transcript: bool = True) -> StepResult:
        result = score_step(self.step, self.verdict, self.part)
        if with_transcript:
            transcribe(self.part, result)
        if not self.verdict.conversations:
            result.path = [step.option.id for step in self.step.path()]
        return result


class Judgement(NamedTuple):
    #: The steps that the process had a fair try at. Any others need a new process.
    steps: list[JudgedStep]
    #: Those that kept it from the others.
    obstacles: list[Step]


def judge(scenario: Scenario, trace: Trace) -> Judgement:
    steps, parts = [step_played(scenario, item) for item in trace.steps], split(trace)
    if scenario.policy.refuses_mismatches or not trace.by_harness:
        whole = replace(parts[-1], exchanges=trace.exchanges)
        verdict = judge_option_step(scenario, steps[-1], whole)
        return Judgement([JudgedStep(steps[-1], whole, verdict)], [])
    history, judged = History(Shortening(scenario, trace)), list[JudgedStep]()
    for step, part in zip(steps, parts, strict=True):
        failed = (item.step for item in judged if not (is_plain(item.step) or item.passed))
        if _was_turned_away(part) and (spoilt := [*failed]):
            return Judgement(judged, spoilt)  # they may have left a history that no server takes
        verdict, history = judge_step(scenario, step, part, history)
        judged.append(JudgedStep(step, part, verdict))
        if part.index + 1 == trace.reached and _ended_on(judged[-1]):
            return Judgement(judged, [step])
    return Judgement(judged, [])


def _was_turned_away(part: StepTrace) -> bool:
    """Its requests were malformed, but for side calls."""
    unread = any(item.request is None for item in part.exchanges)
    return unread and not any(item.thread for item in part.exchanges)


def _ended_on(judged: JudgedStep) -> bool:
    """Returning is one way to give up on a step. After a finished one, it is leaving early."""
    finished = all(talk.closing for talk in judged.verdict.conversations)
    return judged.part.ending.status == "failed" or not (finished or is_plain(judged.step))


def marks(scenario: Scenario, traces: Collection[Trace]) -> dict[str, StepResult]:
    """The results of a run's marked steps."""
    cases = {step.id: step for step in scenario.graded_steps if step.server}
    best = {
        trace.server.step: judge_case(cases[trace.server.step], trace)
        for trace in traces
        if trace.server
    }
    for _, processes in groupby((one for one in traces if one.steps), lambda trace: trace.play):
        steps = (judged for trace in processes for judged in judge(scenario, trace).steps)
        play = {judged.step.id: judged.result() for judged in steps if judged.is_marked}
        if is_better(play.values(), [best[name] for name in play if name in best]):
            best |= play
    return best


def is_better(play: Collection[StepResult], earlier: Collection[StepResult]) -> bool:
    """Plays are compared whole. Step by step, a program could have the best of each."""

    def rank(results: Collection[StepResult]) -> tuple[int, float, int]:
        passed = sum(result.status == "passed" for result in results)
        return len(results), Score.of(results).earned, passed

    return rank(play) > rank(earlier)
