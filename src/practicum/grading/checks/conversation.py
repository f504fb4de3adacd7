"""The conversations of a thread, put together from a step's exchanges."""

from itertools import pairwise
from typing import NamedTuple

from practicum.chat.reply import Answer
from practicum.chat.request import ChatRequest, Message
from practicum.chat.text import is_written_in
from practicum.scenario.graph import Step, Thread
from practicum.simulator.exchange import Exchange
from practicum.simulator.threads import AGAIN


def answer_of(exchange: Exchange) -> Answer:
    assert exchange.answer is not None
    return exchange.answer


def request_of(exchange: Exchange) -> ChatRequest:
    assert exchange.request is not None
    return exchange.request


class Round(NamedTuple):
    """The exchange that got one reply of the script, and the next in its conversation."""

    this: Exchange | None
    following: Exchange | None


class Conversation:
    def __init__(
        self, step: Step, thread: Thread, path: list[Exchange], whole_thread: list[Exchange]
    ) -> None:
        self.thread = thread
        self._whole_thread = whole_thread
        #: The exchanges that got the script's replies and faults, in order.
        self.rounds = rounds = [item for item in path if not item.by_chance]
        numbers = {None, *(item.number for item in path)}
        self.overflows = overflows = [
            item for item in whole_thread if item.overflowed and item.follows in numbers
        ]
        self.callers = [*dict.fromkeys(item.caller for item in path if item.caller)]
        #: How many of them the model began by turning down, with `otherwise`.
        self.refused = next((at for at, item in enumerate(rounds) if not _was_refused(item)), 0)
        #: The rounds that count. Those before a fresh start were for a query, say, or a ranking.
        self.counted = rounds[self.refused :] if _starts_afresh(rounds, self.refused) else rounds
        #: The request that the expectations are judged on.
        self.opening = next(map(request_of, (*self.counted, *path, *overflows)), None)
        self.is_tight = bool(overflows or step.context_limit)
        #: The retries and tool results that follow it, which need the same conversation.
        self.continuations = (
            [] if self.is_tight else _continuations(self.counted[: len(thread.script) + 1])
        )
        #: The thread's last word, if the program got that far.
        self.closing = next((item for item in reversed(rounds) if self._closes(item)), None)

    @property
    def repeats(self) -> list[Exchange]:
        """Other conversations' first requests, where they can only be asking the same again."""
        begun = (item for item in self._whole_thread if item.answer and not item.follows)
        others = (item for item in begun if item not in self.rounds and not item.by_chance)
        return [*filter(self._is_asked_again, others)] if self.rounds else []

    def is_quoted_by(self, item: Exchange) -> bool:
        """It came after the last word, and holds that."""
        if not (self.closing and item.request and item.number > self.closing.number):
            return False
        return _holds(item.request, answer_of(self.closing).reply.text)

    def _is_asked_again(self, item: Exchange) -> bool:
        """Other words may be a title's or a critic's, but not if they want the same data again."""
        first, request = request_of(self.rounds[0]), request_of(item)
        is_later = self.closing is not None and item.number > self.closing.number
        wants_data = first.response_format and request.response_format == first.response_format
        is_alike = bool(wants_data) and request.system == first.system
        return request == first or (is_later and is_alike and not self.is_quoted_by(item))

    def rounds_from(self, reply_id: str) -> list[Exchange]:
        """The exchange that got this reply of the script, and all after it."""
        for index, item in enumerate(self.rounds):
            if item.reply_id == reply_id and not item.put_off:
                return self.rounds[index:]
        return []

    def round(self, reply_id: str) -> Round:
        onward = iter(self.rounds_from(reply_id))
        return Round(next(onward, None), next(onward, None))

    def _closes(self, item: Exchange) -> bool:
        last = self.thread.script[-1]
        needs_answer = last.reply.calls and not self.thread.ends_in_call
        is_last = item.reply_id == last.id + AGAIN or (
            item.reply_id == last.id and not needs_answer
        )
        return is_last and item.completed and not item.put_off


def conversations(step: Step, thread: Thread, exchanges: list[Exchange]) -> list[Conversation]:
    """One for each way down the thread's tree of exchanges. There is always at least one."""
    own = [item for item in exchanges if item.thread == thread.id]
    answered = {item.number: item for item in own if item.answer}
    followed = {item.follows for item in answered.values()}
    paths = [_path_to(item, answered) for item in answered.values() if item.number not in followed]
    return [Conversation(step, thread, path, own) for path in paths or [[]]]


def _path_to(last: Exchange, answered: dict[int, Exchange]) -> list[Exchange]:
    path = [last]
    while earlier := answered.get(path[-1].follows or 0):
        path.append(earlier)
    return path[::-1]


def _was_refused(item: Exchange) -> bool:
    return item.reply_id.endswith(":otherwise")


def _starts_afresh(rounds: list[Exchange], at: int) -> bool:
    if not at:
        return False
    refusal, messages = answer_of(rounds[at - 1]).reply.text, request_of(rounds[at]).messages
    return not any(item.role == "assistant" and refusal in item.content for item in messages)


def _continuations(rounds: list[Exchange]) -> list[Exchange]:
    """They end at a reply in words: asking for that to be fixed may be a fresh conversation."""
    found = []
    for before, item in pairwise(rounds):
        if not (answer_of(before).reply.calls or before.lost_to):
            break
        found.append(item)
    return found


def has_prompt(request: ChatRequest, step: Step) -> bool:
    return _holds(request, step.prompt)


def _holds(request: ChatRequest, text: str) -> bool:
    return any(is_written_in(text, item.content) for item in reversed(request.messages))


def is_start_of(reply: str, message: Message) -> bool:
    said = message.content.strip()
    return message.role == "assistant" and bool(said) and reply.strip().startswith(said)
