"""Mistakes in coping with faults, and with a full context."""

from collections.abc import Callable

from msgspec.structs import replace

from practicum.authoring.audit.edits import (
    MessageGroups,
    Mistake,
    StepContext,
    each_request,
    fault_of,
    keeps_going,
    never,
    stops_after,
    stops_at_overflow,
    when_compacting,
    with_request,
    with_waits,
)
from practicum.chat.request import Message
from practicum.grading.checks.conversation import answer_of, request_of
from practicum.grading.checks.recovery import BROKEN_REPLIES
from practicum.grading.trace import StepTrace
from practicum.providers.router import DIALECTS
from practicum.runner.results import Ending
from practicum.simulator.exchange import Exchange

#: Seconds. Even a program that does not wait takes a moment, on a busy machine.
_AT_ONCE = 0.02
_HTTP_FAULTS = ("status", "drop", "stall")


def _waits_twice(exchanges: list[Exchange]) -> bool:
    """It takes two waits in a row to show that they grow."""
    unadvised = {item.number for item in exchanges if item.lost_to and not item.lost_to.retry_after}
    retries = {item.number for item in exchanges if item.follows in unadvised}
    return any(item.follows in retries & unadvised for item in exchanges)


def _waits_a_second(part: StepTrace, at: StepContext) -> StepTrace:
    edit = with_waits(lambda fault: None if fault.retry_after else 1.0)
    return edit(part, at) if _waits_twice(part.whole.exchanges) else part


def _keeps_the_half(part: StepTrace, at: StepContext) -> StepTrace:
    halves = {
        item.number: Message("assistant", text[: len(text) // 2 + 1])
        for item in part.exchanges
        if _fault_is(*BROKEN_REPLIES)(item) and (text := answer_of(item).reply.text)
    }

    def with_half(retry: Exchange, at: StepContext) -> Exchange:
        half = [halves[retry.follows]] if retry.follows in halves else []
        return with_request(retry, messages=[*request_of(retry).messages, *half])

    return each_request(with_half)(part, at)


def _raises_on_giving_up(part: StepTrace, at: StepContext) -> StepTrace:
    if at.step.ends_in_giving_up and part.index + 1 < part.whole.reached:
        return replace(part, printed="", ending=Ending("failed", "RuntimeError", "no reply"))
    return part


def _orphaned_result(too_long: MessageGroups) -> list[Message] | None:
    results = [message for message in too_long.earlier if message.role == "tool"]
    return [*too_long.system, replace(results[-1], content="")] if results else None


def _splitting_a_round(part: StepTrace, at: StepContext) -> StepTrace:
    if not DIALECTS[at.scenario.dialect].refuses_unpaired_calls:
        return part  # it accepts a result without its call, so that is no mistake there
    return when_compacting(_orphaned_result)(part, at)


def _fault_is(*kinds: str, retryable: bool = True) -> Callable[[Exchange], bool]:
    def matches(exchange: Exchange) -> bool:
        fault = fault_of(exchange)
        return fault is not None and fault.kind in kinds and fault.worth_retrying == retryable

    return matches


RECOVERY_MISTAKES: dict[str, Mistake] = {
    "never-retries": Mistake(stops_after(_fault_is(*_HTTP_FAULTS))),
    "retries-at-once": Mistake(with_waits(lambda f: _AT_ONCE if f.kind == "status" else None)),
    "no-backoff": Mistake(_waits_a_second, lambda part, at: _waits_twice(part.exchanges), never),
    "retries-forever": Mistake(keeps_going(_fault_is(*_HTTP_FAULTS, *BROKEN_REPLIES))),
    "retries-client-errors": Mistake(keeps_going(_fault_is("status", retryable=False))),
    "accepts-broken-reply": Mistake(stops_after(_fault_is(*BROKEN_REPLIES))),
    "keeps-half-a-reply": Mistake(_keeps_the_half, is_taught=never),
    "stops-after-failure": Mistake(_raises_on_giving_up, is_taught=never),
    "never-compacts": Mistake(stops_at_overflow),
    "truncates-key-facts": Mistake(when_compacting(lambda too_long: too_long.system)),
    "splits-tool-round": Mistake(_splitting_a_round),
}
