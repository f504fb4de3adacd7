"""Simulated students: each is the reference with one misconception applied to its traffic."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from practicum.authoring.audit.traffic import Parts, Recording, Sent
from practicum.chat.reply import Fault
from practicum.chat.request import Message
from practicum.chat.text import parts_of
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


def _messages(edit: Callable[[list[Message], Occasion], list[Message]]) -> Habit:
    return lambda requests, at: [
        sent.with_messages(edit(sent.request.messages, at)) for sent in requests
    ]


def _history(edit: Callable[[list[Message]], list[Message]]) -> Habit:
    def edited(messages: list[Message], at: Occasion) -> list[Message]:
        system, earlier, current = Parts.of(messages, at.step)
        return messages if (new := edit(earlier)) == earlier else [*system, *new, *current]

    return _messages(edited)


def _each_reply(edit: Callable[[Message], list[Message]]) -> Habit:
    def is_reply(message: Message) -> bool:
        return message.role == "assistant" and not message.tool_calls

    return _history(
        lambda earlier: [new for m in earlier for new in (edit(m) if is_reply(m) else [m])]
    )


def _setting(**changes: object) -> Habit:
    return lambda requests, at: [
        sent._replace(request=replace(sent.request, **changes)) for sent in requests
    ]


def _stops_after(is_end: Callable[[Sent], object]) -> Habit:
    def habit(requests: list[Sent], at: Occasion) -> list[Sent]:
        return next(
            (requests[: i + 1] for i, sent in enumerate(requests) if is_end(sent)), requests
        )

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
        later = [
            (sent, Parts.of(sent.request.messages, at.step).current)
            for sent in requests[first + 1 :]
        ]
        asked = too_long.current[:1]
        resent = [
            sent.with_messages(kept + current) for sent, current in later if current[:1] == asked
        ]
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
    streamed = (
        answer for answer in recording.answers() if answer.request.stream and not answer.fault
    )
    parts = (
        part for answer in streamed for part in parts_of(answer.reply, answer.timing.chunk_words)
    )
    return {
        part.text: part.pieces[-1].text for part in parts if part.kind == kind and part.pieces[1:]
    }


def _last_chunks(requests: list[Sent], at: Occasion) -> list[Sent]:
    last = _last_pieces(at.recording, "text")
    return _each_reply(
        lambda reply: [replace(reply, content=last.get(reply.content, reply.content))]
    )(requests, at)


def _last_fragments(messages: list[Message], at: Occasion) -> list[Message]:
    last = _last_pieces(at.recording, "call")
    made = (call for answer in at.recording.answers() for call in answer.reply.calls)
    cut = {call.id: last[call.arguments] for call in made if call.arguments in last}
    return [
        replace(
            item,
            tool_calls=tuple(
                replace(c, arguments=cut.get(c.id, c.arguments)) for c in item.tool_calls
            ),
        )
        for item in messages
    ]


def _first_results_only(messages: list[Message], at: Occasion) -> list[Message]:
    skipped = {call.id for answer in at.recording.answers() for call in answer.reply.calls[1:]}
    return [message for message in messages if message.tool_call_id not in skipped]


def _results_in_order(recording: Recording) -> dict[str | None, str]:
    requests = (sent.request for requests in recording.requests for sent in requests)
    return {
        m.tool_call_id: m.content
        for request in requests
        for m in request.messages
        if m.role == "tool"
    }


def _rehearsed_results(requests: list[Sent], at: Occasion) -> list[Sent]:
    learnt = dict(
        zip(_results_in_order(at.recording), _results_in_order(at.rehearsed).values(), strict=False)
    )

    def recited(messages: list[Message], at: Occasion) -> list[Message]:
        return [
            replace(item, content=learnt.get(item.tool_call_id, item.content)) for item in messages
        ]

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
    return bool(
        answer
        and not answer.reply.calls
        and not answer.fault
        and not answer.reply.text.startswith("Summary:")
    )


def _has_calls(sent: Sent) -> bool:
    return bool(
        sent.answer and sent.answer.reply.calls and not (sent.fault and sent.fault.loses_reply)
    )


def _fault_is(*kinds: str, retryable: bool = True) -> Callable[[Sent], bool]:
    def matches(fault: Fault | None) -> bool:
        return fault is not None and fault.kind in kinds and fault.worth_retrying == retryable

    return lambda sent: matches(sent.fault)


_HTTP_FAULTS = ("status", "drop", "stall")
_BROKEN_REPLIES = ("cut_stream", "stream_error", "malformed_json")

STUDENTS: dict[str, Student] = {
    "alters-prompt": Student(_messages(_lower_case_prompt)),
    "drops-system-prompt": Student(
        _messages(lambda sent, at: [m for m in sent if m.role != "system"])
    ),
    "forgets-history": Student(_history(lambda earlier: [])),
    "forgets-replies": Student(_each_reply(lambda reply: [])),
    "mislabels-replies": Student(_each_reply(lambda reply: [replace(reply, role="user")])),
    "alters-replies": Student(
        _each_reply(lambda reply: [replace(reply, content=f"AI: {reply.content}")])
    ),
    "reorders-history": Student(_history(_reversed)),
    "duplicates-messages": Student(_each_reply(lambda reply: [reply, reply])),
    "does-not-stream": Student(_setting(stream=False)),
    "keeps-last-chunk": Student(
        _last_chunks, lambda recording: bool(_last_pieces(recording, "text"))
    ),
    "no-output-format": Student(_setting(response_format=None)),
    "trusts-bad-output": Student(_stops_after(_is_unusable)),
    "omits-tools": Student(_setting(tools=())),
    "ignores-tool-calls": Student(_stops_after(_has_calls)),
    "drops-call-message": Student(
        _messages(lambda sent, at: [m for m in sent if not m.tool_calls])
    ),
    "loses-argument-fragments": Student(_messages(_last_fragments)),
    "wrong-call-id": Student(
        _messages(
            lambda sent, at: [
                replace(m, tool_call_id="call_1") if m.role == "tool" else m for m in sent
            ]
        )
    ),
    "first-call-only": Student(_messages(_first_results_only)),
    "hard-codes-result": Student(
        _rehearsed_results, lambda recording: bool(_results_in_order(recording))
    ),
    "endless-tool-loop": Student(_keeps_going(_has_calls)),
    "never-retries": Student(_stops_after(_fault_is(*_HTTP_FAULTS))),
    "retries-at-once": Student(_without_waiting),
    "retries-forever": Student(_keeps_going(_fault_is(*_HTTP_FAULTS, *_BROKEN_REPLIES))),
    "retries-client-errors": Student(_keeps_going(_fault_is("status", retryable=False))),
    "accepts-broken-reply": Student(_stops_after(_fault_is(*_BROKEN_REPLIES))),
    "never-compacts": Student(_stops_after(lambda sent: sent.overflowed)),
    "truncates-key-facts": Student(_when_compacting(lambda too_long: too_long.system)),
    "splits-tool-round": Student(_when_compacting(_orphaned_result)),
}
