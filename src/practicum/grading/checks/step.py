"""Judges a step whose model replies whatever it is sent. Each mistake costs its own check."""

from msgspec.structs import replace

from practicum.grading.checks import causes
from practicum.grading.checks.actions import action_checks
from practicum.grading.checks.asking import expectation_checks, prompt_check
from practicum.grading.checks.conduct import conduct_checks
from practicum.grading.checks.conversation import Conversation, answer_of, conversations, has_prompt
from practicum.grading.checks.facts import (
    budget_check,
    printing_checks,
    sending_checks,
    service_checks,
)
from practicum.grading.checks.history import History
from practicum.grading.checks.result import CheckResult, first_failure, fold
from practicum.grading.checks.threads import Judged, judge_thread, together_check
from practicum.grading.scoring import Verdict
from practicum.grading.trace import StepTrace
from practicum.scenario.graph import MAIN, Scenario, Step
from practicum.simulator.exchange import Exchange

#: A harness that raises for one of these has crashed because of it, not the other way round.
_EXPLAIN_A_CRASH = {"never-retries", "accepts-broken-reply", "never-compacts", "trusts-bad-output"}
#: These account for any ending, a refusal or being stopped included.
_EXPLAIN_ALL = {"retries-forever", "endless-tool-loop", "retries-client-errors", "never-compacts"}
#: What a harness leaves undone when it ends early. A wrong value that was sent is not among them.
_LEFT_UNDONE = {
    None,
    "ignores-tool-calls",
    "never-shows-reply",
    "never-runs-tool",
    *_EXPLAIN_A_CRASH,
}
#: Sending a prompt and reading the reply earn marks only where a step asks for nothing more.
_BASICS = ("prompt", "reply")


def judge_step(
    scenario: Scenario, step: Step, part: StepTrace, history: History
) -> tuple[Verdict, History]:
    """`history` is what the step before it returned."""
    threads = [judge_thread(scenario, step, thread, part, history) for thread in step.threads]
    lead = _lead(step, threads)
    asking = [item for judged in threads for item in judged.asking]
    if lead.conversation.thread.id != MAIN:
        asking += _met_by_any_thread(step, part, history)
    script = [item for judged in threads for item in judged.script]
    talks = [judged.conversation for judged in threads]
    closing = lead.conversation.closing
    later = [
        *script,
        *_outcome_checks(scenario, step, part, talks, [*asking, *script]),
        *conduct_checks(scenario, step, part, answer_of(closing).reply.text if closing else None),
    ]
    if part.ending.was_stopped:
        fold(later, first_failure(script, "max_requests"), "carries_on", "prints")
    was_asked = any(judged.conversation.opening for judged in threads)
    checks = _beyond_basics(asking + later, was_asked)
    if was_asked:
        roots = [judged.cause for judged in threads if judged.cause][:1]
        if roots and not _came_to_an_end(step, part):
            fold([item for item in later if not item.caused_by], roots[0], "prints")
        roots += _ending_causes(step, part, asking + script, later)
    else:
        roots = _why_never_asked(step, part, checks, history.last_was_streamed)
    lead.history.add(step, lead.conversation)
    return Verdict(checks, roots, was_asked, talks), lead.history


def _lead(step: Step, threads: list[Judged]) -> Judged:
    """The conversation with the user, which later steps carry on."""

    def rank(judged: Judged) -> tuple[bool, bool]:
        talk = judged.conversation
        return talk.thread.id == MAIN, bool(talk.opening and has_prompt(talk.opening, step))

    return max(reversed(threads), key=rank)


def _met_by_any_thread(step: Step, part: StepTrace, history: History) -> list[CheckResult]:
    """A step's checks on a request, when it has no plain reply for them to be about."""
    talks = [
        talk for thread in step.threads for talk in conversations(step, thread, part.exchanges)
    ]
    tried = [
        expectation_checks(step, step.expect, talk, history.branch())
        for talk in [talk for talk in talks if talk.opening] or talks[:1]
    ]
    return [max(same, key=lambda item: item.passed) for same in zip(*tried, strict=True)]


def _outcome_checks(
    scenario: Scenario,
    step: Step,
    part: StepTrace,
    talks: list[Conversation],
    earlier: list[CheckResult],
) -> list[CheckResult]:
    expect = step.expect
    sent = _sent_for(step, part) if expect.sends or expect.never_sends or expect.max_tokens else []
    checks = [*sending_checks(expect, sent), *service_checks(expect, part)]
    if expect.max_tokens:
        # The answer is there, so a title or a summary of it takes nothing from its budget.
        spent = [item for item in sent if not all(talk.is_quoted_by(item) for talk in talks)]
        checks.append(budget_check(expect.max_tokens, spent))
    if expect.together:
        checks.append(together_check(expect.together, part.exchanges))
    checks += action_checks(step, part.calls)
    checks += printing_checks(scenario, expect, part)

    fold(checks, first_failure(earlier, "threads"), "together")
    unplayed = first_failure(earlier, "tools", "tool_calls", "tool_results", "threads")
    if unplayed and unplayed.kind == "tools" and any(run.via == "mcp" for run in expect.runs):
        unplayed.hint = "Connect an MCP client to context.mcp_url, and ask it for the tools."
    if unplayed and unplayed.misconception != "hard-codes-result":  # that is no reason not to run
        fold([item for item in checks if item.misconception == "never-runs-tool"], unplayed)
    fold(checks, first_failure(checks, "asks") if expect.asks else None, "never_runs")
    # What the model goes on to say follows from a tool that should not have run.
    fold(earlier, next((item for item in checks if item.kind == "never_runs"), None), "when")
    if not _came_to_an_end(step, part):
        failed = [item for item in earlier if not item.passed and item.kind not in _BASICS]
        root = first_failure(failed[::-1]) or first_failure(earlier)
        fold(checks, root, "prints")
    return checks


def _sent_for(step: Step, part: StepTrace) -> list[Exchange]:
    """A side call about a step is that step's, even if the next prompt was read before it came."""
    following = [item.id for item in part.whole.steps[part.index + 1 :][:1]]
    late = (item for item in part.whole.exchanges if item.step in following)
    own = (item for item in part.exchanges if not _is_about(step.parent, item))
    return [*own, *(item for item in late if _is_about(step, item))]


def _is_about(earlier: Step | None, item: Exchange) -> bool:
    is_aside = item.thread is None and item.caller and item.caller.prompt == "absent"
    return bool(earlier and is_aside and item.request and has_prompt(item.request, earlier))


def _came_to_an_end(step: Step, part: StepTrace) -> bool:
    """Otherwise the model never said what the user was to be shown."""
    return all(
        any(talk.closing for talk in conversations(step, thread, part.exchanges))
        for thread in step.threads
    )


def _beyond_basics(checks: list[CheckResult], was_asked: bool) -> list[CheckResult]:
    if all(item.kind in _BASICS or item.required for item in checks):
        return checks
    return [item for item in checks if item.kind not in _BASICS or (was_asked and not item.passed)]


def _why_never_asked(
    step: Step, part: StepTrace, checks: list[CheckResult], after_stream: bool
) -> list[CheckResult]:
    sent = [item.request for item in part.exchanges if item.request and item.step]
    ending = causes.why_unfinished(part, after_stream)
    open_checks = [item for item in checks if not item.required]
    if not sent or part.exchanges[-1].rejection:
        fold(open_checks, root := ending or causes.silence_cause(part))
        return [root]
    if unreached := first_failure(checks, "threads"):
        fold([item for item in open_checks if item.kind != "threads"], unreached)
        return [ending] if ending else []
    root = replace(prompt_check(step, sent[-1]), id="(prompt)", passed=False)
    root.message = "No request held the prompt, so the model had nothing to reply to."
    fold(open_checks, root)
    return [root, ending] if ending else [root]


def _ending_causes(
    step: Step, part: StepTrace, in_threads: list[CheckResult], later: list[CheckResult]
) -> list[CheckResult]:
    """A crash or a refusal that no failed check accounts for."""
    named, ending = {item.misconception for item in in_threads}, part.ending
    last = part.exchanges[-1]
    gave_up = step.ends_in_giving_up and not (ending.was_stopped or "ignores-tool-calls" in named)
    is_allowed = ending.status == "completed" or step.expect.status == "failed" or gave_up
    # A side call that was refused and passed over has harmed nothing.
    was_refused = last.rejection and not all(item.passed for item in in_threads)
    if named & _EXPLAIN_ALL or ((is_allowed or named & _EXPLAIN_A_CRASH) and not was_refused):
        return []
    root = causes.why_unfinished(part)
    assert root is not None
    if last.answer and ending.error_type == "JSONDecodeError":
        # It failed to parse JSON straight after a streamed call whose arguments were sound.
        answer = last.answer
        if answer.request.stream and answer.reply.calls and not answer.fault:
            root.misconception, root.hint = "loses-argument-fragments", ""
    undone = [item for item in later if item.misconception in _LEFT_UNDONE and not item.caused_by]
    fold(undone, root)
    return [root]
