"""Checks on how a conversation is put to the model: what goes with the prompt, and its size."""

from collections.abc import Iterator

from practicum.chat.request import ChatRequest
from practicum.chat.text import is_written_in
from practicum.grading.checks.conversation import Conversation, answer_of, has_prompt, request_of
from practicum.grading.checks.history import History
from practicum.grading.checks.requests import NO_REQUEST, request_checks
from practicum.grading.checks.result import CheckResult, check
from practicum.scenario.expect import Expect
from practicum.scenario.graph import Step
from practicum.scenario.match import text_of


def expectation_checks(
    step: Step, expect: Expect, conversation: Conversation, history: History
) -> list[CheckResult]:
    request = conversation.opening or NO_REQUEST
    lapsed = _system_lapses(expect, conversation) | _late_excess(expect, conversation)
    checks = [
        lapsed.get(item.id, item) if item.passed else item
        for item in request_checks(expect, request)
    ]
    if expect.history:
        checks.append(history.check(step, [request, *map(request_of, conversation.continuations)]))
    return [*checks, *_keeps_checks(expect, conversation)]


def prompt_check(step: Step, request: ChatRequest) -> CheckResult:
    """The prompt must be in what the user last said; a program may add to it."""
    said = []
    for message in reversed(request.messages):
        if message.role == "user":
            said.append(message.content)
        elif said:
            break
    prompt = step.option.prompt
    is_earlier = any(item.role == "user" and item.content == prompt for item in request.messages)
    return check(
        "prompt.preserved",
        "The prompt is sent as the latest user message",
        any(is_written_in(step.prompt, text) for text in said),
        prompt,
        said[0] if said else "no user message",
        kind="prompt",
        misconception="reorders-history" if is_earlier else "alters-prompt",
    )


def prompt_lapse(step: Step, conversation: Conversation) -> CheckResult | None:
    """Tool results mean nothing to a model that is no longer shown the question."""
    for before, item in zip(conversation.counted, conversation.continuations, strict=False):
        if has_prompt(request_of(item), step):
            continue
        if answer_of(before).fault:
            break  # a retry lost it, which has its own check
        return check(
            "prompt.preserved",
            "The prompt is sent again with the tool results",
            False,
            step.option.prompt,
            None,
            kind="prompt",
            misconception="forgets-history",
        )
    return None


def _system_lapses(expect: Expect, conversation: Conversation) -> dict[str, CheckResult]:
    """Every request needs the system message, such as one that carries a tool result."""
    system_only = Expect(system=expect.system, system_phrases=expect.system_phrases)
    lapsed: dict[str, CheckResult] = {}
    for item in conversation.counted[1:] if expect.system else ():
        for result in request_checks(system_only, request_of(item)):
            if not result.passed:
                lapsed.setdefault(result.id, result)
    return lapsed


def _late_excess(expect: Expect, conversation: Conversation) -> dict[str, CheckResult]:
    """What the first request must not hold cannot be sent once that has been turned down."""
    if not (conversation.refused and expect.request):
        return {}
    answered = request_of(conversation.rounds[conversation.refused])
    checks = request_checks(Expect(request=expect.request), answered)
    return {item.id: item for item in checks if item.misconception == "sends-too-much"}


def fit_checks(step: Step, conversation: Conversation, history: History) -> Iterator[CheckResult]:
    rounds = conversation.rounds
    # A later request can overflow as well: one with a tool result, or the real one after a guard's.
    stuck_on = [
        item
        for item in conversation.overflows
        if not rounds
        or (item.number > rounds[-1].number and (item.follows or item.caller == history.caller))
    ]
    if not (step.context_limit or stuck_on):
        return
    refused = (stuck_on and stuck_on[-1].rejection and stuck_on[-1].rejection.details) or {}
    fits = bool(rounds) and not stuck_on
    size = answer_of(rounds[0]).prompt_tokens if fits else refused.get("input_tokens")
    yield check(
        "context.fits",
        "The request is made to fit the context",
        fits,
        f"at most {step.context_limit or refused['input_budget']} tokens",
        f"{size} tokens",
        kind="context_limit",
        misconception="never-compacts",
    )


def _keeps_checks(expect: Expect, conversation: Conversation) -> Iterator[CheckResult]:
    if not expect.keeps:
        return
    messages = request_of(conversation.counted[0]).messages if conversation.counted else []
    text, had_history = text_of(messages), conversation.overflows or len(messages) > 2
    for number, phrase in enumerate(expect.keeps, 1):
        kept = phrase.found_in(text)
        yield check(
            f"context.keeps-{number}",
            f"The request still holds {phrase.quoted}",
            kept,
            str(phrase),
            str(phrase) if kept else "not in the request",
            kind="keeps",
            misconception="truncates-key-facts" if had_history else "forgets-history",
        )
