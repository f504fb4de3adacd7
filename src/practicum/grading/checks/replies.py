"""Checks that follow from a thread's script: each reply calls for something in the next request."""

from collections.abc import Iterator

from practicum.grading.checks import recovery
from practicum.grading.checks.conversation import Conversation, request_of
from practicum.grading.checks.facts import sending_checks
from practicum.grading.checks.history import History
from practicum.grading.checks.requests import NO_REQUEST, request_checks
from practicum.grading.checks.result import CheckResult, check, first_failure, fold, within
from practicum.grading.checks.tool_rounds import tool_checks
from practicum.runner.results import Ending
from practicum.scenario.expect import NO_EXPECTATIONS
from practicum.scenario.graph import Step, Thread, Transition
from practicum.scenario.match import RequestText
from practicum.simulator.exchange import Exchange


def script_checks(
    step: Step, conversation: Conversation, ending: Ending, history: History
) -> Iterator[CheckResult]:
    thread, crashed = conversation.thread, ending.status == "failed"
    stalled: CheckResult | None = None
    is_hopeless = False
    for number, item in enumerate(thread.script, 1):
        this, following = conversation.round(item.id)
        checks = _request_checks(number, item, this, conversation)
        checks += _reply_checks(step, number, conversation, crashed, history)
        if following is None and stalled is None:
            stalled = first_failure(checks)
        if this is None:
            fold(checks, stalled)
        yield from checks
        is_hopeless = item.fault is not None and not item.fault.worth_retrying
        if is_hopeless:
            break
    is_limited = thread.expect.max_requests or step.expect.max_requests
    if (thread.ends_in_giving_up and not is_hopeless) or is_limited:
        yield recovery.bound_check(step, conversation, ending)
    if _nothing_else_shows_its_end(step, thread):
        whole, label = conversation.closing is not None, "The model's reply arrives whole"
        actual = "a reply" if whole else "no reply"
        completed = check("response.completed", label, whole, "a reply", actual, kind="reply")
        fold([completed], stalled)
        yield completed


def _nothing_else_shows_its_end(step: Step, thread: Thread) -> bool:
    first, *rest = thread.script
    if thread.ends_in_call:
        return True
    asks_more = first.reply.calls or step.context_limit or first.guard
    return not (rest or asks_more or thread.ends_in_giving_up)


def _request_checks(
    number: int, item: Transition, this: Exchange | None, conversation: Conversation
) -> list[CheckResult]:
    """On the request that is to get this reply."""
    checks = [_when_check(number, item, this is not None, conversation)] if item.guard else []
    if item.expect is NO_EXPECTATIONS:
        return checks
    own = request_checks(item.expect, request_of(this) if this else NO_REQUEST)
    own += sending_checks(item.expect, [this] if this else [])
    for result in own if this is None else ():
        result.passed, result.actual = False, "no request"
    return checks + within(f"request.{number}", f"request {number}", own)


def _reply_checks(
    step: Step, number: int, conversation: Conversation, crashed: bool, history: History
) -> list[CheckResult]:
    thread = conversation.thread
    item, is_last = thread.script[number - 1], number == len(thread.script)
    turn, fault, reply = conversation.round(item.id), item.fault, item.reply
    if fault and not fault.worth_retrying:
        return [recovery.no_retry_check(fault, *turn)]
    if fault and fault.loses_reply:
        # The last fault of a script is met again by every retry.
        attempts = conversation.rounds_from(item.id)[: None if is_last else 2]
        return [*recovery.retry_checks(number, fault, attempts, step, crashed)]
    if fault and fault.kind == "broken_arguments":
        return [recovery.follow_up_check(number, "a call with broken arguments", turn.following)]
    if reply.calls and not (is_last and thread.ends_in_call):
        return tool_checks(number, thread.script, turn, history)
    if is_last:
        return []
    return [recovery.follow_up_check(number, reply.text or reply.refusal, turn.following)]


def _when_check(
    number: int, item: Transition, met: bool, conversation: Conversation
) -> CheckResult:
    assert item.guard is not None
    tries = [seen for seen in conversation.rounds if seen.reply_id == f"{item.id}:otherwise"]
    wanted = actual = str(item.guard)
    lacks_facts = False
    if tries and not met:
        text = RequestText(request_of(tries[-1]))
        unmet = [*item.guard.unmet(text)]
        wanted, actual = ", and ".join(map(str, unmet)), f"its last message: {text.message.content}"
        lacks_facts = any(condition.anywhere for condition in unmet)
    return check(
        f"request.{number}.when",
        "The request holds what the model needs for its reply",
        met,
        wanted,
        actual if met or tries else "no request",
        kind="when",
        misconception="leaves-out-context" if lacks_facts else None,
    )
