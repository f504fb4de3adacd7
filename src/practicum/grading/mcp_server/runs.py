"""Plays each case on a new server, so that none depends on another."""

from collections.abc import Iterator

from msgspec.structs import replace

from practicum.grading.mcp_server.judge import has_greeted, judge_case
from practicum.grading.outcomes import Outcome, Run
from practicum.grading.players import ProgramPlayer
from practicum.grading.results import unmarked
from practicum.grading.session import GradedSession
from practicum.grading.trace import ServerRecord, Trace
from practicum.harness.mcp_client import HEARD
from practicum.runner.programs import McpServer, Submission
from practicum.runner.results import InfrastructureError, ProcessResult
from practicum.scenario.graph import Scenario, Step


class ServerRuns:
    def __init__(
        self, scenario: Scenario, player: ProgramPlayer, submission: Submission, run: Run
    ) -> None:
        """`submission` has its paths as its own processes see them."""
        self._scenario, self._player, self._submission, self._run = (
            scenario,
            player,
            submission,
            run,
        )
        #: Of a server that never answered at all. It would only do the same again.
        self._silent: Trace | None = None

    def outcomes(self, steps: list[Step]) -> Iterator[Outcome]:
        for step in steps:
            self._run.checkpoint()
            self._run.on_start(step)
            try:
                trace = self._play(step)
            except InfrastructureError as error:
                yield Outcome(unmarked(step, "error", str(error)), [])
                continue
            self._run.on_trace(trace)
            yield Outcome(judge_case(step, trace), [], trace)

    def _play(self, step: Step) -> Trace:
        if self._silent and self._silent.server:
            return replace(self._silent, server=replace(self._silent.server, step=step.id))
        _, result = self._player.run(lambda: GradedSession(self._scenario, []), self._program(step))
        record = _record(step, result)
        trace = Trace([], ending=result.ending, by_harness=False, server=record)
        if result.ending.was_stopped and not has_greeted(record):
            self._silent = trace
        return trace

    def _program(self, step: Step) -> McpServer:
        tests, submission = self._scenario.suite.server, self._submission
        assert tests is not None
        assert step.server is not None
        named = submission.harness if tests.is_whole_program else None
        path = named or submission.root / "project" / tests.entry
        requests = [(str(call.method), call.params) for call in step.server.calls]
        return McpServer(path, tests.command, requests)


def _record(step: Step, result: ProcessResult) -> ServerRecord:
    record, raised = ServerRecord(step.id, [], [], [], [], []), ""
    parts = {"greeting": record.greeting, "tools": record.tools, "stray": record.stray}
    for event in (event for event in result.events if event["event_type"] == HEARD):
        part, line = (
            str(event.get("part")),
            str(event.get("line")).encode(errors="replace").decode(),
        )
        if part == "raised":
            raised = line
        elif part == "call":
            record.calls.append(line)
            record.raised.append(raised)
            raised = ""
        else:
            parts.get(part, []).append(line)
    return record
