"""Ways of altering the requests of one step, from which the simulated students are made."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from practicum.authoring.audit.traffic import Parts, Recording, Sent
from practicum.chat.request import Message
from practicum.scenario.graph import Step


class Occasion(NamedTuple):
    step: Step
    recording: Recording
    #: The same process on the lab's own seed, which is all that a student gets to see.
    rehearsed: Recording


Habit = Callable[[list[Sent], Occasion], list[Sent]]


def _each_request(edit: Callable[[Sent, Occasion], Sent]) -> Habit:
    return lambda requests, at: [sent if sent.is_side_call else edit(sent, at) for sent in requests]


def in_messages(edit: Callable[[list[Message], Occasion], list[Message]]) -> Habit:
    return _each_request(lambda sent, at: sent.with_messages(edit(sent.request.messages, at)))


def without(is_dropped: Callable[[Message], object]) -> Habit:
    return in_messages(lambda messages, at: [item for item in messages if not is_dropped(item)])


def in_history(edit: Callable[[list[Message]], list[Message]]) -> Habit:
    def edited(messages: list[Message], at: Occasion) -> list[Message]:
        system, earlier, current = Parts.of(messages, at.step)
        return messages if (new := edit(earlier)) == earlier else [*system, *new, *current]

    return in_messages(edited)


def in_each_reply(edit: Callable[[Message], list[Message]]) -> Habit:
    def edited(earlier: list[Message]) -> Iterator[Message]:
        for message in earlier:
            is_reply = message.role == "assistant" and not message.tool_calls
            yield from edit(message) if is_reply else [message]

    return in_history(lambda earlier: list(edited(earlier)))


def with_settings(**changes: object) -> Habit:
    return _each_request(lambda sent, at: sent._replace(request=replace(sent.request, **changes)))


def stops_after(is_end: Callable[[Sent], object]) -> Habit:
    def habit(requests: list[Sent], at: Occasion) -> list[Sent]:
        for index, sent in enumerate(requests):
            if is_end(sent):
                return requests[: index + 1]
        return requests

    return habit


def keeps_going(is_stuck: Callable[[Sent], object]) -> Habit:
    def habit(requests: list[Sent], at: Occasion) -> list[Sent]:
        if not (requests and at.step.ends_in_giving_up and is_stuck(last := requests[-1])):
            return requests
        patient = last._replace(waited=(last.fault and last.fault.retry_after) or 0.0)
        return requests + [patient] * at.step.request_allowance(at.step.threads[-1])

    return habit


def _up_to_overflow(requests: list[Sent], at: Occasion) -> tuple[list[Sent], list[Sent]]:
    """The requests as far as the one that was too long, and the rest. Two empty lists if none was.

    A reference that shortens its history beforehand never sends that request, so it is made up.
    """
    for index, sent in enumerate(requests):
        if sent.overflowed:
            return requests[: index + 1], requests[index + 1 :]
    own = [sent for sent in requests if not sent.is_side_call]
    if own and at.step.context_limit:
        system, kept, current = Parts.of(own[0].request.messages, at.step)
        whole = at.recording.history_before(at.step)
        if any(message.role == "user" and message not in kept for message in whole):
            too_long = own[0].with_messages([*system, *whole, *current])
            return [too_long._replace(answer=None, overflowed=True)], own
    return [], []


def stops_at_overflow(requests: list[Sent], at: Occasion) -> list[Sent]:
    return _up_to_overflow(requests, at)[0] or requests


def when_compacting(shorten: Callable[[Parts], list[Message] | None]) -> Habit:
    """`shorten` gets the request that was too long, and says what is sent in its place."""

    def habit(requests: list[Sent], at: Occasion) -> list[Sent]:
        before, after = _up_to_overflow(requests, at)
        if not before:
            return requests
        too_long = Parts.of(before[-1].request.messages, at.step)
        if (kept := shorten(too_long)) is None:
            return requests
        resent = []
        for sent in after:
            current = Parts.of(sent.request.messages, at.step).current
            if current[:1] == too_long.current[:1]:
                resent.append(sent.with_messages(kept + current))
        return before + resent

    return habit
