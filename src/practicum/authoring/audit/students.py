"""Simulated students: each is the reference with one misconception applied to its traffic."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from practicum.authoring.audit.habits import (
    Habit,
    Occasion,
    in_each_reply,
    in_history,
    in_messages,
    keeps_going,
    stops_after,
    stops_at_overflow,
    when_compacting,
    with_settings,
    without,
)
from practicum.authoring.audit.traffic import Parts, Recording, Sent
from practicum.chat.reply import Fault
from practicum.chat.request import Message
from practicum.chat.text import parts_of
from practicum.grading.checks.recovery import BROKEN_REPLIES
from practicum.providers.router import DIALECTS

#: Seconds. Even a harness that does not wait takes a moment, on a busy machine.
_AT_ONCE = 0.02


class Student(NamedTuple):
    habit: Habit
    #: For a mistake that may leave no trace in the traffic: whether there was a chance to make it.
    tempted: Callable[[Recording], bool] = lambda recording: False


def _is_spoken(message: Message) -> bool:
    return message.role != "tool" and not message.tool_calls


def _reversed(earlier: list[Message]) -> list[Message]:
    backwards = (message for message in reversed(earlier) if _is_spoken(message))
    return [next(backwards) if _is_spoken(message) else message for message in earlier]


def _lower_case_prompt(messages: list[Message], at: Occasion) -> list[Message]:
    prompt = at.step.option.prompt.strip()

    def lowered(message: Message) -> Message:
        return replace(message, content=message.content.replace(prompt, prompt.lower()))

    return [lowered(message) if message.role == "user" else message for message in messages]


def _last_pieces(recording: Recording, kind: str) -> dict[str, str]:
    """For each text or argument list that was streamed in several pieces, its last piece."""
    return {
        part.text: part.pieces[-1].text
        for answer in recording.answers()
        if answer.request.stream and not answer.fault
        for part in parts_of(answer.reply, answer.timing.chunk_words)
        if part.kind == kind and len(part.pieces) > 1
    }


def _streams_text(recording: Recording) -> bool:
    return bool(_last_pieces(recording, "text"))


def _last_chunks(requests: list[Sent], at: Occasion) -> list[Sent]:
    last = _last_pieces(at.recording, "text")
    habit = in_each_reply(lambda m: [replace(m, content=last.get(m.content, m.content))])
    return habit(requests, at)


def _last_fragments(requests: list[Sent], at: Occasion) -> list[Sent]:
    last = _last_pieces(at.recording, "call")
    made = (call for answer in at.recording.answers() for call in answer.reply.calls)
    cut = {call.id: last[call.arguments] for call in made if call.arguments in last}

    def garbled(message: Message) -> Message:
        calls = (replace(c, arguments=cut.get(c.id, c.arguments)) for c in message.tool_calls)
        return replace(message, tool_calls=tuple(calls)) if message.tool_calls else message

    return in_messages(lambda messages, at: [*map(garbled, messages)])(requests, at)


def _one_call_id(messages: list[Message], at: Occasion) -> list[Message]:
    return [replace(m, tool_call_id="call_1") if m.role == "tool" else m for m in messages]


def _first_results_only(requests: list[Sent], at: Occasion) -> list[Sent]:
    skipped = {call.id for answer in at.recording.answers() for call in answer.reply.calls[1:]}
    return without(lambda message: message.tool_call_id in skipped)(requests, at)


def _calls_tools(recording: Recording) -> bool:
    return bool(recording.results)


def _rehearsed_results(requests: list[Sent], at: Occasion) -> list[Sent]:
    learnt = dict(zip(at.recording.results, at.rehearsed.results.values(), strict=False))

    def recited(messages: list[Message], at: Occasion) -> list[Message]:
        return [replace(m, content=learnt.get(m.tool_call_id, m.content)) for m in messages]

    return in_messages(recited)(requests, at) if learnt and None not in learnt else requests


def _without_waiting(requests: list[Sent], at: Occasion) -> list[Sent]:
    faults = [None, *(sent.fault for sent in requests)]
    return [
        sent._replace(waited=_AT_ONCE) if fault and fault.kind == "status" else sent
        for sent, fault in zip(requests, faults, strict=False)
    ]


def _orphaned_result(too_long: Parts) -> list[Message] | None:
    results = [message for message in too_long.earlier if message.role == "tool"]
    return [*too_long.system, replace(results[-1], content="")] if results else None


def _splitting_a_round(requests: list[Sent], at: Occasion) -> list[Sent]:
    if not DIALECTS[at.recording.scenario.dialect].refuses_unpaired_calls:
        return requests  # it accepts a result without its call, so that is no mistake there
    return when_compacting(_orphaned_result)(requests, at)


def _is_unusable(sent: Sent) -> bool:
    """Any reply in words ends a step, so a request after one was to ask again."""
    answer = sent.answer
    return answer is not None and not (sent.is_side_call or answer.reply.calls or answer.fault)


def _has_calls(sent: Sent) -> bool:
    is_lost = sent.fault and sent.fault.loses_reply
    return bool(sent.answer and sent.answer.reply.calls and not is_lost)


def _labelled(reply: Message) -> list[Message]:
    return [replace(reply, content=f"AI: {reply.content}")]


def _fault_is(*kinds: str, retryable: bool = True) -> Callable[[Sent], bool]:
    def matches(fault: Fault | None) -> bool:
        return fault is not None and fault.kind in kinds and fault.worth_retrying == retryable

    return lambda sent: matches(sent.fault)


_HTTP_FAULTS = ("status", "drop", "stall")

STUDENTS: dict[str, Student] = {
    "alters-prompt": Student(in_messages(_lower_case_prompt)),
    "drops-system-prompt": Student(without(lambda message: message.role == "system")),
    "forgets-history": Student(in_history(lambda earlier: [])),
    "forgets-replies": Student(in_each_reply(lambda reply: [])),
    "mislabels-replies": Student(in_each_reply(lambda reply: [replace(reply, role="user")])),
    "alters-replies": Student(in_each_reply(_labelled)),
    "reorders-history": Student(in_history(_reversed)),
    "duplicates-messages": Student(in_each_reply(lambda reply: [reply, reply])),
    "does-not-stream": Student(with_settings(stream=False)),
    "keeps-last-chunk": Student(_last_chunks, _streams_text),
    "no-output-format": Student(with_settings(response_format=None)),
    "trusts-bad-output": Student(stops_after(_is_unusable)),
    "omits-tools": Student(with_settings(tools=())),
    "ignores-tool-calls": Student(stops_after(_has_calls)),
    "drops-call-message": Student(without(lambda message: message.tool_calls)),
    "loses-argument-fragments": Student(_last_fragments),
    "wrong-call-id": Student(in_messages(_one_call_id)),
    "first-call-only": Student(_first_results_only),
    "hard-codes-result": Student(_rehearsed_results, _calls_tools),
    "endless-tool-loop": Student(keeps_going(_has_calls)),
    "never-retries": Student(stops_after(_fault_is(*_HTTP_FAULTS))),
    "retries-at-once": Student(_without_waiting),
    "retries-forever": Student(keeps_going(_fault_is(*_HTTP_FAULTS, *BROKEN_REPLIES))),
    "retries-client-errors": Student(keeps_going(_fault_is("status", retryable=False))),
    "accepts-broken-reply": Student(stops_after(_fault_is(*BROKEN_REPLIES))),
    "never-compacts": Student(stops_at_overflow),
    "truncates-key-facts": Student(when_compacting(lambda too_long: too_long.system)),
    "splits-tool-round": Student(_splitting_a_round),
}
