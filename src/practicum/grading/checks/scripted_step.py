"""Judges a version 2 step by what the server saw. Each mistake costs its own check."""

from collections.abc import Iterator

from practicum.chat.request import ChatRequest
from practicum.chat.text import normalise
from practicum.engine.check import CheckResult, check
from practicum.engine.expectations import request_checks
from practicum.grading.checks import causes, recovery
from practicum.grading.checks.conduct import conduct_checks
from practicum.grading.checks.history import Ledger
from practicum.grading.checks.tool_rounds import tool_checks
from practicum.grading.checks.traffic import Traffic
from practicum.grading.evidence import Evidence
from practicum.grading.plan import Step
from practicum.grading.scoring import NO_REQUEST, Verdict, unmet
from practicum.scenario.graph import Expect, Scenario, Transition

#: A harness that raises for one of these has crashed because of it, not the other way round.
_EXPLAIN_A_CRASH = ("never-retries", "accepts-broken-reply", "never-compacts", "trusts-bad-output")
#: Sending a prompt and reading the reply earn marks only where a step asks for nothing more.
_BASICS = ("prompt.preserved", "response.completed")


def judge_scripted_step(
    scenario: Scenario, step: Step, evidence: Evidence, ledger: Ledger
) -> Verdict:
    """Call it for each step of one process in order, with the same ledger."""
    traffic = Traffic(step, evidence.exchanges)
    opening = _opening_checks(step, traffic, ledger)
    script = list(_script_checks(step, traffic, evidence))
    tools_failed = any(not item.passed and item.id.startswith("tool-") for item in script)
    if scenario.dialect != "llama.cpp":
        script += ledger.pairing_check(traffic, tools_failed)
    final = traffic.closing.answer.reply.text if traffic.closing else None
    conduct = list(conduct_checks(scenario, step, evidence, final))
    after_stream = ledger.last_was_streamed
    ledger.close(step, traffic)

    if traffic.opening is None:
        checks = [*map(unmet, _beyond_basics(opening + script)), *conduct]
        root = causes.why_unfinished(evidence, after_stream) or causes.silence_cause(evidence)
        causes.fold(checks, root)
        return Verdict(checks, [root])
    fits = next((item for item in opening if item.id == "context.fits" and not item.passed), None)
    if fits:
        causes.fold([*script, *conduct], fits)
    roots = _unexplained_ending(step, evidence, [*opening, *script], [*script, *conduct])
    return Verdict(_beyond_basics([*opening, *script, *conduct]), roots)


def _beyond_basics(checks: list[CheckResult]) -> list[CheckResult]:
    if all(item.id in _BASICS for item in checks):
        return checks
    return [item for item in checks if not (item.passed and item.id in _BASICS)]


def _opening_checks(step: Step, traffic: Traffic, ledger: Ledger) -> list[CheckResult]:
    expect, request = step.expect, traffic.opening or NO_REQUEST
    checks = [_prompt_check(step.option.prompt, request), *request_checks(expect, request)]
    # The system message is owed by every request, such as one that carries a tool result.
    system_only = Expect(system=expect.system, system_phrases=expect.system_phrases)
    for item in traffic.rounds[1:] if expect.system else ():
        lapsed = {
            later.id: later
            for later in request_checks(system_only, item.request)
            if not later.passed
        }
        checks = [
            lapsed.get(earlier.id, earlier) if earlier.passed else earlier for earlier in checks
        ]
    if expect.history:
        checks.append(ledger.history_check(step, request))
    checks += _context_checks(step, traffic)
    causes.fold_pairs(
        checks, ("system.present", "system.contains"), ("context.fits", "context.keeps")
    )
    if checks[0].misconception == "reorders-history":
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
    return check(
        "prompt.preserved",
        "The prompt is sent as the latest user message",
        any(prompt.strip() in text for text in said),
        prompt,
        said[0] if said else "no user message",
        misconception="reorders-history"
        if any(item.role == "user" and item.content == prompt for item in request.messages)
        else "alters-prompt",
    )


def _context_checks(step: Step, traffic: Traffic) -> Iterator[CheckResult]:
    limit = step.script[0].context_limit
    if limit or traffic.overflows:
        refusal = traffic.overflows[-1].refusal if traffic.overflows else None
        sizes = (refusal and refusal.details) or {}
        size = (
            traffic.rounds[0].answer.prompt_tokens if traffic.rounds else sizes.get("input_tokens")
        )
        # A later request of the step, such as one with a tool result, can overflow as well.
        stuck = traffic.overflows and (
            not traffic.rounds or traffic.overflows[-1].received > traffic.rounds[-1].received
        )
        if limit or stuck:
            yield check(
                "context.fits",
                "The request is made to fit the context",
                traffic.rounds and not stuck,
                f"at most {limit or sizes['input_budget']} tokens",
                f"{sizes['input_tokens'] if stuck else size} tokens",
                misconception="never-compacts",
            )
    messages = traffic.rounds[0].request.messages if traffic.rounds and step.expect.keeps else []
    text = normalise("\n".join(message.content for message in messages))
    for number, phrase in enumerate(step.expect.keeps, 1):
        kept = normalise(phrase) in text
        yield check(
            f"context.keeps-{number}",
            f"The request still holds {phrase!r}",
            kept,
            phrase,
            phrase if kept else "not in the request",
            misconception="truncates-key-facts"
            if traffic.overflows or len(messages) > 2
            else "forgets-history",
        )


def _script_checks(step: Step, traffic: Traffic, evidence: Evidence) -> Iterator[CheckResult]:
    """Each reply but the last calls for something in the request that follows it."""
    stalled: CheckResult | None = None
    retryable, crashed = True, evidence.ending.status == "failed"
    for number, item in enumerate(step.script, 1):
        checks = _reply_checks(step, number, item, traffic, crashed)
        this, following = traffic.around(item.id)
        if following is None and stalled is None:
            stalled = next((c for c in checks if not c.passed and not c.caused_by), None)
        if this is None and stalled:
            causes.fold(checks, stalled)
        yield from checks
        if not (retryable := not item.fault or item.fault.worth_retrying):
            break
    if (step.ends_in_giving_up and retryable) or step.expect.max_requests:
        yield recovery.bound_check(step, traffic, evidence.ending)
    only = step.script[0]
    if len(step.script) == 1 and not (
        step.ends_in_giving_up or only.reply.calls or only.context_limit or only.guard
    ):
        whole = traffic.closing is not None
        yield check(
            "response.completed",
            "The model's reply arrives whole",
            whole,
            "a reply",
            "a reply" if whole else "no reply",
        )


def _reply_checks(
    step: Step, number: int, item: Transition, traffic: Traffic, crashed: bool
) -> list[CheckResult]:
    this, following = traffic.around(item.id)
    is_last, fault = number == len(step.script), item.fault
    checks = [_guard_check(number, item, this is not None, traffic)] if item.guard else []
    if fault and not fault.worth_retrying:
        checks.append(recovery.no_retry_check(fault, this, following))
    elif fault and fault.loses_reply:
        attempts = (
            traffic.rounds[traffic.rounds.index(this) :][: None if is_last else 2] if this else []
        )
        checks += recovery.retry_checks(number, fault, attempts, step.option.prompt, crashed)
    elif fault and fault.kind == "broken_arguments":
        checks.append(recovery.follow_up_check(number, "a call with broken arguments", following))
    elif item.reply.calls:
        checks += tool_checks(number, item, this, following)
    elif not is_last:
        checks.append(
            recovery.follow_up_check(number, item.reply.text or item.reply.refusal, following)
        )
    return checks


def _guard_check(number: int, item: Transition, met: bool, traffic: Traffic) -> CheckResult:
    assert item.guard is not None
    tried = [
        seen.request for seen in traffic.rounds if seen.transition_id == f"{item.id}:otherwise"
    ]
    wanted = Transition("", item.guard, item.reply, None).trigger
    return check(
        f"request.{number}.when",
        "The request's last message is what the model waits for",
        met,
        wanted,
        wanted
        if met
        else tried[-1].messages[-1].content
        if tried and tried[-1].messages
        else "no request",
    )


def _choked_on_fragments(evidence: Evidence) -> bool:
    """It failed to parse JSON straight after a streamed call whose arguments were sound."""
    turn = evidence.exchanges[-1].turn
    if turn is None or evidence.ending.error_type != "JSONDecodeError":
        return False
    return turn.answer.request.stream and bool(turn.answer.reply.calls) and not turn.answer.fault


def _unexplained_ending(
    step: Step, evidence: Evidence, failed: list[CheckResult], later: list[CheckResult]
) -> list[CheckResult]:
    """A crash or a refusal that no failed check accounts for. It is then the root cause."""
    ending = evidence.ending
    named = {item.misconception for item in failed}
    was_refused = evidence.exchanges[-1].refusal is not None
    is_allowed = step.expect.status == "failed" or (
        step.ends_in_giving_up and not ending.was_stopped and "ignores-tool-calls" not in named
    )
    if not was_refused and (ending.status == "completed" or is_allowed):
        return []
    if named & {"retries-forever", "endless-tool-loop", "retries-client-errors", "never-compacts"}:
        return []
    if not was_refused and named & set(_EXPLAIN_A_CRASH):
        return []
    root = causes.why_unfinished(evidence)
    assert root is not None
    if _choked_on_fragments(evidence):
        root.misconception, root.hint = "loses-argument-fragments", ""
    # Only what was left undone follows from it. A wrong value that was sent is its own mistake.
    undone = [
        item
        for item in later
        if item.misconception in (None, "ignores-tool-calls", *_EXPLAIN_A_CRASH)
    ]
    causes.fold((item for item in undone if item.caused_by is None), root)
    return [root]
