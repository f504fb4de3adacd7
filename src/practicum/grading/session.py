"""One process's side of a graded run: the user gives the prompts, and all goes into a trace."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol

import msgspec
from msgspec.structs import replace

from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest, Message
from practicum.grading.stand_ins import step_played
from practicum.grading.together import Barrier
from practicum.grading.trace import PlayedStep, StepTrace, Trace
from practicum.grading.transcript import clip
from practicum.runner.results import ProcessResult
from practicum.scenario.graph import Scenario, Step
from practicum.simulator.cursors import SideCalls
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.simulator.journal import MemoryJournal
from practicum.simulator.route import HARNESS, Client
from practicum.simulator.simulation import NO_DELAY, Observer, Settings, Simulation
from practicum.simulator.tools import run_tool
from practicum.support.files import MIB

MAX_REQUESTS = 500
MAX_SERVICE_CALLS = 5000
MAX_PROMPT_READS = 2000
MAX_TRAFFIC_BYTES = 128 * MIB
MAX_MESSAGES = 500_000


class Program(Protocol):
    """What a session needs of the running program."""

    def restart_timer(self) -> None: ...

    def stop(self, reason: str) -> None: ...

    def take_output(self) -> str: ...


class GradedSession(Observer):
    def __init__(
        self,
        scenario: Scenario,
        played: Sequence[PlayedStep],
        side_calls: SideCalls | None = None,
        on_step: Callable[[Step], None] = lambda step: None,
    ) -> None:
        self.scenario = scenario
        self.steps = [step_played(scenario, item) for item in played]
        self.trace = Trace([*played])
        settings = Settings(NO_DELAY, max_request_bytes=8 * MIB)
        self.simulation = Simulation(scenario, settings, MemoryJournal(1_000_000), self)
        self.session = self.simulation.default_session = self.simulation.open_session()
        known = side_calls or SideCalls()
        self.session.cursors = replace(self.session.cursors, graded=True, side_calls=known)
        #: None for a run in memory.
        self.program: Program | None = None
        self.barrier = Barrier(())
        #: How much waiting before retries may be skipped in a step, and when how much was.
        self.skippable_seconds = 0.0
        self._skipped: list[tuple[float, float, Step | None]] = []
        self._on_step = on_step
        #: For each step that was reached, the session's records before it.
        self._records_before: list[int] = []
        self._this_step: Counter[str] = Counter()
        self._all_steps: Counter[str] = Counter()
        self._depths: dict[int | None, int] = {None: 0}
        self._messages: dict[Message, Message] = {}
        self._is_stopped = False

    @property
    def step(self) -> Step | None:
        return self.steps[self.trace.reached - 1] if self.trace.reached else None

    def give_all_prompts(self) -> str:
        """For a program that reads them as lines of input. Its requests tell which one it is on."""
        self.trace.prompts_at_once = True
        first, *rest = self.steps
        assert first.entry is not None
        cursors = self.session.cursors.begin(first.entry, first)
        self.session.cursors = replace(cursors, given_ahead=tuple(rest))
        return "".join(f"{step.prompt}\n" for step in self.steps)

    def next_input(self) -> dict[str, Any] | None:
        """The `user-input` reply, or None when no prompts remain."""
        if self.is_complete():
            return None
        if self._prompt_is_spent():
            self.give(self.steps[self.trace.reached])
        return self.session.user_input()

    def is_complete(self) -> bool:
        """It changes nothing, so it can be asked at any time."""
        self._this_step["reads"] += 1
        if self._this_step["reads"] > MAX_PROMPT_READS:
            self._stop(f"it read the same prompt {MAX_PROMPT_READS:,} times without sending it")
        return self.trace.reached == len(self.steps) and self._prompt_is_spent()

    def send(self, request: ChatRequest, at: float = 0.0, client: Client = HARNESS) -> Exchange:
        """A request that comes by no server, at this moment of the caller's own clock."""
        exchange = self.simulation.answer(self.session, request, client)
        exchange.received = exchange.answered = at
        if exchange.rejection:
            self.simulation.rejected(self.session, exchange)
        self.exchanged(exchange)
        self.simulation.delivered(self.session, exchange, whole=True)
        return exchange

    def confirm(self, question: str) -> bool:
        answer = self.step is None or self.step.approve is not False
        self._use(ServiceCall("question", (question,), result="yes" if answer else "no"))
        return answer

    def call_tool(
        self, name: str, arguments: dict[str, Any], via: Literal["function", "mcp"]
    ) -> ServiceCall:
        return self._use(run_tool(self.scenario, name, arguments, via))

    def skip_wait(self, seconds: float) -> bool:
        """Whether the program may go on at once. The trace will show that it waited."""
        last = self.trace.exchanges[-1] if self.trace.exchanges else None
        if not (self.skippable_seconds and last and last.lost_to):
            return False
        self._skipped.append((time.monotonic(), seconds, self.step))
        if (
            sum(wait for _, wait, step in self._skipped if step is self.step)
            > self.skippable_seconds
        ):
            self._stop("it would still be waiting when its time is up")
        return True

    def searched(self, query: str) -> None:
        self._use(ServiceCall("search", (query,)))

    def exchanged(self, exchange: Exchange) -> None:
        if self._is_stopped:
            return
        if self.trace.prompts_at_once and (now := self.session.cursors.step) is not self.step:
            assert now is not None
            self._begin(now)
        exchange.step = exchange.step or (self.step.id if self.step else None)
        self.trace.exchanges.append(exchange)
        if request := exchange.request:
            # A history is sent again and again, and is kept only once.
            request.messages = [self._messages.setdefault(item, item) for item in request.messages]
            request.body = {}
            self._all_steps["messages"] += len(request.messages)
        self._this_step["requests"] += 1
        self._all_steps["bytes"] += exchange.size
        self._check_limits(exchange)

    def called(self, call: ServiceCall) -> None:
        if self._is_stopped:
            return
        self.trace.calls.append(replace(call, step=self.step.id if self.step else None))
        self._this_step["calls"] += 1
        self._all_steps["bytes"] += sum(map(len, call.texts)) + len(str(call.arguments))
        if (
            self._this_step["calls"] > MAX_SERVICE_CALLS
            or self._all_steps["bytes"] > MAX_TRAFFIC_BYTES
        ):
            self._stop(
                f"it called the lab's services {self._this_step['calls']:,} times for one prompt"
            )

    def release(self, exchange: Exchange, send: Callable[[], None]) -> None:
        self.barrier.arrive(exchange, send)

    def finish(self, result: ProcessResult) -> Trace:
        trace = self.trace
        self._file_output(result.output)
        for moment, seconds, _ in reversed(self._skipped):
            for exchange in (item for item in trace.exchanges if item.received >= moment):
                exchange.received += seconds
                exchange.answered += seconds
        trace.ending, trace.events, trace.files = (
            result.ending,
            [*map(clip, result.events)],
            result.files,
        )
        return trace

    def evidence(self, part: StepTrace) -> list[dict[str, Any]]:
        """A step's lines for evidence.jsonl. One that is judged on its whole path has them all."""
        records = self.simulation.journal.read(self.session.log)
        starts = [*self._records_before, *[len(records)] * (len(self.steps) + 1)]
        is_whole = part.exchanges is self.trace.exchanges
        own = records if is_whole else records[starts[part.index] : starts[part.index + 1]]
        is_last = is_whole or part.index == max(0, self.trace.reached - 1)
        events = [event | {"component": "student-harness"} for event in self.trace.events]
        return [*map(msgspec.json.decode, own), *events * is_last]

    def _prompt_is_spent(self) -> bool:
        if self.step is None:
            return True
        if self.scenario.policy.refuses_mismatches:
            return self.session.cursors.pending is None
        return self._this_step["requests"] > 0

    def give(self, step: Step) -> None:
        entry, cursors = step.entry, self.session.cursors
        assert entry is not None
        if self.scenario.policy.refuses_mismatches:
            state, wanted = self.scenario.states[cursors.position.state], step.option.id
            offered = (item for item in state.options if item.option and item.option.id == wanted)
            if (entry := next(offered, None)) is None:
                message = (
                    f"The conversation has left the lab's path: the next prompt, '{wanted}', is "
                    f"not offered in the state '{state.name}'. Check your last request."
                )
                raise ApiError(409, "invalid_interaction_state", message)
        self._begin(step)
        has_threads = not self.scenario.policy.refuses_mismatches
        self.simulation.select(self.session, entry, step if has_threads else None)

    def _begin(self, step: Step) -> None:
        if self.program:
            self._file_output(self.program.take_output())
            self.program.restart_timer()
        reached = self.steps.index(step) + 1
        records = self.session.events if self.trace.reached else 0
        self._records_before += [records] * (reached - self.trace.reached)
        self.trace.reached = reached
        self._this_step.clear()
        self.barrier.open()
        self.barrier = Barrier(step.expect.together)
        self._on_step(step)

    def _file_output(self, text: str) -> None:
        self.trace.printed[self.step.id if self.step else ""] = text

    def _use(self, call: ServiceCall) -> ServiceCall:
        self.simulation.called(self.session, replace(call, received=time.monotonic()))
        return call

    def _check_limits(self, exchange: Exchange) -> None:
        count, step = self._this_step["requests"], self.step
        is_large = (
            self._all_steps["bytes"] > MAX_TRAFFIC_BYTES
            or self._all_steps["messages"] > MAX_MESSAGES
        )
        if count > MAX_REQUESTS:
            self._stop(f"it sent {count} requests for one prompt without moving on")
        elif is_large:
            most = f"{MAX_MESSAGES:,} messages or {MAX_TRAFFIC_BYTES >> 20} MiB"
            self._stop(f"its requests came to more than {most} in all")
        if step and exchange.caller and exchange.thread and exchange.answer:
            depth = self._depths.get(exchange.follows, 0) + (not exchange.by_chance)
            self._depths[exchange.number] = depth
            thread = step.thread(exchange.thread)
            if thread.ends_in_giving_up and depth > step.request_allowance(thread):
                self._stop(f"it was still going after {depth - 1} requests for one prompt")

    def _stop(self, reason: str) -> None:
        if self.program:
            self._is_stopped = True
            self.program.stop(reason)
