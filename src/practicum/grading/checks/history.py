"""What a conversation's later requests must still hold of its earlier turns."""

import copy
from collections import Counter
from typing import Any, NamedTuple

from practicum.chat.pairing import find_unpaired
from practicum.chat.request import ChatRequest, Message, ToolCall
from practicum.chat.text import is_written_in
from practicum.grading.checks.conversation import Conversation, answer_of, is_start_of, request_of
from practicum.grading.checks.result import CheckResult, check
from practicum.grading.checks.shortening import Shortening
from practicum.scenario.graph import MAIN, Step
from practicum.scenario.phrases import Phrase
from practicum.simulator.exchange import Caller

_LABEL = "Earlier turns are sent again, in order and unchanged"
_FORGETS = "forgets-history"


class PastTurn(NamedTuple):
    role: str
    text: str
    streamed: bool = False

    def met_by(self, message: Message) -> bool:
        """A harness may add to a prompt, such as search results. A reply must be exact."""
        if message.role != self.role:
            return False
        if self.role == "user":
            return is_written_in(self.text, message.content)
        return self.text == message.content


class History:
    """A turn that was lost, or a call that was left unpaired, is charged for once."""

    def __init__(self, shortening: Shortening) -> None:
        self.shortening = shortening
        self.turns: list[PastTurn] = []
        #: How often each (role, text) may appear before it counts as sent twice.
        self.allowed: Counter[tuple[str, str]] = Counter()
        self.any_reply = False
        #: A turn was dropped or left unfinished. Fewer are then asked for, but never none.
        self.fell_short = False
        self.unpaired: frozenset[str] = frozenset()
        self.last_was_streamed = False
        #: Replies that were lost on their way, and of which no part has been charged for.
        self.lost: list[str] = []
        #: Who began the conversation that the last step was judged on.
        self.caller: Caller | None = None
        #: For each tool result that had to be numbers, its call's arguments and those numbers.
        self.results: dict[str, tuple[str, tuple[Phrase, ...]]] = {}

    def branch(self) -> "History":
        """A copy in which to try one conversation. No method changes a collection in place."""
        return copy.copy(self)

    def check(self, step: Step, requests: list[ChatRequest]) -> CheckResult:
        """`requests` each need the history. The one that holds least of it is judged."""
        if not self.any_reply and any(not past.ends_in_giving_up for past in step.path()[:-1]):
            message = "No earlier turn was completed, so there was no history to keep."
            return _result(False, "earlier turns", "none", message=message)
        held = [self._held_by(request) for request in requests]
        self.turns, wanted, messages = min(held, key=lambda one: len(one[0]) - len(one[1]))
        is_short_of_all = self.fell_short and not wanted and not self._recalls_a_prompt(messages)
        if is_short_of_all and not self._summed_up(requests[0]):
            return _result(False, "earlier turns", "none", misconception=_FORGETS)
        if half := self._half_a_reply(messages):
            self.lost = []
            return _result(False, "only whole replies", half, misconception="keeps-half-a-reply")
        sent, prompt = _tally(messages), ("user", step.prompt)
        allowed = self.allowed + Counter([prompt])
        repeated = any(sent[turn] > count for turn, count in allowed.items())
        if len(self.turns) == len(wanted) and not repeated:
            return _result(True, len(wanted), len(wanted))
        self.fell_short = True
        texts = {turn.text for turn in wanted}
        spoken = [
            item
            for item in messages
            if item.content in texts or (item.role in ("user", "assistant") and not item.tool_calls)
        ]
        return _result(
            False,
            [{"role": turn.role, "content": turn.text} for turn in [*wanted, PastTurn(*prompt)]],
            [{"role": item.role, "content": item.content} for item in spoken],
            misconception=_diagnose(wanted, self.turns, messages),
        )

    def _held_by(
        self, request: ChatRequest
    ) -> tuple[list[PastTurn], list[PastTurn], list[Message]]:
        """The turns that it holds, those that it ought to, and its messages."""
        present = _present(self.turns, request.messages)
        is_fair = False
        if left_out := sorted(turn.text for turn in set(self.turns) - set(present)):
            how = _diagnose(self.turns, present, request.messages)
            is_fair = self.shortening.is_summed_up(request, left_out) or (
                how in (_FORGETS, "forgets-replies")
                and self.shortening.makes_room(request, left_out, whole_turns=how == _FORGETS)
            )
        return present, present if is_fair else self.turns, request.messages

    def _half_a_reply(self, messages: list[Message]) -> str | None:
        """The start of a lost reply: on its own, or with the retry's reply joined on."""
        strangers = [
            item for item in messages if (item.role, item.content.strip()) not in self.allowed
        ]
        halves = (
            item.content
            for lost in self.lost
            for item in strangers
            if is_start_of(lost, Message(item.role, item.content.removesuffix(lost)))
        )
        return next(halves, None)

    def _prompts(self) -> list[str]:
        return [text for role, text in self.allowed if role == "user"]

    def _recalls_a_prompt(self, messages: list[Message]) -> bool:
        prompts = [PastTurn("user", text) for text in self._prompts()]
        return any(prompt.met_by(message) for message in messages[:-1] for prompt in prompts)

    def _summed_up(self, request: ChatRequest) -> bool:
        return self.shortening.is_summed_up(request, self._prompts())

    def is_reused(self, result: str, call: ToolCall, wanted: tuple[Phrase, ...]) -> bool:
        """A text with the right numbers for two different calls was worked out for neither."""
        if not all(phrase.numbers for phrase in wanted):
            return False
        self.results = {result: (call.arguments, wanted)} | self.results
        arguments, numbers = self.results[result]
        return arguments != call.arguments and numbers != wanted

    def pairing_check(self, conversation: Conversation, already_charged: bool) -> list[CheckResult]:
        """Only ever a failure: a real service would have refused the request."""
        rounds = conversation.rounds
        faults = [fault for item in rounds for fault in find_unpaired(request_of(item).messages)]
        new = [fault for fault in faults if fault.call_id not in self.unpaired]
        self.unpaired |= {fault.call_id for fault in new}
        if already_charged:
            self.unpaired |= {call.id for item in rounds for call in answer_of(item).reply.calls}
        if not new or already_charged:
            return []
        lacks = "result" if new[0].kind == "call" else "call"
        failed = check(
            "request.valid",
            "Every tool call in the history has its result, and every result its call",
            False,
            f"both the call {new[0].call_id} and its result",
            f"no {lacks}",
            kind="tool_calls",
            message="A real service refuses such a request.",
            misconception="splits-tool-round",
        )
        return [failed]

    def add(self, step: Step, conversation: Conversation) -> None:
        """Takes in the conversation that a step was judged on."""
        rounds, closing = conversation.rounds, conversation.closing
        latest = request_of(rounds[-1]).messages if rounds else []
        if rounds:
            self.caller = rounds[0].caller
            if conversation.is_tight:
                self.turns = _present(self.turns, latest)
        replies = [answer_of(item).reply.text.strip() for item in rounds if item.completed]
        self.any_reply |= bool(replies)
        lost = (answer_of(item).reply.text for item in rounds if item.lost_to)
        unseen = (text for text in lost if not any(is_start_of(text, item) for item in latest))
        self.lost = [*dict.fromkeys([*self.lost, *unseen])]
        self.fell_short |= closing is None and not step.ends_in_giving_up
        said = [("user", step.prompt), *(("assistant", text) for text in replies if text)]
        self.allowed = self.allowed + Counter(said)
        # What this step sent twice has been paid for, or was a fair way to ask again.
        for turn, count in _tally(latest).items():
            if turn in self.allowed:
                just_said = turn[0] == "assistant" and replies[-1:] == [turn[1]]
                self.allowed[turn] = max(self.allowed[turn], count + just_said)
        if closing is None:
            return
        prompt = PastTurn("user", step.prompt)
        if any(map(prompt.met_by, request_of(rounds[0]).messages)):
            self.turns = [*self.turns, prompt]
        self.last_was_streamed = request_of(closing).stream
        # Of several agents' replies, the lab does not say which one the user got.
        if (text := answer_of(closing).reply.text) and conversation.thread.id == MAIN:
            self.turns = [*self.turns, PastTurn("assistant", text, self.last_was_streamed)]


def _result(passed: bool, expected: Any, actual: Any, **explanation: Any) -> CheckResult:
    return check("history.kept", _LABEL, passed, expected, actual, kind="history", **explanation)


def _tally(messages: list[Message]) -> Counter[tuple[str, str]]:
    return Counter((message.role, message.content.strip()) for message in messages)


def _present(turns: list[PastTurn], messages: list[Message]) -> list[PastTurn]:
    """The turns that the messages hold, in order."""
    present, start = [], 0
    for turn in turns:
        at = next((i for i in range(start, len(messages)) if turn.met_by(messages[i])), None)
        if at is not None:
            present.append(turn)
            start = at + 1
    return present


def _diagnose(turns: list[PastTurn], present: list[PastTurn], messages: list[Message]) -> str:
    if len(present) == len(turns):
        return "duplicates-messages"
    found = set(present)
    absent = [turn for turn in turns if turn not in found and not any(map(turn.met_by, messages))]
    if not absent:
        return "reorders-history"
    if any(turn.role == "user" for turn in absent):
        return _FORGETS
    others = [item.content for item in messages if item.role != "assistant"]
    lines = {*others, *(line for text in others for line in text.split("\n"))}
    if any(turn.text in lines for turn in absent):
        return "mislabels-replies"
    genuine = {turn.text for turn in turns}
    altered = [
        item.content
        for item in messages
        if item.role == "assistant" and not item.tool_calls and item.content not in genuine
    ]
    if not altered:
        return "forgets-replies"
    last_chunk = any(
        turn.streamed and turn.text.endswith(text) and text.strip() != turn.text.strip()
        for turn in absent
        for text in altered
    )
    return "keeps-last-chunk" if last_chunk else "alters-replies"
