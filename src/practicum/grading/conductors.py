"""Plays the user for one process of a harness, and files each request under its step."""

import re
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from practicum.chat.reply import Refusal, Reply
from practicum.chat.request import ChatRequest
from practicum.chat.text import normalise
from practicum.engine.choice import choose_rule
from practicum.grading.plan import Step
from practicum.scenario.graph import ALWAYS, Scenario, Transition
from practicum.server.control import user_input
from practicum.server.journal import MemoryJournal
from practicum.server.sessions import Exchange
from practicum.server.simulation import NO_DELAY, Settings, Simulation
from practicum.support.files import MIB
from practicum.wire.api import Api

#: The requests that a step allows before giving up is due, unless it sets `max_requests`.
USUAL_ATTEMPTS, USUAL_TOOL_ROUNDS = 10, 50
MAX_REQUESTS = 500
MAX_PROMPT_READS = 2000
MAX_TRAFFIC_BYTES = 128 * MIB
ASIDE = "(aside)"
_ASKS_FOR_SUMMARY = re.compile(r"summar|condense|compress|recap", re.IGNORECASE)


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
        self.clock_started = time.monotonic()
        self.on_step: Callable[[Step], None] = lambda step: None
        #: Why the harness must be stopped, once `wake` is set.
        self.runaway: str | None = None
        self.wake = threading.Event()
        self._reads = self._bytes = 0

    def next_input(self) -> dict[str, Any] | None:
        """The `user-input` reply, or None when no prompts remain."""
        self._reads += 1
        if self._reads > MAX_PROMPT_READS:
            self.stop(f"it asked for a prompt {MAX_PROMPT_READS:,} times without moving on")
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
        self.wake.set()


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
            raise Refusal(409, "invalid_interaction_state", message)
        super().begin(index)
        self.select(session, offered[0])


class ScriptConductor(Conductor):
    """Version 2: the model always replies, and asking for a new prompt gives up on the last."""

    #: A command gets all its prompts at once, so its requests tell which step it is on.
    by_content = False
    _upcoming: Transition | None = None
    _closed = False

    def prompt_is_spent(self) -> bool:
        return bool(self.exchanges[self.index])

    def begin(self, index: int) -> None:
        super().begin(index)
        step = self.steps[index]
        self._upcoming, self._closed = step.script[0], False
        self.clock_started = time.monotonic()
        self.select(self.default_session, step.script[0])
        self.on_step(step)

    def admit(self, exchange: Exchange, request: ChatRequest, api: Api) -> None:
        """Unpaired tool calls are left to the checks, so that one slip does not end the run."""
        last = request.messages[-1] if request.messages else None
        said = last.content.strip() if last and last.role == "user" else None
        if self.index < 0:
            self.begin(0)
        elif self.by_content and said is not None and self._is_next_prompt(said, request):
            self.begin(self.index + 1)
        session = self.default_session
        pending = (self._aside(said, request) if said is not None else None) or self._upcoming
        session.position = replace(session.position, pending=pending)

    def observe(self, exchange: Exchange) -> None:
        super().observe(exchange)
        turn = exchange.turn
        if turn is None or turn.by_chance or turn.transition.id == ASIDE or self.runaway:
            return
        step, state = self.steps[self.index], self.scenario.states[turn.after.state]
        if state.within is not None:
            self._upcoming = state.transitions[0]
        else:
            self._upcoming = _encore(turn.transition, step)
            self._closed = not (turn.answer.fault or turn.answer.reply.calls)
        answered = sum(seen.turn is not None for seen in self.exchanges[self.index])
        if step.ends_in_giving_up and answered > request_allowance(step):
            self.stop(f"it was still going after {answered - 1} requests for one prompt")

    def _is_next_prompt(self, said: str, request: ChatRequest) -> bool:
        if self.index + 1 == len(self.steps):
            return False
        current, upcoming = (self.steps[self.index + i].option.prompt.strip() for i in (0, 1))
        if upcoming in said:
            return self._closed or not (current in said and upcoming in current)
        # A prompt that the program has altered is known only by coming after a closing reply.
        return self._closed and current not in said and self._aside(said, request) is None

    def _aside(self, said: str, request: ChatRequest) -> Transition | None:
        """A request beside the script: for a summary, or one that a rule of the lab answers."""
        step = self.steps[self.index]
        entry, prompt = step.script[0], step.option.prompt.strip()
        if said == prompt or not (self._upcoming is entry or self._closed):
            return None
        if prompt not in said and (rule := choose_rule(self.scenario, "user", normalise(said))):
            return replace(rule, id=ASIDE, next_state=None, guard=None, held_in=None)
        asked = said.replace(prompt, "") + ("" if said.endswith(prompt) else request.system)
        if entry.context_limit and not said.endswith(prompt) and _ASKS_FOR_SUMMARY.search(asked):
            summary = _summary(request, self.steps[self.index :])
            return Transition(ASIDE, ALWAYS, summary, None, context_limit=entry.context_limit)
        return None


def _encore(last: Transition, step: Step) -> Transition:
    """What a request gets once the script has run out: the last reply again, or the last fault."""
    reply = Reply("Done.") if last.reply.calls and not last.fault else last.reply
    return replace(last, id=f"{step.id}:again", reply=reply, guard=None, held_in=None)


def _summary(request: ChatRequest, steps: Sequence[Step]) -> Reply:
    """A faithful summary: it keeps the facts that the lab needs, if they were in the request."""
    text = normalise(" ".join(message.content for message in request.messages))
    facts = dict.fromkeys(fact for step in steps for fact in step.expect.keeps)
    kept = [fact for fact in facts if normalise(fact) in text]
    return Reply(f"Summary: {'; '.join(kept) or 'small talk'}.")
