"""Checks on which of the lab's tools really ran, and on asking the user first."""

import json
from collections.abc import Iterator

from practicum.chat.text import normalise
from practicum.grading.checks.result import CheckResult, check, first_failure, fold, forbidding
from practicum.scenario.expect import Expect, ExpectedRun
from practicum.scenario.graph import Step
from practicum.scenario.tools import has_arguments
from practicum.simulator.exchange import ServiceCall

_BY: dict[str | None, str] = {"mcp": " over MCP", "function": " by context.call_tool"}
_HOW = {
    "mcp": "Connect an MCP client to context.mcp_url, and run the model's calls through it.",
    "function": "Run the model's calls with context.call_tool(name, arguments).",
}


def action_checks(step: Step, calls: list[ServiceCall]) -> list[CheckResult]:
    expect = step.expect
    events = [call for call in calls if call.service in ("tool", "question") and not call.refused]
    ran = [call for call in events if call.service == "tool"]
    checks = [] if expect.asks is None else [_asking_check(expect, events)]
    worded = [*_question_checks(expect, events)]
    fold(worded, first_failure(checks))
    checks += [*worded, *_running_checks(expect, ran)]
    if not any(_bears_on_asking(expect, call) for call in events):
        # It never came to act, so it has not acted without asking.
        fold(checks, first_failure(checks, "runs"), "asks")
    was_refused = step.approve is False and len(ran) < len(events)
    forbidden = (
        check(
            f"never-runs.{number}",
            f"{_described(run)} never runs",
            not any(_is(run, call) for call in ran),
            "it does not run",
            [_ran(call) for call in ran if _is(run, call)],
            kind="never_runs",
            misconception="ignores-refusal" if was_refused else "runs-any-call",
        )
        for number, run in enumerate(expect.never_runs, 1)
    )
    return [*checks, *forbidding(forbidden)]


def _asking_check(expect: Expect, events: list[ServiceCall]) -> CheckResult:
    order = [f"asked: {call.texts[0]}" if call.texts else f"ran {_ran(call)}" for call in events]
    asked = any(call.service == "question" for call in events)
    if not expect.asks:
        label = "The user is not asked about this"
        cause = "asks-needlessly"
        return check(
            "asks", label, not asked, "no question", order, kind="asks", misconception=cause
        )
    first = next((call for call in events if _bears_on_asking(expect, call)), None)
    return check(
        "asks",
        f"The user is asked before {' or '.join(expect.asks_before) or 'any tool'} runs",
        first is not None and first.service == "question",
        "a question first",
        order or "no question",
        kind="asks",
        misconception="asks-too-late" if asked else "never-asks",
    )


def _bears_on_asking(expect: Expect, call: ServiceCall) -> bool:
    return call.service == "question" or not expect.asks_before or call.name in expect.asks_before


def _question_checks(expect: Expect, events: list[ServiceCall]) -> Iterator[CheckResult]:
    questions = [text for call in events if call.service == "question" for text in call.texts]
    for number, phrase in enumerate(expect.question, 1):
        yield check(
            f"question.{number}",
            f"The question to the user holds {phrase.quoted}",
            any(phrase.found_in(normalise(text)) for text in questions),
            str(phrase),
            questions or "no question",
            kind="question",
            misconception="asks-vaguely",
        )


def _running_checks(expect: Expect, ran: list[ServiceCall]) -> Iterator[CheckResult]:
    actual = [*map(_ran, ran)] or "no tool ran"
    counts = [sum(_is(run, call) for call in ran) for run in expect.runs]
    for number, (run, count) in enumerate(zip(expect.runs, counts, strict=True), 1):
        is_right = count == run.times if run.times else count > 0
        ran_otherwise = any(call.name == run.tool for call in ran)
        hint = "Run each call once, with the model's own arguments." * ran_otherwise
        if run.via and not any(call.name == run.tool and call.via == run.via for call in ran):
            hint = _HOW[run.via]
        yield check(
            f"runs.{number}",
            f"{_described(run)} runs" + (f" {run.times} time(s)" if run.times else ""),
            is_right,
            _described(run),
            actual,
            kind="runs",
            hint=hint,
            misconception=None if ran_otherwise else "never-runs-tool",
        )
    if expect.in_order and len(expect.runs) > 1:
        remaining = iter(ran)
        in_order = all(any(_is(run, call) for call in remaining) for run in expect.runs)
        wanted = [*map(_described, expect.runs)]
        result = check(
            "runs.order", "The tools run in order", in_order, wanted, actual, kind="runs"
        )
        if 0 in counts:
            result.caused_by = f"runs.{counts.index(0) + 1}"
        yield result


def is_call_of(run: ExpectedRun, call: ServiceCall) -> bool:
    """By whichever way it was run."""
    return run.tool == call.name and has_arguments(call.arguments, run.arguments)


def _is(run: ExpectedRun, call: ServiceCall) -> bool:
    return run.via in (None, call.via) and is_call_of(run, call)


def _described(run: ExpectedRun) -> str:
    arguments = f"({json.dumps(run.arguments, ensure_ascii=False)})" if run.arguments else ""
    return run.tool + arguments + _BY.get(run.via, "")


def _ran(call: ServiceCall) -> str:
    return _described(ExpectedRun(call.name, call.arguments, via=call.via))
