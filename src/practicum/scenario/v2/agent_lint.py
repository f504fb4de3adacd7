"""Slips in an agent lab that would load, and leave a check that always fails or never does."""

import re

from practicum.chat.embeddings import words_in
from practicum.chat.schema_sample import properties_of
from practicum.chat.text import normalise
from practicum.scenario.findings import Data, Findings, Place, each
from practicum.scenario.graph import MAIN

_OPPOSITES = {"never_runs": "runs", "never_sends": "sends", "never_prints": "prints"}
_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_ARGUMENT = re.compile(r"\{\{[^{}]*?\barguments\.(\w+)")
_ONLY_PHRASES = ("sends", "never_sends", "never_prints", "question")


def check_agent_keys(found: Findings, data: Data) -> None:
    tools = {name: tool or {} for name, tool in data.get("tools", {}).items()}
    for name, tool in tools.items():
        _check_parameters(found, ("tools", name, "parameters"), tool.get("parameters", {}))
        _check_result(found, ("tools", name), tool, tool)
        for at, case in each(tool, "cases", ("tools", name)):
            _check_arguments(found, at, case, tool)
            _check_result(found, at, case, tool)
    _check_synonyms(found, data.get("synonyms", []))
    for place, step in each(data, "steps", ()):
        _check_reachable(found, place, step)
        expect, at = step.get("expect", {}), (*place, "expect")
        _check_expect(found, at, expect)
        for name, thread in step.get("threads", {}).items():
            own = (thread or {}).get("expect", {})
            _check_expect(found, (*place, "threads", name, "expect"), own)
        for key in ("runs", "never_runs"):
            for inner, run in each(expect, key, at):
                _check_arguments(found, inner, run, tools.get(run.get("tool"), {}))
                if key == "never_runs" and "times" in run:
                    fix = "To allow a number of runs, put this under `runs`."
                    found.error(inner, "`never_runs` takes no `times`.", fix)


def _check_synonyms(found: Findings, groups: list[list[str | None] | None]) -> None:
    seen: dict[str, Place] = {}
    for index, group in enumerate(groups):
        for word in filter(None, group or ()):
            found.once(("synonyms", index), normalise(word), seen, "word")
            if words_in(word) != [normalise(word)]:
                fix = "Write one word, such as puppy. In Chinese and Japanese, write one character."
                found.error(("synonyms", index), f"'{word}' is not a single word.", fix)


def _check_parameters(found: Findings, place: Place, schema: Data) -> None:
    for name, inner in properties_of(schema).items():
        if not isinstance(inner, dict | bool):
            fix = f"Write it like {name}: {{type: string}}."
            found.error((*place, "properties", name), f"'{name}' has no schema.", fix)
        kind = inner.get("type") if isinstance(inner, dict) else None
        if isinstance(kind, str) and kind not in _TYPES:
            fix = f"Use one of: {', '.join(_TYPES)}."
            found.error((*place, "properties", name), f"'{kind}' is not a JSON type.", fix)
    if not isinstance(schema.get("properties", {}), dict):
        fix = "Write them like {order: {type: integer}}."
        found.error((*place, "properties"), "Each property needs a name and a schema.", fix)
    if not isinstance(schema.get("required", []), list):
        found.error((*place, "required"), "Expected a list for 'required'.", "Put it in [ ].")
    elif declared := properties_of(schema):
        for name in schema.get("required", ()):
            found.refer((*place, "required"), str(name), declared, "parameter of this tool")


def _check_result(found: Findings, place: Place, outcome: Data, tool: Data) -> None:
    declared = properties_of(tool.get("parameters"))
    for key in ("result", "error") if declared else ():
        for name in _ARGUMENT.findall(str(outcome.get(key))):
            found.refer((*place, key), name, declared, "parameter of this tool")


def _check_arguments(found: Findings, place: Place, holder: Data, tool: Data) -> None:
    if declared := properties_of(tool.get("parameters")):
        for name in holder.get("arguments", ()):
            found.refer((*place, "arguments"), name, declared, "parameter of this tool")


def _check_reachable(found: Findings, place: Place, step: Data) -> None:
    first = {repr(None): MAIN} if "reply" in step else {}
    for name, thread in step.get("threads", {}).items():
        if thread and first.setdefault(repr(thread.get("when")), name) != name:
            other = first[repr(thread.get("when"))]
            message = f"'{name}' and '{other}' take the same requests, so one is never reached."
            found.error((*place, "threads", name), message, "Give each a `when` of its own.")


def _check_expect(found: Findings, place: Place, expect: Data) -> None:
    for key in _ONLY_PHRASES:
        if expect.get(key) in ("true", "false"):
            fix = f"List them, as in {key}: [the code]."
            found.error((*place, key), f"`{key}` takes phrases, not true or false.", fix)
    for never, key in _OPPOSITES.items():
        wanted = _listed(expect.get(key))
        for item in _listed(expect.get(never)):
            if item in wanted:
                message = f"The same item is under both `{key}` and `{never}`."
                found.error((*place, never), message, "Remove one.")
            elif isinstance(item, str) and item.isspace():
                found.error((*place, never), "This phrase is blank.", "Write it, or remove it.")


def _listed(value: object) -> list[object]:
    return [item for item in (value if isinstance(value, list) else [value]) if item]
