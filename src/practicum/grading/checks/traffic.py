"""A version 2 step's exchanges, sorted out for the checks."""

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
        own = [
            item
            for item in exchanges
            if item.request and not (item.pending and item.pending.id == ASIDE)
        ]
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
        self.overflows = [
            item for item in own if item.refusal and item.refusal.code == "context_length_exceeded"
        ]
        #: The request that the step's expectations are judged on.
        self.opening = self.rounds[0].request if self.rounds else own[0].request if own else None
        closings = [item for item in self.rounds if _closes(item, step)]
        #: The step's last word, if the harness got that far.
        self.closing = closings[-1] if closings else None

    def around(self, transition_id: str) -> tuple[Round | None, Round | None]:
        """The round that got this reply of the script, and the round after it."""
        for index, item in enumerate(self.rounds):
            if item.transition_id == transition_id:
                return item, next(iter(self.rounds[index + 1 : index + 2]), None)
        return None, None


def _closes(item: Round, step: Step) -> bool:
    is_last = item.transition_id in (step.script[-1].id, f"{step.id}:again")
    return is_last and item.completed and not item.answer.reply.calls
