"""What a conversation's later requests still owe to its earlier turns."""

from collections import Counter
from typing import NamedTuple

from practicum.chat.pairing import find_unpaired
from practicum.chat.request import ChatRequest, Message
from practicum.engine.check import CheckResult, check
from practicum.grading.checks.traffic import Traffic
from practicum.grading.plan import Step

_LABEL = "Earlier turns are sent again, in order and unchanged"
_FORGETS = "forgets-history"


class Owed(NamedTuple):
    role: str
    text: str
    streamed: bool = False

    def met_by(self, message: Message) -> bool:
        """A harness may add to a prompt, such as search results. A reply must be exact."""
        if message.role != self.role:
            return False
        return self.text in message.content if self.role == "user" else self.text == message.content


class Ledger:
    """A turn that was lost, or a call that was left unpaired, is charged for once."""

    def __init__(self) -> None:
        self.owed: list[Owed] = []
        #: How often each (role, text) may appear before it counts as sent twice.
        self.allowed: Counter[tuple[str, str]] = Counter()
        self.any_reply = False
        #: A turn was dropped or left unfinished, so little may be owed through no merit.
        self.fell_short = False
        self.unpaired: set[str] = set()
        self.last_was_streamed = False

    def history_check(self, step: Step, requests: list[ChatRequest]) -> CheckResult:
        """`requests` each owe the history. The one that holds least of it is judged."""
        owed = self.owed
        if not self.any_reply and any(not past.ends_in_giving_up for past in step.path()[:-1]):
            message = "No earlier turn was completed, so there was no history to keep."
            return check("history.kept", _LABEL, False, "earlier turns", "none", message=message)
        held = ((_present(owed, request.messages), request.messages) for request in requests)
        self.owed, messages = min(held, key=lambda pair: len(pair[0]))
        if self.fell_short and not owed and not self._recalls_a_prompt(messages):
            return check(
                "history.kept", _LABEL, False, "earlier turns", "none", misconception=_FORGETS
            )
        sent, prompt = _tally(messages), ("user", step.option.prompt.strip())
        allowed = self.allowed + Counter([prompt])
        repeated = any(sent[turn] > count for turn, count in allowed.items())
        if len(self.owed) == len(owed) and not repeated:
            return check("history.kept", _LABEL, True, len(owed), len(owed))
        self.fell_short = True
        texts = {turn.text for turn in owed}
        spoken = [
            item
            for item in messages
            if item.content in texts or (item.role in ("user", "assistant") and not item.tool_calls)
        ]
        return check(
            "history.kept",
            _LABEL,
            False,
            [{"role": turn.role, "content": turn.text} for turn in [*owed, Owed(*prompt)]],
            [{"role": item.role, "content": item.content} for item in spoken],
            misconception=_diagnose(owed, self.owed, messages),
        )

    def _recalls_a_prompt(self, messages: list[Message]) -> bool:
        prompts = [Owed(role, text) for role, text in self.allowed if role == "user"]
        return any(prompt.met_by(message) for message in messages[:-1] for prompt in prompts)

    def pairing_check(self, traffic: Traffic, already_charged: bool) -> list[CheckResult]:
        """Only ever a failure: a real service would have refused the request."""
        faults = [
            fault for item in traffic.rounds for fault in find_unpaired(item.request.messages)
        ]
        new = [fault for fault in faults if fault.call_id not in self.unpaired]
        self.unpaired.update(fault.call_id for fault in new)
        if already_charged:
            self.unpaired.update(c.id for item in traffic.rounds for c in item.answer.reply.calls)
        if not new or already_charged:
            return []
        lacks = "result" if new[0].kind == "call" else "call"
        failed = check(
            "request.valid",
            "Every tool call in the history has its result, and every result its call",
            False,
            f"both the call {new[0].call_id} and its result",
            f"no {lacks}",
            message="A real service refuses such a request.",
            misconception="splits-tool-round",
        )
        return [failed]

    def close(self, step: Step, traffic: Traffic) -> None:
        rounds, closing = traffic.rounds, traffic.closing
        if rounds and (traffic.overflows or step.script[0].context_limit):
            self.owed = _present(self.owed, rounds[-1].request.messages)
        prompt = step.option.prompt.strip()
        replies = [item.answer.reply.text.strip() for item in rounds if item.completed]
        self.any_reply |= bool(replies)
        self.fell_short |= closing is None and not step.ends_in_giving_up
        self.allowed.update([("user", prompt), *(("assistant", text) for text in replies if text)])
        # What this step sent twice has been paid for, or was a fair way to ask again.
        for turn, count in _tally(rounds[-1].request.messages if rounds else []).items():
            if turn in self.allowed:
                just_said = turn[0] == "assistant" and replies[-1:] == [turn[1]]
                self.allowed[turn] = max(self.allowed[turn], count + just_said)
        if closing is None or not closing.answer.reply.text:
            return
        if any(map(Owed("user", prompt).met_by, rounds[0].request.messages)):
            self.owed.append(Owed("user", prompt))
        self.last_was_streamed = closing.request.stream
        self.owed.append(Owed("assistant", closing.answer.reply.text, closing.request.stream))


def _tally(messages: list[Message]) -> Counter[tuple[str, str]]:
    return Counter((message.role, message.content.strip()) for message in messages)


def _present(owed: list[Owed], messages: list[Message]) -> list[Owed]:
    """The turns that the messages hold, in order."""
    present, start = [], 0
    for turn in owed:
        at = next((i for i in range(start, len(messages)) if turn.met_by(messages[i])), None)
        if at is not None:
            present.append(turn)
            start = at + 1
    return present


def _diagnose(owed: list[Owed], present: list[Owed], messages: list[Message]) -> str:
    if len(present) == len(owed):
        return "duplicates-messages"
    found = set(present)
    absent = [turn for turn in owed if turn not in found and not any(map(turn.met_by, messages))]
    if not absent:
        return "reorders-history"
    if any(turn.role == "user" for turn in absent):
        return _FORGETS
    others = [item.content for item in messages if item.role != "assistant"]
    lines = {*others, *(line for text in others for line in text.split("\n"))}
    if any(turn.text in lines for turn in absent):
        return "mislabels-replies"
    genuine = {turn.text for turn in owed}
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
