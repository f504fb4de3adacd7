"""Simulated students: each is the reference with one misconception applied to its traffic."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from practicum.authoring.audit.traffic import Parts, Recording, Sent
from practicum.chat.reply import Fault
from practicum.chat.request import Message
from practicum.chat.text import parts_of
from practicum.grading.checks.recovery import BROKEN_REPLIES
from practicum.grading.conductors import request_allowance
from practicum.grading.plan import Step


class Occasion(NamedTuple):
    step: Step
    recording: Recording
    #: The same process on the lab's own seed, which is all that a student gets to see.
    rehearsed: Recording


Habit = Callable[[list[Sent], Occasion], list[Sent]]


class Student(NamedTuple):
    habit: Habit
    #: For a mistake that may leave no trace in the traffic: whether there was a chance to make it.
    tempted: Callable[[Recording], bool] = lambda recording: False


def _each_request(edit: Callable[[Sent, Occasion], Sent]) -> Habit:
    return lambda requests, at: [sent if sent.is_aside else edit(sent, at) for sent in requests]


def _messages(edit: Callable[[list[Message], Occasion], list[Message]]) -> Habit:
    return _each_request(lambda sent, at: sent.with_messages(edit(sent.request.messages, at)))


def _without(is_dropped: Callable[[Message], object]) -> Habit:
    return _messages(lambda messages, at: [item for item in messages if not is_dropped(item)])


def _history(edit: Callable[[list[Message]], list[Message]]) -> Habit:
    def edited(messages: list[Message], at: Occasion) -> list[Message]:
        system, earlier, current = Parts.of(messages, at.step)
        return messages if (new := edit(earlier)) == earlier else [*system, *new, *current]

    return _messages(edited)


def _each_reply(edit: Callable[[Message], list[Message]]) -> Habit:
    def edited(earlier: list[Message]) -> Iterator[Message]:
        for message in earlier:
            is_reply = message.role == "assistant" and not message.tool_calls
            yield from edit(message) if is_reply else [message]

    return _history(lambda earlier: list(edited(earlier)))


def _setting(**changes: object) -> Habit:
    return _each_request(lambda sent, at: sent._replace(request=replace(sent.request, **changes)))


def _stops_after(is_end: Callable[[Sent], object]) -> Habit:
    def habit(requests: list[Sent], at: Occasion) -> list[Sent]:
        for index, sent in enumerate(requests):
            if is_end(sent):
                return requests[: index + 1]
        return requests

    return habit


def _keeps_going(is_stuck: Callable[[Sent], object]) -> Habit:
    def habit(requests: list[Sent], at: Occasion) -> list[Sent]:
        if not (requests and at.step.ends_in_giving_up and is_stuck(last := requests[-1])):
            return requests
        patient = last._replace(waited=(last.fault and last.fault.retry_after) or 0.0)
        return requests + [patient] * request_allowance(at.step)

    return habit


def _when_compacting(shorten: Callable[[Parts], list[Message] | None]) -> Habit:
    """`shorten` gets the request that was too long, and says what is sent in its place."""

    def habit(requests: list[Sent], at: Occasion) -> list[Sent]:
        first = next((i for i, sent in enumerate(requests) if sent.overflowed), None)
        if first is None:
            return requests
        too_long = Parts.of(requests[first].request.messages, at.step)
        if (kept := shorten(too_long)) is None:
            return requests
        resent = []
        for sent in requests[first + 1 :]:
            current = Parts.of(sent.request.messages, at.step).current
            if current[:1] == too_long.current[:1]:
                resent.append(sent.with_messages(kept + current))
        return requests[: first + 1] + resent

    return habit


def _is_spoken(message: Message) -> bool:
    return message.role != "tool" and not message.tool_calls


def _reversed(earlier: list[Message]) -> list[Message]:
    backwards = (message for message in reversed(earlier) if _is_spoken(message))
    return [next(backwards) if _is_spoken(message) else message for message in earlier]


def _lower_case_prompt(messages: list[Message], at: Occasion) -> list[Message]:
    prompt = at.step.option.prompt.strip()
    return [
        replace(item, content=item.content.replace(prompt, prompt.lower()))
        if item.role == "user"
        else item
        for item in messages
    ]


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
    habit = _each_reply(lambda m: [replace(m, content=last.get(m.content, m.content))])
    return habit(requests, at)


def _last_fragments(requests: list[Sent], at: Occasion) -> list[Sent]:
    last = _last_pieces(at.recording, "call")
    made = (call for answer in at.recording.answers() for call in answer.reply.calls)
    cut = {call.id: last[call.arguments] for call in made if call.arguments in last}

    def garbled(message: Message) -> Message:
        calls = (replace(c, arguments=cut.get(c.id, c.arguments)) for c in message.tool_calls)
        return replace(message, tool_calls=tuple(calls)) if message.tool_calls else message

    return _messages(lambda messages, at: [*map(garbled, messages)])(requests, at)


def _one_call_id(messages: list[Message], at: Occasion) -> list[Message]:
    return [replace(m, tool_call_id="call_1") if m.role == "tool" else m for m in messages]


def _first_results_only(requests: list[Sent], at: Occasion) -> list[Sent]:
    skipped = {call.id for answer in at.recording.answers() for call in answer.reply.calls[1:]}
    return _without(lambda message: message.tool_call_id in skipped)(requests, at)


def _calls_tools(recording: Recording) -> bool:
    return bool(recording.results)


def _rehearsed_results(requests: list[Sent], at: Occasion) -> list[Sent]:
    learnt = dict(zip(at.recording.results, at.rehearsed.results.values(), strict=False))

    def recited(messages: list[Message], at: Occasion) -> list[Message]:
        return [replace(m, content=learnt.get(m.tool_call_id, m.content)) for m in messages]

    return _messages(recited)(requests, at) if learnt and None not in learnt else requests


def _without_waiting(requests: list[Sent], at: Occasion) -> list[Sent]:
    faults = [None, *(sent.fault for sent in requests)]
    return [
        sent._replace(waited=0.0) if fault and fault.kind == "status" else sent
        for sent, fault in zip(requests, faults, strict=False)
    ]


def _orphaned_result(too_long: Parts) -> list[Message] | None:
    results = [message for message in too_long.earlier if message.role == "tool"]
    return [*too_long.system, replace(results[-1], content="")] if results else None


def _is_unusable(sent: Sent) -> bool:
    """Any reply in words ends a step, so a request after one was to ask again."""
    answer = sent.answer
    return answer is not None and not (sent.is_aside or answer.reply.calls or answer.fault)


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
    "alters-prompt": Student(_messages(_lower_case_prompt)),
    "drops-system-prompt": Student(_without(lambda message: message.role == "system")),
    "forgets-history": Student(_history(lambda earlier: [])),
    "forgets-replies": Student(_each_reply(lambda reply: [])),
    "mislabels-replies": Student(_each_reply(lambda reply: [replace(reply, role="user")])),
    "alters-replies": Student(_each_reply(_labelled)),
    "reorders-history": Student(_history(_reversed)),
    "duplicates-messages": Student(_each_reply(lambda reply: [reply, reply])),
    "does-not-stream": Student(_setting(stream=False)),
    "keeps-last-chunk": Student(_last_chunks, _streams_text),
    "no-output-format": Student(_setting(response_format=None)),
    "trusts-bad-output": Student(_stops_after(_is_unusable)),
    "omits-tools": Student(_setting(tools=())),
    "ignores-tool-calls": Student(_stops_after(_has_calls)),
    "drops-call-message": Student(_without(lambda message: message.tool_calls)),
    "loses-argument-fragments": Student(_last_fragments),
    "wrong-call-id": Student(_messages(_one_call_id)),
    "first-call-only": Student(_first_results_only),
    "hard-codes-result": Student(_rehearsed_results, _calls_tools),
    "endless-tool-loop": Student(_keeps_going(_has_calls)),
    "never-retries": Student(_stops_after(_fault_is(*_HTTP_FAULTS))),
    "retries-at-once": Student(_without_waiting),
    "retries-forever": Student(_keeps_going(_fault_is(*_HTTP_FAULTS, *BROKEN_REPLIES))),
    "retries-client-errors": Student(_keeps_going(_fault_is("status", retryable=False))),
    "accepts-broken-reply": Student(_stops_after(_fault_is(*BROKEN_REPLIES))),
    "never-compacts": Student(_stops_after(lambda sent: sent.overflowed)),
    "truncates-key-facts": Student(_when_compacting(lambda too_long: too_long.system)),
    "splits-tool-round": Student(_when_compacting(_orphaned_result)),
}
