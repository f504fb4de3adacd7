"""Checks and compiles the `mcp_server` section."""

import shlex
from typing import Any

from practicum.scenario.findings import Data, Findings, Place, each
from practicum.scenario.mcp_server import Method, ServerCall, ServerCase, ServerTests, WantedTool
from practicum.scenario.phrases import Phrase
from practicum.scenario.v2 import spec
from practicum.scenario.v2.conditions import phrases_of
from practicum.scenario.v2.files import in_project

USUAL_ENTRY = "server.py"
_METHODS: dict[str, Method] = {
    "call": "tools/call",
    "read": "resources/read",
    "prompt": "prompts/get",
}


def check_server(found: Findings, section: Data) -> None:
    ids: dict[Any, Place] = {}
    for place, case in each(section, "cases", ("mcp_server",)):
        found.once((*place, "id"), case.get("id"), ids, "case id")
        if not (case.get("tools") or case.get("calls")):
            found.error(place, "This case checks nothing.", "Add `tools` or `calls`.")
        calls = [*each(case, "calls", place)]
        for at, call in calls:
            if sum(key in call for key in _METHODS) != 1:
                found.error(at, "Give one of `call`, `read` and `prompt`.", "Add `call: TOOL`.")
            if call.get("error") and ("result" in call or "result_contains" in call):
                fix = "For what the error must say, write `error: [phrase]`."
                found.error(at, "A call that must fail has no result to check.", fix)
        if calls and all(call.get("error") for _, call in calls):
            message = "A server that fails every call would pass this case."
            found.warn(place, message, "Add a call that must succeed.")
        tools = case.get("tools")
        for name, tool in tools.items() if isinstance(tools, dict) else ():
            _check_schema(found, (*place, "tools", name), (tool or {}).get("parameters", {}))


def _check_schema(found: Findings, place: Place, schema: Data) -> None:
    properties = schema.get("properties", {})
    is_sound = isinstance(properties, dict) and isinstance(schema.get("required", []), list)
    is_sound = is_sound and all(isinstance(item, dict) for item in properties.values())
    if not is_sound or (schema and not schema.keys() & {"properties", "required"}):
        fix = "Write it like {properties: {book: {type: integer}}, required: [book]}."
        found.error((*place, "parameters"), "This is not the JSON Schema of a tool.", fix)


def words_of(command: str | list[str] | None) -> tuple[str, ...]:
    return tuple(shlex.split(command) if isinstance(command, str) else command or ())


def server_tests(file: spec.ScenarioFile) -> ServerTests | None:
    if (section := file.mcp_server) is None:
        return None
    is_whole = not any(step.user for step in file.steps)
    command = words_of(section.command or (file.command if is_whole else None))
    in_command = (word for word in command if word.removeprefix("./").startswith("project/"))
    entry = section.entry or (is_whole and file.entry) or next(in_command, USUAL_ENTRY)
    return ServerTests(in_project(entry), command, tuple(map(_case, section.cases)), is_whole)


def _case(case: spec.ServerCase) -> ServerCase:
    tools = case.tools
    if not isinstance(tools, dict):
        tools = dict.fromkeys(tools, spec.ServerTool())
    wanted = (
        WantedTool(name, _phrases_if(tool.description), tool.parameters)
        for name, tool in tools.items()
    )
    title, calls = case.title or case.id, tuple(map(_call, case.calls))
    return ServerCase(
        case.id,
        title,
        case.points,
        case.hidden,
        case.hint,
        tuple(wanted),
        calls,
        case.required,
        case.only_messages,
    )


def _call(call: spec.ServerCall) -> ServerCall:
    key = next(key for key in _METHODS if getattr(call, key))
    return ServerCall(
        _METHODS[key],
        getattr(call, key),
        call.arguments,
        _phrases_if(call.error),
        phrases_of(call.result_contains),
        phrases_of(call.never_contains),
        call.result,
    )


def _phrases_if(written: bool | spec.PhraseList) -> tuple[Phrase, ...] | None:
    if isinstance(written, bool):
        return () if written else None
    return phrases_of(written)
