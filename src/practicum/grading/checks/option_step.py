"""Judges a version 1 step: one option, at the end of its path."""

from practicum.chat.request import ChatRequest
from practicum.engine.check import CheckResult, check
from practicum.engine.expectations import prompt_checks, request_checks
from practicum.grading.checks import causes
from practicum.grading.checks.conduct import conduct_checks
from practicum.grading.evidence import Evidence
from practicum.grading.plan import Step
from practicum.grading.scoring import NO_REQUEST, Verdict, unmet
from practicum.scenario.graph import Scenario, Transition
from practicum.server.sessions import Exchange

_NEEDS_A_HARNESS = "This step needs a harness: name one with --harness."


def judge_option_step(scenario: Scenario, step: Step, evidence: Evidence) -> Verdict:
    assessed = [item for item in evidence.exchanges if _was_assessed(item, step.id)]
    request = assessed[-1].request if assessed else None
    asked = _request_checks(step.script[0], request or NO_REQUEST, evidence.by_harness)
    taken = [item for item in evidence.exchanges if _took(item, step.id)]
    completed = any(item.completed for item in taken)
    if_incomplete = "an unfinished reply" if taken else "no reply"
    later = [
        check(
            "response.completed",
            "The model's reply arrives whole",
            completed,
            "a complete reply",
            "a complete reply" if completed else if_incomplete,
            hint="Read the reply to its end before you close the connection.",
        ),
        check(
            "graph.transition",
            "The conversation moves on as the lab expects",
            taken,
            step.id,
            step.id if taken else "not reached",
            hint="" if evidence.by_harness else _NEEDS_A_HARNESS,
        ),
    ]
    if evidence.by_harness:
        later += conduct_checks(scenario, step, evidence, _final_reply(step, evidence.exchanges))
    if request is None:
        checks = [*map(unmet, asked), *later]
        roots = _why_never_assessed(evidence)
        causes.fold(checks, roots[0])
        return Verdict(checks, roots)
    if root := next((item for item in asked if not item.passed), None):
        causes.fold(later, root)
        return Verdict([*asked, *later], [])
    return Verdict([*asked, *later], _crash(step, evidence, later))


def _took(exchange: Exchange, transition_id: str) -> bool:
    return exchange.turn is not None and exchange.turn.transition.id == transition_id


def _was_assessed(exchange: Exchange, transition_id: str) -> bool:
    """A 400 comes before the checks, and does not count."""
    got_there = exchange.refusal is None or exchange.refusal.status == 422
    return exchange.pending is not None and exchange.pending.id == transition_id and got_there


def _request_checks(
    transition: Transition, request: ChatRequest, by_harness: bool
) -> list[CheckResult]:
    assert transition.option is not None
    checks = list(prompt_checks(transition.option.prompt, request))
    if by_harness:
        checks += request_checks(transition.expect, request)
    causes.fold_pairs(
        checks,
        ("prompt.final-role", "prompt.preserved"),
        ("system.present", "system.contains"),
        ("messages.sequence", "messages.minimum"),
    )
    return checks


def _why_never_assessed(evidence: Evidence) -> list[CheckResult]:
    last = evidence.exchanges[-1] if evidence.exchanges else None
    if last and last.refusal and last.refusal.status == 422 and last.pending and last.request:
        assert last.pending.option is not None
        earlier = _request_checks(last.pending, last.request, evidence.by_harness)
        roots = [item for item in earlier if not item.passed and item.caused_by is None]
        for item in roots:
            item.id = f"({last.pending.id}: {item.id})"
            item.message = f"An earlier prompt was refused for this: {last.pending.option.prompt!r}"
        return roots
    return [causes.why_unfinished(evidence) or causes.silence_cause(evidence)]


def _crash(step: Step, evidence: Evidence, later: list[CheckResult]) -> list[CheckResult]:
    if evidence.ending.status == "completed" or step.expect.status == "failed":
        return []
    root = causes.why_unfinished(evidence)
    assert root is not None
    causes.fold(later, root)
    return [root]


def _final_reply(step: Step, exchanges: list[Exchange]) -> str | None:
    """The last whole reply without calls, from the step's transition up to any other option."""
    final, started = None, False
    for exchange in exchanges:
        if (turn := exchange.turn) is None:
            continue
        if turn.transition.id == step.id:
            started = True
        elif started and turn.transition.option:
            break
        if started and exchange.completed and not turn.answer.reply.calls:
            final = turn.answer.reply.text
    return final
