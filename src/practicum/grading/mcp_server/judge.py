"""Marks one case from its trace alone."""

import json
import math
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from practicum.chat.text import normalise
from practicum.grading.checks.causes import cause, crash_cause
from practicum.grading.checks.result import CheckResult, check, fold, forbidding
from practicum.grading.mcp_server.replies import Reply, listed_tools, parsed, part_of, read_reply
from practicum.grading.mcp_server.schemas import flattened, parameter_faults, parameter_names
from practicum.grading.results import StepResult
from practicum.grading.scoring import ending_to_show, marked
from practicum.grading.trace import ServerRecord, Trace
from practicum.grading.transcript import clip
from practicum.runner.results import Ending
from practicum.scenario.graph import Step
from practicum.scenario.mcp_server import ServerCall, ServerCase, WantedTool

Tools = dict[str, dict[str, Any]]
_SHOWN_CHARACTERS = 600
_TO_STDERR = "Standard output is only for MCP's messages. Print with file=sys.stderr."
_AS_JSON = "That is a Python dict, and not JSON. Print json.dumps(reply)."
_SERVE = (
    "Serve over stdio when the file is run, as mcp.run() does. If you write the messages "
    "yourself, give each reply its request's id, put it on one line, and flush it."
)
_REPORT_ERRORS = (
    "Report a failure as an error, and not as ordinary text: raise ToolError, or set isError."
)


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
    checks = [*listing, *calls]
    for item in checks:
        item.required |= case.required
        if not (item.passed or item.caused_by):
            item.hint = f"{case.hint} {item.hint}".strip()
    result = marked(step, checks)
    result.causes = [replace(why, message=clip(why.message))] if why else []
    raised = (text for text, item in zip(record.raised, calls, strict=False) if not item.passed)
    traceback = trace.ending.traceback or next(filter(None, raised), "")
    result.worker = ending_to_show(replace(trace.ending, traceback=traceback))
    if record.stray:
        said = f"Your server wrote a line that is no reply: {record.stray[0][:200]!r}."
        fix = _AS_JSON if "'jsonrpc'" in record.stray[0] else _TO_STDERR
        result.warnings.append(clip(f"{said} {fix}"))
    return result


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
        crash.hint = "A failed call must come back as an error, and leave the server running."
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
                hint="A model chooses a tool by its description. The SDK uses the docstring.",
            )
        )
    root = root if isinstance(root, dict) else {}
    given = flattened(root, root)
    for parameter in parameter_names(wanted.parameters):
        faults = [*parameter_faults(parameter, wanted.parameters, given, root)]
        details.append(
            check(
                f"tool.{name}.parameter.{parameter}",
                f"{name} declares its parameter {parameter}",
                not faults,
                part_of(wanted.parameters.get("properties"), parameter),
                part_of(given.get("properties"), parameter),
                kind="tools",
                message=f"In its schema, {'; '.join(faults)}.",
                hint="A model has only the schema to go by. The SDK makes it from your type hints.",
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
    message, hint = ("No reply came.", "") if reply is None else _fault(call, reply, tools)
    return check(
        f"call.{number}",
        f"{_described(call)} gives {'an error' if call.error is not None else 'the right result'}",
        not message,
        wanted,
        reply and clip("an error: " * reply.is_error + reply.text, _SHOWN_CHARACTERS),
        kind="tool_results",
        message=message,
        hint=hint,
    )


def _fault(call: ServerCall, reply: Reply, tools: Tools) -> tuple[str, str]:
    """What is wrong, and advice. Both are empty for a right reply."""
    text = normalise(reply.text)
    if reply.fault:
        return "A client cannot read this reply.", reply.fault
    if call.error is not None:
        if not reply.is_error:
            return "The call succeeded.", _REPORT_ERRORS
        if text.strip() and all(phrase.found_in(text) for phrase in call.error):
            return "", ""
        hint = "The SDK passes on the message of a ToolError, and hides that of other exceptions."
        return "The error does not say what went wrong.", hint
    if call.method == "tools/call" and call.name not in tools:
        return f"The server does not list {call.name}.", "A client calls only the listed tools."
    if reply.is_error:
        return (
            "The call failed.",
            "Check the names and types of the parameters, and the tool's code.",
        )
    is_value = call.result is None or any(_fits(call.result, value) for value in reply.values)
    if is_value and all(phrase.stated_in(text) for phrase in call.contains):
        return "", ""
    return "The result is wrong.", "Work it out from the arguments, which change with the seed."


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
