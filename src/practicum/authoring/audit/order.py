"""Which of a step's requests could as well have come in another order."""

import re

from msgspec.structs import replace

from practicum.authoring.audit.edits import StepContext
from practicum.chat.request import Message
from practicum.grading.checks.conversation import answer_of, request_of
from practicum.grading.trace import StepTrace
from practicum.scenario.match import text_of
from practicum.simulator.exchange import Exchange

_WORD = re.compile(r"\w+")


def _words(messages: list[Message]) -> set[str]:
    return set(_WORD.findall(text_of(messages)))


class _Words:
    """A program may take a reply apart, so any new word of it shows that it was used."""

    def __init__(self, exchanges: list[Exchange]) -> None:
        self.sent = {item: _words(request_of(item).messages) for item in exchanges}
        self._news = {
            item: _words([item.answer.reply.as_message()]) - self.sent[item]
            for item in exchanges
            if item.answer
        }

    def uses_reply(self, later: Exchange, earlier: Exchange) -> bool:
        return not self.sent[later].isdisjoint(self._news.get(earlier, ()))


def threads_reversed(part: StepTrace, at: StepContext) -> StepTrace:
    """Requests that do not build on each other's replies come in the opposite order."""
    if len(at.step.threads) < 2:
        return part
    words = _Words(part.exchanges)

    def builds_on(later: Exchange, earlier: Exchange) -> bool:
        is_same = later.thread == earlier.thread or not earlier.step
        return is_same or (earlier.answered < later.received and words.uses_reply(later, earlier))

    depths: dict[Exchange, int] = {}
    for item in part.exchanges:
        depths[item] = 1 + max((n for one, n in depths.items() if builds_on(item, one)), default=0)
    backwards = part.exchanges[::-1]
    return replace(part, exchanges=sorted(backwards, key=depths.__getitem__))


def shares_replies_by_order(part: StepTrace) -> bool:
    """Separate tasks get one list's replies, so which gets which depends on which came first."""
    whole = {item.number: item for item in part.exchanges if item.thread and item.completed}
    pairs = [(item, whole[item.follows]) for item in whole.values() if item.follows in whole]
    words = _Words([*whole.values()] if pairs else [])
    return any(
        answer_of(later).reply != answer_of(earlier).reply
        and not (words.uses_reply(later, earlier) or words.sent[earlier] <= words.sent[later])
        for later, earlier in pairs
        if not answer_of(earlier).reply.calls
    )
