"""Runs version 2 steps: a whole conversation in one process, and a new one only after a crash."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from practicum.chat.reply import Reply
from practicum.grading.checks.history import Ledger
from practicum.grading.checks.scripted_step import judge_scripted_step
from practicum.grading.checks.traffic import Traffic
from practicum.grading.conductors import ScriptConductor
from practicum.grading.evidence import FINISHED, Evidence
from practicum.grading.outcomes import Outcome, Run
from practicum.grading.plan import Step
from practicum.grading.results import unmarked
from practicum.grading.scoring import score_step
from practicum.grading.stage import Stage, evidence_records
from practicum.runner.programs import Command
from practicum.runner.results import InfrastructureError, ProcessResult
from practicum.scenario.graph import ALWAYS, Option, Scenario, Transition
from practicum.server.sessions import Exchange

_HELLO = Transition("(hello)", ALWAYS, Reply("I see."), None, Option("(hello)", "", "Hello."))
#: Gives a step some history when the harness crashes on all that came before it.
_GREETING = Step(_HELLO.id, "", 0, script=(_HELLO,))


def run_scripted_steps(
    scenario: Scenario, steps: list[Step], stage: Stage, run: Run
) -> Iterator[Outcome]:
    waiting = {step.id: step for step in steps}
    # Each path is worked out once, from the steps that no other selected step comes after.
    passed_through: set[str] = set()
    paths = []
    for step in reversed(steps):
        if step.id not in passed_through:
            paths.append(step.path())
            passed_through.update(earlier.id for earlier in paths[-1])
    for path in reversed(paths):
        try:
            yield from _Conversation(scenario, path, waiting, stage, run).outcomes()
        except InfrastructureError as error:
            for step in path:
                if waiting.pop(step.id, None):
                    yield Outcome(unmarked(step, "error", str(error)), [])


def _is_plain(step: Step) -> bool:
    only = step.script[0]
    return len(step.script) == 1 and not (
        only.fault or only.reply.calls or only.context_limit or only.guard
    )


def _made_plain(step: Step) -> Step:
    """The same prompt and closing words, with nothing between them to trip over.

    If there was nothing but closing words, they are what the harness tripped over.
    """
    entry = step.script[0]
    assert entry.without_harness is not None
    reply = _HELLO.reply if _is_plain(step) else entry.without_harness.reply
    return replace(step, script=(replace(entry.without_harness, option=entry.option, reply=reply),))


def _needs_whole_history(step: Step) -> bool:
    expect = step.expect
    return bool(
        step.script[0].context_limit or expect.keeps or expect.sequence or expect.minimum_messages
    )


def _was_turned_away(exchanges: list[Exchange]) -> bool:
    """Every request was malformed."""
    return bool(exchanges) and not any(item.request for item in exchanges)


class _Conversation:
    def __init__(
        self, scenario: Scenario, path: list[Step], waiting: dict[str, Step], stage: Stage, run: Run
    ) -> None:
        self.scenario = scenario
        self.path = path
        self.waiting = waiting
        self.stage = stage
        self.run = run
        #: What to play in place of a step that a process ended on: an easier one, or nothing.
        self.stand_ins: dict[str, Step | None] = {}

    def outcomes(self) -> Iterator[Outcome]:
        for first, step in enumerate(self.path):
            yield from self._until_marked(step, first)

    def _until_marked(self, step: Step, first: int) -> Iterator[Outcome]:
        while step.id in self.waiting:
            self.run.checkpoint()
            played = [*self._lead_in(first), *self.path[first:]]
            yield from self._judge(*self.stage.sit(partial(self._conductor, played)))

    def _conductor(self, played: list[Step]) -> ScriptConductor:
        conductor = ScriptConductor(self.scenario, played)
        conductor.by_content = isinstance(self.stage.environment.submission.program, Command)
        conductor.on_step = self._announce
        return conductor

    def _announce(self, step: Step) -> None:
        if step.id in self.waiting:
            self.run.on_start(step)

    def _lead_in(self, first: int) -> list[Step]:
        """The unmarked steps that give the first marked one its history."""
        earlier = [self.stand_ins.get(step.id, step) for step in self.path[:first]]
        if not self.stand_ins:
            return [step for step in earlier if step]
        usable = [step for step in earlier if step and not step.ends_in_giving_up]
        if not usable and self.path[first].expect.history and _GREETING.id not in self.stand_ins:
            return [_GREETING]
        return usable if any(map(_needs_whole_history, self.path[first:])) else usable[-1:]

    def _ease(self, step: Step) -> None:
        if _is_plain(step):
            # It is worth one more try only for a later step that needs what its prompt said.
            is_needed = step is not _GREETING and any(map(_needs_whole_history, self.path))
            hopeless = step.id in self.stand_ins or not is_needed
        else:
            hopeless = step.ends_in_giving_up
        self.stand_ins[step.id] = None if hopeless else _made_plain(step)

    def _judge(self, conductor: ScriptConductor, sitting: ProcessResult) -> Iterator[Outcome]:
        """Marks the steps that this process had a fair try at. The rest are left waiting."""
        steps, last = conductor.steps, max(0, conductor.index)
        # Returning is one way to give up on a step. After a finished one, it is leaving early.
        finished = Traffic(steps[last], conductor.exchanges[last]).closing is not None
        gave_up = not finished and not _is_plain(steps[last])
        resumes = conductor.index >= 0 and (sitting.ending.status == "failed" or gave_up)
        ledger, records = Ledger(), conductor.records()
        starts = [*conductor.records_before, *[len(records)] * (len(steps) + 1)]
        # Steps that were over before a crash keep the process's output, but not its ending.
        clean = replace(FINISHED, stdout=sitting.ending.stdout, stderr=sitting.ending.stderr)
        botched: list[Step] = []
        for index, step in enumerate(steps[: last + 1] if resumes else steps):
            exchanges = conductor.exchanges[index]
            if botched and _was_turned_away(exchanges):
                break  # they may have spoilt the history: try again without them
            ending = sitting.ending if index >= last else clean
            reached = index <= conductor.index
            evidence = Evidence(exchanges, ending, sitting.events, sitting.files, reached=reached)
            verdict = judge_scripted_step(self.scenario, step, evidence, ledger)
            if not _is_plain(step) and not all(item.passed for item in verdict.checks):
                botched.append(step)
            if self.waiting.pop(step.id, None):
                own = records[starts[index] : starts[index + 1]]
                events = sitting.events if index == last else []
                yield Outcome(
                    score_step(step, verdict, evidence), evidence_records(own, events), evidence
                )
        else:
            botched = [steps[last]] if resumes else []
        for step in botched:
            self._ease(step)
