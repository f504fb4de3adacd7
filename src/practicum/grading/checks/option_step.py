"""Judges a step whose prompt waits for the right request: one option, at the end of its path."""

from practicum.chat.request import ChatRequest
from practicum.grading.checks import causes
from practicum.grading.checks.conduct import conduct_checks
from practicum.grading.checks.requests import NO_REQUEST, exact_prompt_checks, request_checks
from practicum.grading.checks.result import CheckResult, check, first_failure, fold
from practicum.grading.checks.threads import unmet
from practicum.grading.scoring import Verdict
from practicum.grading.trace import StepTrace
from practicum.scenario.graph import Scenario, Step
from practicum.simulator.exchange import Exchange

_NEEDS_A_HARNESS = "This step needs a harness: name one with --harness."


def judge_option_step(scenario: Scenario, step: Step, part: StepTrace) -> Verdict:
    """`part` has the exchanges of the whole path."""
    by_harness, exchanges = part.whole.by_harness, part.exchanges
    assessed = [item for item in exchanges if _was_assessed(item, step)]
    request = assessed[-1].request if assessed else None
    asked = _request_checks(step, request or NO_REQUEST, by_harness)
    taken = [item for item in exchanges if item.answer and item.reply_id == step.id]
    completed = any(item.completed for item in taken)
    if_incomplete = "an unfinished reply" if taken else "no reply"
    later = [
        check(
            "response.completed",
            "The model's reply arrives whole",
            completed,
            "a complete reply",
            "a complete reply" if completed else if_incomplete,
            kind="reply",
            hint="Read the reply to its end before you close the connection.",
        ),
        check(
            "graph.transition",
            "The conversation moves on as the lab expects",
            taken,
            step.id,
            step.id if taken else "not reached",
            kind="reply",
            hint="" if by_harness else _NEEDS_A_HARNESS,
        ),
    ]
    if by_harness:
        later += conduct_checks(scenario, step, part, _final_reply(scenario, step, exchanges))
    sent_any = any(item.size or item.request for item in exchanges)
    if request is None:
        checks, roots = [*map(unmet, asked), *later], _why_never_assessed(step, part)
        fold(checks, roots[0])
        return Verdict(checks, roots, sent_any)
    if root := first_failure(asked):
        fold(later, root)
        return Verdict([*asked, *later], [])
    return Verdict([*asked, *later], _crash(step, part, later))


def _was_assessed(exchange: Exchange, step: Step) -> bool:
    """A 400 comes before the checks, and does not count."""
    got_there = exchange.rejection is None or exchange.rejection.status == 422
    return exchange.thread is not None and exchange.step == step.id and got_there


def _request_checks(step: Step, request: ChatRequest, by_harness: bool) -> list[CheckResult]:
    checks = exact_prompt_checks(step.option.prompt, request)
    if by_harness:
        checks += request_checks(step.expect, request)
    fold(checks, first_failure(checks, "messages"), "min_messages")
    return checks


def _why_never_assessed(step: Step, part: StepTrace) -> list[CheckResult]:
    last = part.exchanges[-1] if part.exchanges else None
    if last and last.rejection and last.rejection.status == 422 and last.request:
        earlier = next(one for one in step.path() if one.id == last.step)
        checks = _request_checks(earlier, last.request, part.whole.by_harness)
        roots = [item for item in checks if not item.passed and item.caused_by is None]
        for item in roots:
            item.id = f"({earlier.id}: {item.id})"
            item.message = f"An earlier prompt was refused for this: {earlier.option.prompt!r}"
        return roots
    return [causes.why_unfinished(part) or causes.silence_cause(part)]


def _crash(step: Step, part: StepTrace, later: list[CheckResult]) -> list[CheckResult]:
    if part.ending.status == "completed" or step.expect.status == "failed":
        return []
    root = causes.why_unfinished(part)
    assert root is not None
    fold(later, root)
    return [root]


def _final_reply(scenario: Scenario, step: Step, exchanges: list[Exchange]) -> str | None:
    """The last whole reply without calls, from the step's transition up to any other option."""
    final, started = None, False
    for exchange in exchanges:
        if (answer := exchange.answer) is None:
            continue
        options = scenario.states[exchange.before.state].options
        if exchange.reply_id == step.id:
            started = True
        elif started and any(item.id == exchange.reply_id for item in options):
            break
        if started and exchange.completed and not answer.reply.calls:
            final = answer.reply.text
    return final
