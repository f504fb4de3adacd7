"""A reference solution's requests, in a form that can be altered and played again."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from practicum.chat.reply import Answer, Fault
from practicum.chat.request import ChatRequest, Message
from practicum.grading.conductors import Conductor
from practicum.grading.plan import Step
from practicum.grading.stage import Sitting
from practicum.scenario.graph import Scenario


class Sent(NamedTuple):
    request: ChatRequest
    #: Seconds since the answer before it.
    waited: float
    #: What the reference got for it: None if it was refused.
    answer: Answer | None
    overflowed: bool

    @property
    def fault(self) -> Fault | None:
        return self.answer.fault if self.answer else None

    def with_messages(self, messages: list[Message]) -> "Sent":
        return self._replace(request=replace(self.request, messages=messages))


class Recording(NamedTuple):
    """One process of the reference."""

    scenario: Scenario
    steps: list[Step]
    #: For each step.
    requests: list[list[Sent]]
    sitting: Sitting

    @classmethod
    def of(cls, conductor: Conductor, sitting: Sitting) -> "Recording":
        requests: list[list[Sent]] = []
        for exchanges in conductor.exchanges[: conductor.index + 1]:
            requests.append(sent := [])
            for before, exchange in zip([None, *exchanges], exchanges, strict=False):
                if exchange.request is None:
                    continue
                # What a stored response stood for is already among its messages.
                request = replace(
                    exchange.request, api="chat", previous_response_id=None, store=False
                )
                waited = exchange.received - before.answered if before else 0.0
                overflowed = bool(
                    exchange.refusal and exchange.refusal.code == "context_length_exceeded"
                )
                sent.append(
                    Sent(
                        request, waited, exchange.turn.answer if exchange.turn else None, overflowed
                    )
                )
        return cls(conductor.scenario, list(conductor.steps[: len(requests)]), requests, sitting)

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
