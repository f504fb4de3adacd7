"""Checks on how a harness copes with faults, unusable replies and a model that never stops."""

from collections.abc import Iterator
from itertools import pairwise

from practicum.chat.reply import Fault
from practicum.chat.request import ChatRequest
from practicum.grading.checks.conversation import (
    Conversation,
    answer_of,
    has_prompt,
    is_start_of,
    request_of,
)
from practicum.grading.checks.result import CheckResult, check, fold
from practicum.runner.results import Ending
from practicum.scenario.graph import Step
from practicum.simulator.exchange import Exchange

#: Faults that a careless harness does not notice.
BROKEN_REPLIES = ("cut_stream", "stream_error", "malformed_json")
_SAME = "the same request"
#: Timers may fire one tick early: 16 ms on Windows.
CLOCK_SLACK = 0.02
_FAULT_NAMES = {
    "stall": "a stall",
    "drop": "a dropped connection",
    "cut_stream": "a reply that was cut short",
    "stream_error": "an error in mid-reply",
    "malformed_json": "malformed JSON",
}


def _named(fault: Fault) -> str:
    return _FAULT_NAMES.get(fault.kind, f"a {fault.status}")


def no_retry_check(fault: Fault, failed: Exchange | None, retry: Exchange | None) -> CheckResult:
    return check(
        "retry.none",
        f"The request is not sent again after {_named(fault)}",
        failed and not retry,
        "no retry",
        "a retry" if retry else "no retry",
        kind="retry",
        misconception="retries-client-errors" if retry else None,
    )


def retry_checks(
    number: int, fault: Fault, attempts: list[Exchange], step: Step, crashed: bool
) -> Iterator[CheckResult]:
    """`attempts` are the round that met the fault, and the retries of it."""
    sent = _resent_check(number, fault, attempts, step, crashed)
    yield sent
    if not fault.retry_after:
        return
    waits = [later.received - earlier.answered for earlier, later in pairwise(attempts)]
    waited = check(
        f"retry.{number}.waited",
        "The retry waits as long as Retry-After says",
        waits and min(waits) >= fault.retry_after - min(CLOCK_SLACK, fault.retry_after / 2),
        f"at least {fault.retry_after:g} s",
        f"{min(waits):.3f} s" if waits else "no retry",
        kind="retry",
        misconception="retries-at-once",
    )
    if not waits:
        fold([waited], sent)
    yield waited


def _resent_check(
    number: int, fault: Fault, attempts: list[Exchange], step: Step, crashed: bool
) -> CheckResult:
    def outcome(actual: str, misconception: str | None = None, hint: str = "") -> CheckResult:
        return check(
            f"retry.{number}.sent",
            f"The same request is sent again after {_named(fault)}",
            actual == _SAME,
            _SAME,
            actual,
            kind="retry",
            hint=hint,
            misconception=misconception,
        )

    def copies(request: ChatRequest) -> int:
        return sum(message.content == step.option.prompt for message in request.messages)

    if len(attempts) < 2:
        # A harness that raised did notice that the reply was broken.
        silent = fault.kind in BROKEN_REPLIES and not crashed
        return outcome("no retry", "accepts-broken-reply" if silent else "never-retries")
    failed, retry = map(request_of, attempts[:2])
    if copies(retry) > copies(failed):
        return outcome("the prompt twice", "duplicates-messages")
    if has_prompt(failed, step) and not has_prompt(retry, step):
        hint = "The model never saw the request that failed. Send all of it again."
        return outcome("a request without the prompt", hint=hint)
    lost = answer_of(attempts[0]).reply.text
    if any(is_start_of(lost, message) for message in {*retry.messages} - {*failed.messages}):
        return outcome("a request with part of the lost reply", "keeps-half-a-reply")
    return outcome(_SAME)


def follow_up_check(number: int, reply: str, following: Exchange | None) -> CheckResult:
    return check(
        f"follow-up.{number}",
        "The harness asks again after a reply that it cannot use",
        following,
        "another request",
        "another request" if following else "no further request",
        kind="follow_up",
        message=f"The model had sent: {reply}",
        misconception="trusts-bad-output",
    )


def bound_check(step: Step, conversation: Conversation, ending: Ending) -> CheckResult:
    thread = conversation.thread
    allowance, count = step.request_allowance(thread), len(conversation.rounds)
    if not thread.ends_in_giving_up:
        check_id, misconception = "requests.maximum", None
        label = "The harness sends no more requests than allowed"
        count += len(conversation.repeats)
    elif thread.script[-1].fault:
        check_id, misconception = "retry.bounded", "retries-forever"
        label = "The harness stops retrying"
    else:
        check_id, misconception = "loop.bounded", "endless-tool-loop"
        label = "The tool loop stops at a limit"
    endless = count > 1 and thread.ends_in_giving_up and ending.was_stopped
    return check(
        check_id,
        label,
        0 < count <= allowance and not endless,
        f"at most {allowance} requests",
        f"{count}, and still going" if endless else count,
        kind="max_requests",
        misconception=misconception if count else None,
    )
