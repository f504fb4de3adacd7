"""A version 2 step's exchanges, sorted out for the checks."""

from itertools import pairwise
from typing import NamedTuple

from practicum.chat.reply import Answer
from practicum.chat.request import ChatRequest
from practicum.grading.conductors import ASIDE
from practicum.grading.plan import Step
from practicum.server.sessions import Exchange


class Round(NamedTuple):
    """A request that got the script's next reply, or its next fault."""

    transition_id: str
    request: ChatRequest
    answer: Answer
    received: float
    answered: float
    completed: bool


class Traffic:
    def __init__(self, step: Step, exchanges: list[Exchange]) -> None:
        own = [item for item in exchanges if item.request and not is_aside(item)]
        self.rounds = [
            Round(
                item.turn.transition.id,
                item.turn.answer.request,
                item.turn.answer,
                item.received,
                item.answered,
                item.completed,
            )
            for item in own
            if item.turn and not item.turn.by_chance
        ]
        self.overflows = [item for item in own if overflowed(item)]
        #: The request that the step's expectations are judged on.
        self.opening = own[0].request if own else None
        if self.rounds:
            self.opening = self.rounds[0].request
        is_tight = self.overflows or step.script[0].context_limit
        #: The retries and tool results that follow it, which owe the same conversation.
        self.continuations = [] if is_tight else _continuations(self.rounds[: len(step.script) + 1])
        closings = [item for item in self.rounds if _closes(item, step)]
        #: The step's last word, if the harness got that far.
        self.closing = closings[-1] if closings else None

    def rounds_from(self, transition_id: str) -> list[Round]:
        """The round that got this reply of the script, and all after it."""
        for index, item in enumerate(self.rounds):
            if item.transition_id == transition_id:
                return self.rounds[index:]
        return []

    def around(self, transition_id: str) -> tuple[Round | None, Round | None]:
        """The round that got this reply of the script, and the round after it."""
        onward = iter(self.rounds_from(transition_id))
        return next(onward, None), next(onward, None)


def is_aside(exchange: Exchange) -> bool:
    """It asked for a summary, or a rule of the lab answered it."""
    return exchange.pending is not None and exchange.pending.id == ASIDE


def overflowed(exchange: Exchange) -> bool:
    return exchange.refusal is not None and exchange.refusal.code == "context_length_exceeded"


def holds_prompt(request: ChatRequest, prompt: str) -> bool:
    return any(prompt.strip() in message.content for message in request.messages)


def _continuations(rounds: list[Round]) -> list[Round]:
    """They end at a reply in words: asking for that to be mended may be a fresh conversation."""
    found = []
    for before, item in pairwise(rounds):
        fault = before.answer.fault
        if not (before.answer.reply.calls or (fault and fault.loses_reply)):
            break
        found.append(item)
    return found


def _closes(item: Round, step: Step) -> bool:
    is_last = item.transition_id in (step.script[-1].id, f"{step.id}:again")
    return is_last and item.completed and not item.answer.reply.calls
