"""Checks that follow from a step's script: each reply calls for something in the next request."""

from collections.abc import Iterator

from practicum.engine.check import CheckResult, check
from practicum.grading.checks import causes, recovery
from practicum.grading.checks.tool_rounds import tool_checks
from practicum.grading.checks.traffic import Traffic
from practicum.grading.plan import Step
from practicum.runner.results import Ending
from practicum.scenario.graph import Transition


def script_checks(step: Step, traffic: Traffic, ending: Ending) -> Iterator[CheckResult]:
    stalled: CheckResult | None = None
    is_hopeless = False
    for number, item in enumerate(step.script, 1):
        checks = _reply_checks(step, number, traffic, crashed=ending.status == "failed")
        this, following = traffic.around(item.id)
        if following is None and stalled is None:
            stalled = next((c for c in checks if not c.passed and not c.caused_by), None)
        if this is None and stalled:
            causes.fold(checks, stalled)
        yield from checks
        is_hopeless = item.fault is not None and not item.fault.worth_retrying
        if is_hopeless:
            break
    if (step.ends_in_giving_up and not is_hopeless) or step.expect.max_requests:
        yield recovery.bound_check(step, traffic, ending)
    if _has_one_reply_in_words(step):
        whole = traffic.closing is not None
        actual = "a reply" if whole else "no reply"
        yield check(
            "response.completed", "The model's reply arrives whole", whole, "a reply", actual
        )


def _has_one_reply_in_words(step: Step) -> bool:
    first, *rest = step.script
    asks_more = first.reply.calls or first.context_limit or first.guard
    return not (rest or asks_more or step.ends_in_giving_up)


def _reply_checks(step: Step, number: int, traffic: Traffic, crashed: bool) -> list[CheckResult]:
    item, is_last = step.script[number - 1], number == len(step.script)
    this, following = traffic.around(item.id)
    fault, reply = item.fault, item.reply
    checks = [_guard_check(number, item, this is not None, traffic)] if item.guard else []
    if fault and not fault.worth_retrying:
        checks.append(recovery.no_retry_check(fault, this, following))
    elif fault and fault.loses_reply:
        # The last fault of a script is met again by every retry.
        attempts = traffic.rounds_from(item.id)[: None if is_last else 2]
        checks += recovery.retry_checks(number, fault, attempts, step.option.prompt, crashed)
    elif fault and fault.kind == "broken_arguments":
        checks.append(recovery.follow_up_check(number, "a call with broken arguments", following))
    elif reply.calls:
        checks += tool_checks(number, item, this, following)
    elif not is_last:
        checks.append(recovery.follow_up_check(number, reply.text or reply.refusal, following))
    return checks


def _guard_check(number: int, item: Transition, met: bool, traffic: Traffic) -> CheckResult:
    assert item.guard is not None
    wanted = Transition("", item.guard, item.reply, None).trigger
    tries = [seen for seen in traffic.rounds if seen.transition_id == f"{item.id}:otherwise"]
    messages = tries[-1].request.messages if tries else []
    last_said = messages[-1].content if messages else "no request"
    label = "The request's last message is what the model waits for"
    return check(f"request.{number}.when", label, met, wanted, wanted if met else last_said)
