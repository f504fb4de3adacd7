"""Checks on how a version 2 step's prompt is put to the model: what goes with it, and its size."""

from collections.abc import Iterator

from practicum.chat.request import ChatRequest
from practicum.chat.text import normalise
from practicum.engine.check import CheckResult, check
from practicum.engine.expectations import request_checks
from practicum.grading.checks import causes
from practicum.grading.checks.history import Ledger
from practicum.grading.checks.traffic import Traffic, holds_prompt
from practicum.grading.plan import Step
from practicum.grading.scoring import NO_REQUEST
from practicum.scenario.graph import Expect


def asking_checks(step: Step, traffic: Traffic, ledger: Ledger) -> list[CheckResult]:
    request = traffic.opening or NO_REQUEST
    prompt = _prompt_check(step.option.prompt, request)
    if prompt.passed:
        prompt = _prompt_lapse(step.option.prompt, traffic) or prompt
    lapsed = _system_lapses(step.expect, traffic)
    checks = [prompt]
    for item in request_checks(step.expect, request):
        checks.append(lapsed.get(item.id, item) if item.passed else item)
    if step.expect.history:
        later = [item.request for item in traffic.continuations]
        checks.append(ledger.history_check(step, [request, *later]))
    checks += _fit_checks(step, traffic)
    checks += _keeps_checks(step, traffic)

    causes.fold_pairs(
        checks, ("system.present", "system.contains"), ("context.fits", "context.keeps")
    )
    if prompt.misconception in ("reorders-history", "forgets-history"):
        causes.fold_pairs(checks, ("history.kept", "prompt.preserved"))
    return checks


def _prompt_check(prompt: str, request: ChatRequest) -> CheckResult:
    """The prompt must be in what the user last said; a harness may add to it."""
    said = []
    for message in reversed(request.messages):
        if message.role == "user":
            said.append(message.content)
        elif said:
            break
    is_earlier = any(item.role == "user" and item.content == prompt for item in request.messages)
    return check(
        "prompt.preserved",
        "The prompt is sent as the latest user message",
        any(prompt.strip() in text for text in said),
        prompt,
        said[0] if said else "no user message",
        misconception="reorders-history" if is_earlier else "alters-prompt",
    )


def _prompt_lapse(prompt: str, traffic: Traffic) -> CheckResult | None:
    """Tool results mean nothing to a model that is no longer shown the question."""
    for before, item in zip(traffic.rounds, traffic.continuations, strict=False):
        if before.answer.fault is None and not holds_prompt(item.request, prompt):
            label = "The prompt is sent again with the tool results"
            return check(
                "prompt.preserved", label, False, prompt, None, misconception="forgets-history"
            )
        if not holds_prompt(item.request, prompt):
            break  # a retry lost it, which has its own check
    return None


def _system_lapses(expect: Expect, traffic: Traffic) -> dict[str, CheckResult]:
    """The system message is owed by every request, such as one that carries a tool result."""
    system_only = Expect(system=expect.system, system_phrases=expect.system_phrases)
    lapsed: dict[str, CheckResult] = {}
    for item in traffic.rounds[1:] if expect.system else ():
        for result in request_checks(system_only, item.request):
            if not result.passed:
                lapsed.setdefault(result.id, result)
    return lapsed


def _fit_checks(step: Step, traffic: Traffic) -> Iterator[CheckResult]:
    limit, rounds = step.script[0].context_limit, traffic.rounds
    overflow = traffic.overflows[-1] if traffic.overflows else None
    # A later request of the step, such as one with a tool result, can overflow as well.
    is_stuck = overflow is not None and (not rounds or overflow.received > rounds[-1].received)
    if not (limit or is_stuck):
        return
    refused = (overflow and overflow.refusal and overflow.refusal.details) or {}
    fits = bool(rounds) and not is_stuck
    size = rounds[0].answer.prompt_tokens if fits else refused.get("input_tokens")
    yield check(
        "context.fits",
        "The request is made to fit the context",
        fits,
        f"at most {limit or refused['input_budget']} tokens",
        f"{size} tokens",
        misconception="never-compacts",
    )


def _keeps_checks(step: Step, traffic: Traffic) -> Iterator[CheckResult]:
    if not step.expect.keeps:
        return
    messages = traffic.rounds[0].request.messages if traffic.rounds else []
    text = normalise("\n".join(message.content for message in messages))
    had_history = traffic.overflows or len(messages) > 2
    for number, phrase in enumerate(step.expect.keeps, 1):
        kept = normalise(phrase) in text
        yield check(
            f"context.keeps-{number}",
            f"The request still holds {phrase!r}",
            kept,
            phrase,
            phrase if kept else "not in the request",
            misconception="truncates-key-facts" if had_history else "forgets-history",
        )
