"""Checks on how a harness copes with faults, unusable replies and a model that never stops."""

from collections.abc import Iterator
from itertools import pairwise

from practicum.chat.reply import Fault
from practicum.engine.check import CheckResult, check
from practicum.grading.checks import causes
from practicum.grading.checks.traffic import Round, Traffic
from practicum.grading.conductors import request_allowance
from practicum.grading.plan import Step
from practicum.grading.results import Ending

#: Timers may fire one tick early: 16 ms on Windows.
_CLOCK_SLACK = 0.02
_FAULT_NAMES = {
    "stall": "a stall",
    "drop": "a dropped connection",
    "cut_stream": "a reply that was cut short",
    "stream_error": "an error in mid-reply",
    "malformed_json": "malformed JSON",
}


def _named(fault: Fault) -> str:
    return _FAULT_NAMES.get(fault.kind, f"a {fault.status}")


def no_retry_check(fault: Fault, failed: Round | None, retry: Round | None) -> CheckResult:
    return check(
        "retry.none",
        f"The request is not sent again after {_named(fault)}",
        failed and not retry,
        "no retry",
        "a retry" if retry else "no retry",
        misconception="retries-client-errors" if retry else None,
    )


def retry_checks(
    number: int, fault: Fault, attempts: list[Round], prompt: str, crashed: bool
) -> Iterator[CheckResult]:
    """`attempts` are the round that met the fault, and the retries of it."""
    copies = [
        sum(message.content == prompt for message in item.request.messages) for item in attempts[:2]
    ]
    doubled = len(copies) == 2 and copies[1] > copies[0]
    # A harness that raised did notice that the reply was broken.
    silent = fault.kind in ("cut_stream", "stream_error", "malformed_json") and not crashed
    sent = check(
        f"retry.{number}.sent",
        f"The same request is sent again after {_named(fault)}",
        len(attempts) > 1 and not doubled,
        "the same request",
        "the prompt twice" if doubled else "the same request" if attempts[1:] else "no retry",
        misconception="duplicates-messages"
        if doubled
        else "accepts-broken-reply"
        if silent
        else "never-retries",
    )
    yield sent
    if not fault.retry_after:
        return
    waits = [later.received - earlier.answered for earlier, later in pairwise(attempts)]
    waited = check(
        f"retry.{number}.waited",
        "The retry waits as long as Retry-After says",
        waits and min(waits) >= fault.retry_after - min(_CLOCK_SLACK, fault.retry_after / 2),
        f"at least {fault.retry_after:g} s",
        f"{min(waits):.3f} s" if waits else "no retry",
        misconception="retries-at-once",
    )
    if not waits:
        causes.fold([waited], sent)
    yield waited


def follow_up_check(number: int, reply: str, following: Round | None) -> CheckResult:
    return check(
        f"follow-up.{number}",
        "The harness asks again after a reply that it cannot use",
        following,
        "another request",
        "another request" if following else "no further request",
        message=f"The model had sent: {reply}",
        misconception="trusts-bad-output",
    )


def bound_check(step: Step, traffic: Traffic, ending: Ending) -> CheckResult:
    allowance, count = request_allowance(step), len(traffic.rounds)
    check_id, label, misconception = (
        "requests.maximum",
        "The harness sends no more requests than allowed",
        None,
    )
    if step.ends_in_giving_up and step.script[-1].fault:
        check_id, label, misconception = (
            "retry.bounded",
            "The harness stops retrying",
            "retries-forever",
        )
    elif step.ends_in_giving_up:
        check_id, label, misconception = (
            "loop.bounded",
            "The tool loop stops at a limit",
            "endless-tool-loop",
        )
    endless = count > 1 and step.ends_in_giving_up and ending.was_stopped
    return check(
        check_id,
        label,
        0 < count <= allowance and not endless,
        f"at most {allowance} requests",
        f"{count}, and still going" if endless else count,
        misconception=misconception if count else None,
    )
