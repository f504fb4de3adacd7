"""Marks one case from its trace alone."""

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from practicum.chat.text import normalise
from practicum.grading.checks.causes import cause, crash_cause
from practicum.grading.checks.result import CheckResult, check, fold, forbidding
from practicum.grading.mcp_server.replies import Reply, listed_tools, parsed, part_of, read_reply
from practicum.grading.mcp_server.schemas import flattened, parameter_faults, parameter_names
from practicum.grading.misconceptions import catalogue
from practicum.grading.results import StepResult
from practicum.grading.scoring import ending_to_show, marked
from practicum.grading.trace import ServerRecord, Trace
from practicum.grading.transcript import clip
from practicum.runner.results import Ending
from practicum.scenario.graph import Step
from practicum.scenario.mcp_server import ServerCall, ServerCase, WantedTool

Tools = dict[str, dict[str, Any]]
_SHOWN_CHARACTERS = 600
_AS_JSON = "That is a Python dict, and not JSON. Print json.dumps(reply)."
_SERVE = (
    "Serve over stdio when the file is run, as mcp.run() does. If you write the messages "
    "yourself, give each reply its request's id, put it on one line, and flush it."
)


class _Fault(NamedTuple):
    message: str
    hint: str = ""
    misconception: str | None = None


def has_greeted(record: ServerRecord) -> bool:
    return any(isinstance(part_of(parsed(line), "result"), dict) for line in record.greeting)


def judge_case(step: Step, trace: Trace) -> StepResult:
    case, record = step.server, trace.server
    assert case is not None
    assert record is not None
    tools = listed_tools(record.tools)
    listing = [item for tool in case.tools for item in _tool_checks(tool, tools)]
    calls = _call_checks(case, record, tools)
    unanswered = calls[len(record.calls) : len(case.calls)]
    if not (has_greeted(record) and record.tools):
        unanswered = [*listing, *calls]
    why = _why_silent(record, trace.ending) if unanswered else None
    fold(unanswered, why)
    checks = [*listing, *calls, *forbidding([_stray_check(record)] * case.only_messages)]
    for item in checks:
        item.required |= case.required
    result = marked(step, checks)
    result.causes = [replace(why, message=clip(why.message))] if why else []
    raised = (text for text, item in zip(record.raised, calls, strict=False) if not item.passed)
    traceback = trace.ending.traceback or next(filter(None, raised), "")
    result.worker = ending_to_show(replace(trace.ending, traceback=traceback))
    if record.stray and not case.only_messages:
        said = f"Your server wrote a line that is no reply: {record.stray[0][:200]!r}."
        result.warnings.append(clip(f"{said} {_advice_on(record.stray)}"))
    return result


def _advice_on(stray: list[str]) -> str:
    is_dict = any("'jsonrpc'" in line for line in stray)
    return _AS_JSON if is_dict else catalogue()["prints-to-stdout"].hint


def _stray_check(record: ServerRecord) -> CheckResult:
    return check(
        "only-messages",
        "Standard output holds only MCP's messages",
        not record.stray,
        "no other line",
        record.stray,
        hint=_advice_on(record.stray),
        misconception="prints-to-stdout",
    )


def _why_silent(record: ServerRecord, ending: Ending) -> CheckResult:
    if record.greeting and not has_greeted(record):
        hint = "Answer it with your protocolVersion, capabilities and serverInfo."
        return cause("refused", "The server refused `initialize`", record.greeting[0], hint)
    if ending.status == "completed":
        return cause("ended", "The server ended before it had answered", "", _SERVE)
    crash = crash_cause(ending)
    if ending.was_stopped:
        hint = "Look for a tool that never returns. " if record.tools else ""
        return cause("stopped", "The server did not answer", crash.message, hint + _SERVE)
    if record.tools:
        crash.misconception = "crashes-on-bad-call"
        crash.hint = catalogue()[crash.misconception].hint
    elif ending.error_type in ("FileNotFoundError", "ProcessExit"):
        crash.hint = "It runs in the workspace's top folder. The lab's data is in PRACTICUM_DATA."
    return replace(crash, label="The server crashed")


def _tool_checks(wanted: WantedTool, tools: Tools) -> Iterator[CheckResult]:
    name, tool = wanted.name, tools.get(wanted.name, {})
    root = tool.get("inputSchema")
    has_schema = part_of(root, "type") == "object"
    listed = check(
        f"tool.{name}",
        f"The server lists the tool {name}",
        has_schema,
        name,
        tool or ", ".join(tools) or "no tool",
        kind="tools",
        hint='A tool needs an inputSchema with "type": "object".' * bool(tool),
    )
    details = []
    if wanted.description is not None:
        said = str(tool.get("description") or "").strip()
        phrases = " and ".join(phrase.quoted for phrase in wanted.description)
        details.append(
            check(
                f"tool.{name}.description",
                f"{name} has a description" + f" with {phrases}" * bool(phrases),
                said and all(phrase.found_in(normalise(said)) for phrase in wanted.description),
                phrases or "a description",
                said or None,
                kind="tools",
                misconception="describes-no-tool",
            )
        )
    root = root if isinstance(root, dict) else {}
    given, only_types = flattened(root, root), wanted.parameters | {"required": None}
    for parameter in parameter_names(wanted.parameters):
        faults = [*parameter_faults(parameter, wanted.parameters, given, root)]
        mistyped = [*parameter_faults(parameter, only_types, given, root)]
        details.append(
            check(
                f"tool.{name}.parameter.{parameter}",
                f"{name} declares its parameter {parameter}",
                not faults,
                part_of(wanted.parameters.get("properties"), parameter),
                part_of(given.get("properties"), parameter),
                kind="tools",
                message=f"In its schema, {'; '.join(faults)}.",
                misconception="declares-no-types" if mistyped else "requires-no-arguments",
            )
        )
    fold(details, None if listed.passed else listed)
    yield from (listed, *details)


def _call_checks(case: ServerCase, record: ServerRecord, tools: Tools) -> list[CheckResult]:
    """One for each call, in order, and then any for what a reply gave away."""
    lines = zip(case.calls, record.calls, strict=False)
    replies: list[Reply | None] = [read_reply(call.method, line) for call, line in lines]
    replies += [None] * (len(case.calls) - len(replies))
    played = list(enumerate(zip(case.calls, replies, strict=True), 1))
    checks = [_call_check(number, call, reply, tools) for number, (call, reply) in played]
    _discount_blanket_errors(case, checks)
    forbidden = (
        check(
            f"call.{number}.never-contains",
            f"{_described(call)} never gives {phrase.quoted}",
            not phrase.found_in(normalise(reply.text)),
            f"no {phrase.quoted}",
            clip(reply.text, _SHOWN_CHARACTERS),
            kind="tool_results",
        )
        for number, (call, reply) in played
        if reply
        for phrase in call.never_contains
    )
    return [*checks, *forbidding(forbidden)]


def _discount_blanket_errors(case: ServerCase, checks: list[CheckResult]) -> None:
    """An error shows nothing if the calls that should work do not work either."""
    good = [pair for pair in zip(case.calls, checks, strict=True) if pair[0].error is None]
    for call, item in zip(case.calls, checks, strict=True):
        alike = [one for other, one in good if other.name == call.name] or [one for _, one in good]
        if call.error is not None and item.passed and alike and not any(x.passed for x in alike):
            item.passed, item.caused_by = False, alike[0].id
            item.message = "Not counted: an error counts only once a good call works."


def _call_check(number: int, call: ServerCall, reply: Reply | None, tools: Tools) -> CheckResult:
    phrases = " and ".join(phrase.quoted for phrase in call.error or call.contains)
    if call.error is not None:
        wanted = "an error" + f" that says {phrases}" * bool(phrases)
    else:
        value = "" if call.result is None else json.dumps(call.result, ensure_ascii=False)
        wanted = " with ".join(filter(None, (value, phrases))) or "a result"
    fault = _Fault("No reply came.") if reply is None else _fault(call, reply, tools)
    return check(
        f"call.{number}",
        f"{_described(call)} gives {'an error' if call.error is not None else 'the right result'}",
        not fault.message,
        wanted,
        reply and clip("an error: " * reply.is_error + reply.text, _SHOWN_CHARACTERS),
        kind="tool_results",
        message=fault.message,
        hint=fault.hint,
        misconception=fault.misconception,
    )


def _fault(call: ServerCall, reply: Reply, tools: Tools) -> _Fault:
    """Its message is empty for a right reply."""
    text = normalise(reply.text)
    if reply.fault:
        return _Fault("A client cannot read this reply.", reply.fault)
    if call.error is not None:
        if not reply.is_error:
            return _Fault("The call succeeded.", misconception="hides-errors")
        if text.strip() and all(phrase.found_in(text) for phrase in call.error):
            return _Fault("")
        return _Fault("The error does not say what went wrong.", misconception="gives-no-reason")
    if call.method == "tools/call" and call.name not in tools:
        hint = "A client calls only the listed tools."
        return _Fault(f"The server does not list {call.name}.", hint)
    if reply.is_error:
        hint = "Check the names and types of the parameters, and the tool's code."
        return _Fault("The call failed.", hint)
    is_value = call.result is None or any(_fits(call.result, value) for value in reply.values)
    if is_value and all(phrase.stated_in(text) for phrase in call.contains):
        return _Fault("")
    return _Fault("The result is wrong.", misconception="gives-fixed-results")


def _fits(wanted: Any, given: Any) -> bool:
    """An object may have more keys. A list has the same items, in order."""
    if isinstance(wanted, dict):
        has_keys = isinstance(given, dict) and wanted.keys() <= given.keys()
        return has_keys and all(_fits(item, given[key]) for key, item in wanted.items())
    if isinstance(wanted, list):
        is_as_long = isinstance(given, list) and len(given) == len(wanted)
        return is_as_long and all(map(_fits, wanted, given))
    if isinstance(wanted, float) and isinstance(given, float):
        return math.isclose(wanted, given)
    return bool(wanted == given or normalise(str(wanted)) == normalise(str(given)))


def _described(call: ServerCall) -> str:
    if call.method == "resources/read":
        return f"Reading {call.name}"
    named = call.name if call.method == "tools/call" else f"The prompt {call.name}"
    return f"{named}({json.dumps(call.arguments, ensure_ascii=False)[:200]})"
