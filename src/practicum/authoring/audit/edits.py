"""Ways of changing a step of the reference's trace, from which the simulated students are made."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from practicum.authoring.audit.documents import Documents
from practicum.chat.reply import Answer, Fault
from practicum.chat.request import Message
from practicum.grading.checks.conversation import request_of
from practicum.grading.session import MAX_REQUESTS
from practicum.grading.trace import StepTrace, Trace, split
from practicum.scenario.graph import Scenario, Step
from practicum.simulator.exchange import Exchange

_LONGEST_WAIT = 3600.0


class StepContext(NamedTuple):
    scenario: Scenario
    step: Step
    #: The same process on the lab's own seed, which is all that a student gets to see.
    practice: Trace
    documents: Documents


#: Where it has nothing to change, it keeps the very same exchanges.
Edit = Callable[[StepTrace, StepContext], StepTrace]
StepTest = Callable[[StepTrace, StepContext], object]


def always(part: StepTrace, at: StepContext) -> bool:
    return True


def never(part: StepTrace, at: StepContext) -> bool:
    return False


class Mistake(NamedTuple):
    edit: Edit
    #: Whether the step gives a chance to make it, where the edit alone does not show that.
    is_possible: StepTest = never
    #: Whether the lab sets out to teach it. Only then must it cost marks.
    is_taught: StepTest = always


def is_side_call(exchange: Exchange) -> bool:
    return exchange.step is None or (exchange.caller is not None and exchange.thread is None)


def scripted(exchanges: Iterable[Exchange]) -> list[Exchange]:
    return [item for item in exchanges if not is_side_call(item)]


def answers(exchanges: Iterable[Exchange]) -> Iterator[Answer]:
    return (item.answer for item in exchanges if item.answer)


def fault_of(exchange: Exchange) -> Fault | None:
    return exchange.answer.fault if exchange.answer else None


def after(exchange: Exchange, exchanges: list[Exchange]) -> list[Exchange]:
    """The rest of its conversation. Where there are no threads, that is all that follows."""
    found, numbers = [], {exchange.number}
    for item in scripted(exchanges[exchanges.index(exchange) + 1 :]):
        if item.follows in numbers or item.caller is None:
            found.append(item)
            numbers.add(item.number)
    return found


def leaving_out(part: StepTrace, dropped: Collection[Exchange]) -> StepTrace:
    return replace(part, exchanges=[item for item in part.exchanges if item not in dropped])


def with_request(exchange: Exchange, **changes: object) -> Exchange:
    request = replace(request_of(exchange), **changes)
    return exchange if request == exchange.request else replace(exchange, request=request)


def at_time(exchange: Exchange, received: float) -> Exchange:
    answered = received + exchange.answered - exchange.received
    return replace(exchange, received=received, answered=answered)


class MessageGroups(NamedTuple):
    """A request's messages: instructions, earlier turns, and the turn under way."""

    system: list[Message]
    earlier: list[Message]
    current: list[Message]

    @classmethod
    def of(cls, messages: list[Message], prompt: str) -> "MessageGroups":
        system = [message for message in messages if message.role == "system"]
        rest = [message for message in messages if message.role != "system"]
        asked = [i for i, item in enumerate(rest) if item.role == "user" and prompt in item.content]
        start = asked[-1] if asked else 0
        return cls(system, rest[:start], rest[start:])


def each_request(change: Callable[[Exchange, StepContext], Exchange]) -> Edit:
    def edit(part: StepTrace, at: StepContext) -> StepTrace:
        changed = (item if is_side_call(item) else change(item, at) for item in part.exchanges)
        return replace(part, exchanges=[*changed])

    return edit


def with_settings(**changes: object) -> Edit:
    return each_request(lambda item, at: with_request(item, **changes))


def in_messages(change: Callable[[list[Message], StepContext], list[Message]]) -> Edit:
    return each_request(
        lambda item, at: with_request(item, messages=change(request_of(item).messages, at))
    )


def in_each_message(change: Callable[[Message], Message]) -> Edit:
    return in_messages(lambda messages, at: [*map(change, messages)])


def without(is_dropped: Callable[[Message], object]) -> Edit:
    return in_messages(lambda messages, at: [item for item in messages if not is_dropped(item)])


def in_history(change: Callable[[list[Message]], list[Message]]) -> Edit:
    def changed(messages: list[Message], at: StepContext) -> list[Message]:
        system, earlier, current = MessageGroups.of(messages, at.step.prompt)
        return messages if (new := change(earlier)) == earlier else [*system, *new, *current]

    return in_messages(changed)


def in_each_reply(change: Callable[[Message], list[Message]]) -> Edit:
    def changed(earlier: list[Message]) -> Iterator[Message]:
        for message in earlier:
            is_reply = message.role == "assistant" and not message.tool_calls
            yield from change(message) if is_reply else [message]

    return in_history(lambda earlier: [*changed(earlier)])


def stops_after(is_end: Callable[[Exchange], object]) -> Edit:
    def edit(part: StepTrace, at: StepContext) -> StepTrace:
        ends = filter(is_end, scripted(part.exchanges))
        return leaving_out(part, {item for end in ends for item in after(end, part.exchanges)})

    return edit


def keeps_going(is_stuck: Callable[[Exchange], object]) -> Edit:
    def edit(part: StepTrace, at: StepContext) -> StepTrace:
        more = []
        for thread in (thread for thread in at.step.threads if thread.ends_in_giving_up):
            own = [item for item in part.exchanges if item.thread == thread.id]
            if own and is_stuck(last := own[-1]):
                wait = max(1.0, (last.lost_to and last.lost_to.retry_after) or 0.0)
                # It is stopped at the allowance, which leaves out requests lost by chance.
                for _ in range(MAX_REQUESTS):
                    more.append(last := at_time(last, last.answered + wait))
                    wait = min(2 * wait, _LONGEST_WAIT)
        return replace(part, exchanges=[*part.exchanges, *more])

    return edit


def with_waits(seconds: Callable[[Fault], float | None]) -> Edit:
    """`seconds` says how long the program waits after a fault, or None to leave that as it is."""

    def edit(part: StepTrace, at: StepContext) -> StepTrace:
        done: dict[int | None, Exchange] = {}
        exchanges = []
        for item in part.exchanges:
            before = done.get(item.follows)
            if before and before.lost_to and (wait := seconds(before.lost_to)) is not None:
                item = at_time(item, before.answered + wait)
            exchanges.append(done.setdefault(item.number, item))
        return replace(part, exchanges=exchanges)

    return edit


def _whole_history(part: StepTrace, at: StepContext) -> list[Message]:
    """Every earlier turn, as a program that never shortens its history would have it."""
    prompts = {step.id: step.prompt for step in at.step.path()}
    history: list[Message] = []
    for played, earlier in zip(part.whole.steps, split(part.whole)[: part.index], strict=False):
        for last in [*answers(scripted(earlier.exchanges))][-1:]:
            history += MessageGroups.of(last.request.messages, prompts.get(played.id, "")).current
            if not (last.fault or last.reply.calls):
                history.append(last.reply.as_message())
    return history


def _up_to_overflow(part: StepTrace, at: StepContext) -> tuple[list[Exchange], list[Exchange]]:
    """The exchanges as far as the one that was too long, and the rest. Both empty if none was.

    A reference that shortens its history beforehand never sends that request, so it is made up.
    """
    for index, item in enumerate(part.exchanges):
        if item.overflowed:
            return part.exchanges[: index + 1], part.exchanges[index + 1 :]
    own = scripted(part.exchanges)
    if own and at.step.context_limit:
        system, kept, current = MessageGroups.of(request_of(own[0]).messages, at.step.prompt)
        whole = _whole_history(part, at)
        if any(message.role == "user" and message not in kept for message in whole):
            too_long = with_request(own[0], messages=[*system, *whole, *current])
            return [replace(too_long, answer=None, number=0)], own
    return [], []


def stops_at_overflow(part: StepTrace, at: StepContext) -> StepTrace:
    return replace(part, exchanges=_up_to_overflow(part, at)[0] or part.exchanges)


def when_compacting(shorten: Callable[[MessageGroups], list[Message] | None]) -> Edit:
    """`shorten` gets the request that was too long, and says what is sent in its place."""

    def edit(part: StepTrace, at: StepContext) -> StepTrace:
        before, rest = _up_to_overflow(part, at)
        if not before:
            return part
        too_long = MessageGroups.of(request_of(before[-1]).messages, at.step.prompt)
        if (kept := shorten(too_long)) is None:
            return part
        resent = []
        for item in scripted(rest):
            current = MessageGroups.of(request_of(item).messages, at.step.prompt).current
            if current[:1] == too_long.current[:1]:
                resent.append(with_request(item, messages=kept + current))
        return replace(part, exchanges=before + resent)

    return edit
