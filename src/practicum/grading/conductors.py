"""Plays the user for one process of a harness, and files each request under its step."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from practicum.chat.reply import ApiError, Reply
from practicum.chat.request import ChatRequest
from practicum.chat.text import normalise
from practicum.engine.choice import choose_rule
from practicum.grading.plan import Step
from practicum.grading.summaries import asks_for_summary, faithful_summary
from practicum.providers.api import Api
from practicum.runner.process import Process
from practicum.scenario.graph import ALWAYS, Scenario, Transition
from practicum.server.control import user_input
from practicum.server.journal import MemoryJournal
from practicum.server.sessions import Exchange
from practicum.server.simulation import NO_DELAY, Settings, Simulation
from practicum.support.files import MIB

#: The requests that a step allows before giving up is due, unless it sets `max_requests`.
USUAL_ATTEMPTS, USUAL_TOOL_ROUNDS = 20, 50
MAX_REQUESTS = 500
MAX_PROMPT_READS = 2000
MAX_TRAFFIC_BYTES = 128 * MIB
ASIDE = "(aside)"


def request_allowance(step: Step) -> int:
    usual = USUAL_ATTEMPTS if step.script[-1].fault else USUAL_TOOL_ROUNDS
    return step.expect.max_requests or usual + len(step.script) - 1


class Conductor(Simulation):
    def __init__(self, scenario: Scenario, steps: Sequence[Step]) -> None:
        settings = Settings(NO_DELAY, max_request_bytes=8 * MIB)
        super().__init__(scenario, settings, MemoryJournal(1_000_000), self.observe)
        self.steps = steps
        self.default_session = self.open_session()
        #: The step whose prompt was given last.
        self.index = -1
        self.exchanges: list[list[Exchange]] = [[] for _ in steps]
        #: For each step that was reached, the session's records before it.
        self.records_before: list[int] = []
        #: None for the built-in client, and when a recording is played again.
        self.process: Process | None = None
        self.on_step: Callable[[Step], None] = lambda step: None
        #: Why the harness was stopped.
        self.runaway: str | None = None
        self._reads = self._bytes = 0

    def next_input(self) -> dict[str, Any] | None:
        """The `user-input` reply, or None when no prompts remain."""
        self._reads += 1
        if self._reads > MAX_PROMPT_READS:
            self.stop(f"it read the same prompt {MAX_PROMPT_READS:,} times without sending it")
        if self.index < 0 or self.prompt_is_spent():
            if self.index + 1 == len(self.steps):
                return None
            self.begin(self.index + 1)
        return user_input(self.default_session)

    def prompt_is_spent(self) -> bool:
        raise NotImplementedError

    def begin(self, index: int) -> None:
        skipped = index + 1 - len(self.records_before)
        self.records_before += [self.default_session.events if index else 0] * skipped
        self.index, self._reads = index, 0

    def observe(self, exchange: Exchange) -> None:
        if self.runaway:
            return
        seen = self.exchanges[max(0, self.index)]
        seen.append(exchange)
        self._bytes += len(exchange.body)
        if len(seen) > MAX_REQUESTS or self._bytes > MAX_TRAFFIC_BYTES:
            self.stop(f"it sent {len(seen)} requests for one prompt without moving on")

    def records(self) -> list[bytes]:
        return self.journal.read(self.default_session.log)

    def stop(self, reason: str) -> None:
        self.runaway = self.runaway or reason
        if self.process:
            self.process.stop(reason)


class PathConductor(Conductor):
    """Version 1: a prompt stays pending until a request for it is accepted."""

    def prompt_is_spent(self) -> bool:
        return self.default_session.position.pending is None

    def begin(self, index: int) -> None:
        session, wanted = self.default_session, self.steps[index].option
        state = self.scenario.states[session.position.state]
        offered = [item for item in state.options if item.option and item.option.id == wanted.id]
        if not offered:
            message = (
                f"The conversation has left the lab's path: the next prompt, '{wanted.id}', is not "
                f"offered in the state '{state.name}'. Check your last request."
            )
            raise ApiError(409, "invalid_interaction_state", message)
        super().begin(index)
        self.select(session, offered[0])


class ScriptConductor(Conductor):
    """Version 2: the model always replies, and asking for a new prompt gives up on the last."""

    #: A command gets all its prompts at once, so its requests tell which step it is on.
    by_content = False
    _upcoming: Transition | None = None
    #: The step's closing words have been sent.
    _closed = False
    _usual_system = ""

    def prompt_is_spent(self) -> bool:
        return bool(self.exchanges[self.index])

    def begin(self, index: int) -> None:
        super().begin(index)
        step = self.steps[index]
        self._upcoming, self._closed = step.script[0], False
        if self.process:
            self.process.restart_timer()
        self.select(self.default_session, step.script[0])
        self.on_step(step)

    def admit(self, exchange: Exchange, request: ChatRequest, api: Api) -> None:
        """Unpaired tool calls are left to the checks, so that one slip does not end the run."""
        if self.index < 0:
            self.begin(0)
        if self.by_content and (index := self._step_of(request)) != self.index:
            self.begin(index)
        session = self.default_session
        session.position = replace(session.position, pending=self._aside(request) or self._upcoming)

    def observe(self, exchange: Exchange) -> None:
        super().observe(exchange)
        turn = exchange.turn
        if turn is None or turn.by_chance or turn.transition.id == ASIDE or self.runaway:
            return
        step, state = self.steps[self.index], self.scenario.states[turn.after.state]
        self._usual_system = self._usual_system or turn.answer.request.system
        if state.within is not None:
            self._upcoming = state.transitions[0]
        else:
            self._upcoming = _encore(turn.transition, step)
            lost = turn.answer.fault and turn.answer.fault.loses_reply
            self._closed = not (lost or turn.answer.reply.calls)
        answered = sum(seen.turn is not None for seen in self.exchanges[self.index])
        if step.ends_in_giving_up and answered > request_allowance(step):
            self.stop(f"it was still going after {answered - 1} requests for one prompt")

    def _prompt(self, index: int) -> str:
        return self.steps[index].option.prompt.strip()

    def _step_of(self, request: ChatRequest) -> int:
        """The step that a command has come to."""
        said, following = _last_said(request), self.index + 1
        if not said or following == len(self.steps):
            return self.index
        current, upcoming = self._prompt(self.index), self._prompt(following)
        if upcoming in said:
            moved_on = self._closed or not (current in said and upcoming in current)
            return following if moved_on else self.index
        if current in said or self._aside(request):
            return self.index
        # It may have skipped a prompt. One that it altered is known only by following a close.
        later = (i for i in range(following, len(self.steps)) if self._prompt(i) == said)
        return next(later, following if self._closed else self.index)

    def _aside(self, request: ChatRequest) -> Transition | None:
        """A request beside the script: for a summary, or one that a rule of the lab answers."""
        said, prompt = _last_said(request), self._prompt(self.index)
        if said == prompt or not request.messages:
            return None
        between_turns = self._upcoming is self.steps[self.index].script[0] or self._closed
        if between_turns and said:
            rule = choose_rule(self.scenario, "user", normalise(said.replace(prompt, " ")))
            if rule and not rule.match.always:
                return replace(rule, id=ASIDE, next_state=None, guard=None, held_in=None)
        refused = any(item.refusal for item in self.exchanges[self.index])
        is_tight = refused or bool(self._upcoming and self._upcoming.context_limit)
        may_compact = between_turns or refused
        if may_compact and asks_for_summary(request, prompt, self._usual_system, is_tight):
            # Not held to the step's limit: a real one is constant, so the older turns would fit.
            summary = faithful_summary(request, self.steps[self.index :])
            return Transition(ASIDE, ALWAYS, summary, None)
        return None


def _last_said(request: ChatRequest) -> str:
    last = request.messages[-1] if request.messages else None
    return last.content.strip() if last and last.role == "user" else ""


def _encore(last: Transition, step: Step) -> Transition:
    """What a request gets once the script has run out: the last reply again, or the last fault."""
    reply = Reply("Done.") if last.reply.calls and not last.fault else last.reply
    return replace(last, id=f"{step.id}:again", reply=reply, guard=None, held_in=None)
