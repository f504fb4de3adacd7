"""A reference solution's requests, in a form that can be altered and played again."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from practicum.chat.reply import Answer, Fault
from practicum.chat.request import ChatRequest, Message
from practicum.grading.stand_ins import step_played
from practicum.grading.trace import Trace, split
from practicum.scenario.graph import Scenario, Step
from practicum.simulator.exchange import Exchange


class Sent(NamedTuple):
    request: ChatRequest
    #: Seconds since the answer before it.
    waited: float
    #: What the reference got for it: None if it was refused.
    answer: Answer | None
    overflowed: bool
    #: It asked for a summary, or a rule answered it. No step checks such a request.
    is_side_call: bool

    @classmethod
    def of(cls, exchange: Exchange, before: Exchange | None) -> "Sent":
        assert exchange.request is not None
        # What a stored response stood for is already among its messages.
        request = replace(exchange.request, api="chat", previous_response_id=None, store=False)
        waited = exchange.received - before.answered if before else 0.0
        is_side_call = exchange.caller is not None and exchange.thread is None
        return cls(request, waited, exchange.answer, exchange.overflowed, is_side_call)

    @property
    def fault(self) -> Fault | None:
        return self.answer.fault if self.answer else None

    def with_messages(self, messages: list[Message]) -> "Sent":
        return self._replace(request=replace(self.request, messages=messages))


def _as_sent(exchanges: list[Exchange]) -> list[Sent]:
    pairs = zip(exchanges, [None, *exchanges], strict=False)
    return [Sent.of(exchange, before) for exchange, before in pairs if exchange.request]


class Recording(NamedTuple):
    """One process of the reference."""

    scenario: Scenario
    steps: list[Step]
    #: For each step.
    requests: list[list[Sent]]
    trace: Trace
    #: Each tool result by its call's id, in the order sent.
    results: dict[str | None, str]

    @classmethod
    def of(cls, scenario: Scenario, trace: Trace) -> "Recording":
        requests = [_as_sent(part.exchanges) for part in split(trace)[: trace.reached]]
        messages = (item for own in requests for sent in own for item in sent.request.messages)
        results = {item.tool_call_id: item.content for item in messages if item.role == "tool"}
        steps = [step_played(scenario, item) for item in trace.steps[: trace.reached]]
        return cls(scenario, steps, requests, trace, results)

    def history_before(self, step: Step) -> list[Message]:
        """Every earlier turn, as a harness that never shortens its history would have it."""
        history: list[Message] = []
        for earlier, requests in zip(self.steps, self.requests, strict=True):
            if earlier is step:
                break
            for last in [sent for sent in requests if sent.answer and not sent.is_side_call][-1:]:
                history += Parts.of(last.request.messages, earlier).current
                if last.answer and not (last.fault or last.answer.reply.calls):
                    history.append(last.answer.reply.as_message())
        return history

    def answers(self) -> Iterator[Answer]:
        return (sent.answer for requests in self.requests for sent in requests if sent.answer)


class Parts(NamedTuple):
    """A request's messages: instructions, earlier turns, and the turn under way."""

    system: list[Message]
    earlier: list[Message]
    current: list[Message]

    @classmethod
    def of(cls, messages: list[Message], step: Step) -> "Parts":
        system = [message for message in messages if message.role == "system"]
        rest = [message for message in messages if message.role != "system"]
        prompt = step.option.prompt.strip()
        asked = [i for i, item in enumerate(rest) if item.role == "user" and prompt in item.content]
        start = asked[-1] if asked else 0
        return cls(system, rest[:start], rest[start:])
