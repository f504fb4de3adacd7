"""Judges a thread on whichever of its conversations does best."""

from typing import NamedTuple

from msgspec.structs import replace

from practicum.grading.checks.asking import (
    expectation_checks,
    fit_checks,
    prompt_check,
    prompt_lapse,
)
from practicum.grading.checks.backoff import backoff_check
from practicum.grading.checks.causes import cause
from practicum.grading.checks.conversation import Conversation, conversations, request_of
from practicum.grading.checks.facts import sending_checks
from practicum.grading.checks.history import History
from practicum.grading.checks.replies import script_checks
from practicum.grading.checks.requests import NO_REQUEST
from practicum.grading.checks.result import CheckResult, check, first_failure, fold, within
from practicum.grading.trace import StepTrace
from practicum.providers.router import DIALECTS
from practicum.scenario.graph import MAIN, Scenario, Step, Thread
from practicum.scenario.match import RequestText
from practicum.simulator.exchange import Exchange


class Judged(NamedTuple):
    conversation: Conversation
    #: On how it was put to the model, and then on how each reply was dealt with.
    asking: list[CheckResult]
    script: list[CheckResult]
    #: As it is once these checks have been charged for.
    history: History
    #: What kept the script from being played, if no check says so.
    cause: CheckResult | None = None

    @property
    def checks(self) -> list[CheckResult]:
        return [*self.asking, *self.script]


def judge_thread(
    scenario: Scenario, step: Step, thread: Thread, part: StepTrace, history: History
) -> Judged:
    def rank(judged: Judged) -> tuple[object, ...]:
        """Between equals, the conversation that looks most like the program's main one."""
        rounds, request = judged.conversation.rounds, judged.conversation.opening or NO_REQUEST
        failed = [item for item in judged.checks if not item.passed]
        is_usual = bool(rounds) and rounds[0].caller == history.caller
        is_whole = judged.conversation.closing is not None
        form = len(request.tools), len(request.messages), request.stream, len(request.system)
        return -len(failed), is_whole, is_usual, form

    tried = [
        _judge(scenario, step, conversation, part, history.branch())
        for conversation in conversations(step, thread, part.exchanges)
    ]
    best = max(tried, key=rank)
    excesses = {item.id: item for judged in tried for item in _excesses(judged)}
    best = best._replace(script=[excesses.get(item.id, item) for item in best.script])
    return best if thread.id == MAIN else _named(best, part.exchanges)


def _excesses(judged: Judged) -> list[CheckResult]:
    """Sending too many requests is forbidden in every conversation, not only in the best."""
    failed = (item for item in judged.script if not item.passed and judged.conversation.rounds)
    return [
        item
        for item in failed
        if item.kind == "max_requests" or item.misconception == "retries-client-errors"
    ]


def _judge(
    scenario: Scenario, step: Step, conversation: Conversation, part: StepTrace, history: History
) -> Judged:
    thread, asking = conversation.thread, []
    if thread.when is None:
        prompt = prompt_check(step, conversation.opening or NO_REQUEST)
        asking.append((prompt.passed and prompt_lapse(step, conversation)) or prompt)
    expect = step.expect if thread.id == MAIN else thread.expect
    asking += expectation_checks(step, expect, conversation, history)
    at = next((i for i, item in enumerate(asking) if item.kind == "keeps"), len(asking))
    asking[at:at] = fit_checks(step, conversation, history)
    script = list(script_checks(step, conversation, part.ending, history))
    first_wait = thread.expect.backoff or step.expect.backoff
    if first_wait and any(item.fault for item in thread.script):
        script.append(backoff_check(first_wait, conversation, part.whole.exchanges))
        if len(conversation.rounds) < 2:
            fold(script, first_failure(script, "retry"), "backoff")
    if DIALECTS[scenario.dialect].refuses_unpaired_calls:
        is_charged = first_failure(script, "tool_calls", "tool_results") is not None
        script += history.pairing_check(conversation, is_charged)

    if conversation.opening is None:
        asking, script = [*map(unmet, asking)], [*map(unmet, script)]
    if asking and asking[0].misconception in ("reorders-history", "forgets-history"):
        fold(asking, first_failure(asking, "history"), "prompt")
    fold(script, first_failure(asking, "history", "keeps", "system", "response_format"), "when")
    if wrong_result := first_failure(script, "tool_results"):
        fold(script[script.index(wrong_result) :], wrong_result, "when")
    if too_long := first_failure(asking, "context_limit"):
        fold(asking, too_long, "keeps")
        fold(script, too_long)
    root = _no_tools_cause(conversation, asking)
    fold(script, root)
    return Judged(conversation, asking, script, history, None if root in asking else root)


def unmet(result: CheckResult) -> CheckResult:
    return replace(result, passed=False, actual="no request")


def _no_tools_cause(conversation: Conversation, asking: list[CheckResult]) -> CheckResult | None:
    last = conversation.rounds[-1] if conversation.rounds else None
    if not (last and last.put_off and not request_of(last).tools):
        return None
    label, message = "The request offers no tools", "So the model could not call one."
    return first_failure(asking, "tools") or cause("no tools", label, message, "", "omits-tools")


def _named(judged: Judged, exchanges: list[Exchange]) -> Judged:
    """Reaching a thread is a check of its own, and the thread's other checks bear its name."""
    thread = judged.conversation.thread
    own = [item for item in exchanges if item.thread == thread.id]
    sending = sending_checks(thread.expect, own)
    within(thread.id, thread.id, [*judged.checks, *sending])
    fold(judged.script, judged.cause)
    reached = check(
        f"thread.{thread.id}",
        f"The model is asked for '{thread.id}'",
        own,
        f"a request in which {thread.when}" if thread.when else "a request that holds the prompt",
        "such a request" if own else _nearest_miss(thread, exchanges),
        kind="threads",
        misconception="skips-conversation",
    )
    checks = [reached, *judged.asking, *sending]
    fold([*checks, *judged.script], None if own else reached)
    for item in (*checks, *judged.script) if thread.hint else ():
        item.hint = "" if item.passed else thread.hint
    return judged._replace(asking=checks)


def _nearest_miss(thread: Thread, exchanges: list[Exchange]) -> str:
    texts = [RequestText(item.request) for item in exchanges if item.request]
    if not (texts and thread.when):
        return "no such request"
    missed = min(([*thread.when.unmet(text)] for text in texts), key=len)
    if not missed:
        return "one such request, which belonged to another conversation"
    return f"the nearest request lacks this: {', and '.join(map(str, missed))}"


def together_check(names: tuple[str, ...], exchanges: list[Exchange]) -> CheckResult:
    """Their replies were held back until all had asked, so one moment lies within each wait."""
    own = [item for item in exchanges if item.thread in names and item.answer]

    def waiting_at(moment: float) -> set[str | None]:
        return {item.thread for item in own if item.received <= moment <= item.answered}

    most = max((len(waiting_at(item.received)) for item in own), default=0)
    return check(
        "together",
        f"{' and '.join(names)} are under way at the same time",
        most == len(names),
        f"{len(names)} at once",
        f"at most {most} at once",
        kind="together",
        misconception="waits-for-each",
    )
