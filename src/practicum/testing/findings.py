"""Puts a test's exchanges through the grader's checks, and words those that fail."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from practicum.grading.checks.asking import prompt_check
from practicum.grading.checks.conversation import Round, answer_of, request_of
from practicum.grading.checks.facts import sending_checks
from practicum.grading.checks.history import History
from practicum.grading.checks.requests import request_checks
from practicum.grading.checks.result import CheckResult
from practicum.grading.checks.shortening import Shortening
from practicum.grading.checks.step import judge_step
from practicum.grading.checks.tool_rounds import tool_checks
from practicum.grading.scoring import marked
from practicum.grading.trace import FINISHED, PlayedStep, StepTrace, Trace
from practicum.reports.feedback import DIFF_LEGEND, findings
from practicum.scenario.expect import NO_EXPECTATIONS, Expect
from practicum.scenario.graph import Option, Scenario, Step, Transition
from practicum.scenario.match import text_of
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.testing.plays import Play, plays

#: The fields of `Expect` that requests alone can show. The rest need the program to be run by us.
_VISIBLE = (
    *("system", "system_phrases", "minimum_messages", "sequence", "response_format", "tools"),
    *("stream", "request", "sends", "never_sends", "history", "keeps", "max_requests"),
    *("backoff", "embeds", "max_tokens", "requirements"),
)
#: Checks that only follow from the replies. A test may well script a retry that must not happen.
_IMPLIED = {"reply", "threads", "when", "tool_calls", "tool_results", "retry", "follow_up"}
_NO_STEP = Step("", "", 1)


def failed_checks(
    scenario: Scenario,
    exchanges: list[Exchange],
    calls: list[ServiceCall],
    strict: bool,
    unmatched: list[Exchange],
) -> Iterator[str]:
    """The grader marks a step's best conversation. Here every one has to pass."""
    yield from _replies(scenario, exchanges)
    if scenario.policy.refuses_mismatches:
        return
    trace = Trace([], exchanges=exchanges, calls=calls)
    histories: dict[str | None, History] = {None: History(Shortening(scenario, trace))}
    for play in plays(scenario, exchanges):
        step = play.step
        before = histories.get(step.parent.id if step.parent else None, histories[None])
        checks, histories[step.id] = _judged(scenario, play, trace, before)
        wanted = (item for item in checks if strict or item.kind != "prompt")
        yield from _worded(f"In {step.id}", step, wanted)
    for item in unmatched:
        for entry in scenario.states[item.before.state].options[:1] if item.answer else ():
            step = scenario.prompted[entry.option.id if entry.option else ""]
            missed = replace(prompt_check(step, request_of(item)), misconception=None)
            yield from _worded(f"In {step.id}", step, [missed])


def _replies(scenario: Scenario, exchanges: list[Exchange]) -> Iterator[str]:
    """The checks that stand on one reply, for each time that it was sent."""
    by_id = {item.id: item for state in scenario.states.values() for item in state.transitions}
    by_id |= {scenario.fallback.id: scenario.fallback} if scenario.fallback else {}
    for index, exchange in enumerate(exchanges):
        if exchange.answer is None or exchange.by_chance:
            continue
        here = scenario.states[exchange.before.state].transitions
        own = (item for item in here if item.id == exchange.reply_id)
        if (reply := next(own, by_id.get(exchange.reply_id))) is None:
            continue
        checks = request_checks(reply.expect, request_of(exchange))
        checks += sending_checks(reply.expect, [exchange])
        if any(reply.results) and _made_its_calls(exchange):
            following = _with_results(exchange, islice(exchanges, index + 1, None))
            checks += _result_checks(reply, Round(exchange, following))
        yield from _worded(f"In request {index + 1}", _NO_STEP, checks)


def _made_its_calls(exchange: Exchange) -> bool:
    answer = answer_of(exchange)
    is_broken = exchange.lost_to or (answer.fault and answer.fault.kind == "broken_arguments")
    # Calls that were put off for lack of tools count as made, and so as having had no result.
    return not is_broken and (bool(answer.reply.calls) or not answer.request.tools)


def _with_results(asked: Exchange, later: Iterable[Exchange]) -> Exchange | None:
    """The first request that holds one of its calls' ids, or else the next of its conversation."""
    ids, start = [call.id for call in answer_of(asked).reply.calls], request_of(asked).messages
    guess = None
    for item in later:
        messages = item.request.messages if item.request else []
        goes_on = len(messages) > len(start) and messages[: len(start)] == start
        added = messages[len(start) :] if goes_on else messages
        named = {message.tool_call_id for message in added}
        named |= {call.id for message in added for call in message.tool_calls}
        if any(own in named or own.casefold() in text_of(added) for own in ids):
            return item
        guess = guess or (item if goes_on else None)
    return guess


def _result_checks(reply: Transition, turn: Round) -> list[CheckResult]:
    checks = tool_checks(1, (reply,), turn, None)
    is_met = all(item.passed for item in checks if item.kind == "tool_results")
    return [] if is_met else checks


def _judged(
    scenario: Scenario, play: Play, trace: Trace, before: History
) -> tuple[list[CheckResult], History]:
    step = _as_tested(play.step)
    whole = replace(trace, steps=[PlayedStep(step.id)], reached=1)
    part = StepTrace(whole, 0, play.exchanges, trace.calls, "", FINISHED)
    verdict, history = judge_step(scenario, step, part, before.branch())
    has_limit = step.expect.max_requests or any(own.expect.max_requests for own in step.threads)
    left_out = {*_IMPLIED, "context_limit", *["max_requests"] * (not has_limit)}
    left_out |= set() if step.prompt else {"prompt"}
    unplayed = {talk.thread.id for talk in verdict.conversations if talk.opening is None}
    if unplayed:
        # A thread that nobody began is an unused reply, and has broken nothing.
        played = tuple(thread for thread in step.threads if thread.id not in unplayed)
        if not played:
            return [], history
        return _judged(scenario, play._replace(step=replace(step, threads=played)), trace, before)
    return [item for item in verdict.checks if item.kind not in left_out], history


def _as_tested(step: Step) -> Step:
    """Without the checks that cannot be seen here, or that `_replies` makes."""
    assert step.entry is not None
    visible = Expect(**{name: getattr(step.expect, name) for name in _VISIBLE})
    if visible != step.expect:
        message = (
            f"Part of the `expect` of {step.id} is about what a program prints, runs or writes. "
            "Only `practicum test` can check that."
        )
        warnings.warn(message, stacklevel=1)
    threads = tuple(
        replace(own, script=tuple(replace(item, expect=NO_EXPECTATIONS) for item in own.script))
        for own in step.threads
    )
    entry = replace(step.entry, option=step.entry.option or Option(step.id, "", ""))
    return replace(step, entry=entry, threads=threads, expect=visible, required=(), approve=None)


def _worded(place: str, step: Step, checks: Iterable[CheckResult]) -> Iterator[str]:
    failed = [replace(item, required=False) for item in checks if not item.passed]
    shown = {item.id for item in failed}
    for item in failed:
        item.caused_by = item.caused_by if item.caused_by in shown else None
    for finding in findings(marked(replace(step, required=()), failed)) if failed else ():
        if pair := finding.pair:
            diff = [f"expected: {pair[0]}", f"got:      {pair[1]}"]
        else:
            diff = [f"{sign} {text}" for sign, text in finding.diff]
            diff += ["   ".join(DIFF_LEGEND)] * bool(diff)
        lines = [finding.message, *diff, finding.likely_cause, finding.hint]
        yield "\n  ".join([f"{place}, this is not true: {finding.label}", *filter(None, lines)])
