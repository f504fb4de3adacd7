"""Faults in a version 2 file that its shape alone does not show."""

import re
import shlex
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args

from practicum.chat.fingerprint import PARTS
from practicum.chat.reply import Finish
from practicum.chat.text import normalise
from practicum.scenario import findings
from practicum.scenario.findings import Data, Findings, Place, each
from practicum.scenario.from_python import Function
from practicum.scenario.graph import MAIN
from practicum.scenario.v2.agent_lint import check_agent_keys
from practicum.scenario.v2.files import check_paths, in_project
from practicum.scenario.v2.mcp_server import check_server

START = "start"
MAX_REPEATS = 100_000
_SCRIPTS = ("steps", "rules", "browser", "recorded", "mcp_server")
_BESIDE_A_FUNCTION = {"function", "repeat", "when", "otherwise", "expect"}
_CONTENT = ("text", "json", "schema", "refusal")
_PHRASE_KEYS = ("exact", "contains_any", "contains_all", "system", "anywhere")
_EXPECTED_PHRASE_KEYS = (
    "system",
    "keeps",
    "tools",
    "sends",
    "never_sends",
    "prints",
    "never_prints",
    "embeds_once",
    "question",
)


def step_id(step: Data, index: int) -> str:
    return str(step.get("id") or f"step-{index + 1}")


def lint(data: Data, found: Findings) -> None:
    scripted = "fallback" in data or any(data.get(key) for key in _SCRIPTS)
    if not found.errors and not scripted:
        found.error(
            (),
            "The file has nothing for the model to say.",
            "Add `steps`, each with `user` and `reply`.",
        )
    known: dict[Any, Place] = {}
    for index, step in enumerate(data.get("steps", ())):
        place: Place = ("steps", index)
        if step and step.get("after") != START:
            found.refer((*place, "after"), step.get("after"), known, "earlier step")
        name = step_id(step or {}, index)
        found.once((*place, "id"), name, known, "step id")
        if name == START:
            found.error(
                place, f"'{START}' means the place before the first step.", "Use another id."
            )
    targets = {START, *known}
    for place, step in each(data, "steps", ()):
        found.refer((*place, "then"), step.get("then"), targets, "step")
        _check_step(found, place, step, "command" in data)
        _check_threads(found, place, step)
        _check_runs(found, (*place, "expect"), step.get("expect", {}), data.get("tools", {}))
    for place, rule in each(data, "rules", ()):
        for key in ("after", "then"):
            found.refer((*place, key), rule.get(key), targets, "step")
        _check_when(found, place, rule)
        check_replies(found, (*place, "reply"), rule.get("reply"))
    check_replies(found, ("fallback",), data.get("fallback"))
    for place, fault in each(data, "faults", ()):
        _check_fault(found, place, fault)
    for index, fault in enumerate(data.get("embedding_faults", ())):
        _check_fault(found, ("embedding_faults", index), fault)
    _check_recorded(found, data)
    criteria: dict[Any, Place] = {}
    for place, criterion in each(data, "rubric", ()):
        found.once(
            (*place, "id"), criterion.get("id", "").casefold() or None, criteria, "rubric id"
        )
    _check_repeats(found, data)
    _check_program(found, (), data)
    _check_program(found, ("mcp_server",), data.get("mcp_server", {}))
    check_server(found, data.get("mcp_server", {}))
    _check_tools(found, data.get("tools", {}))
    check_agent_keys(found, data)
    submitted = data.get("submit", {}).get("files", [])
    findings.check_submitted_files(found, ("submit", "files"), submitted)
    findings.check_browser(found, "browser", data.get("browser", {}))


def _check_recorded(found: Findings, data: Data) -> None:
    for place, entry in each(data, "recorded", ()):
        check_replies(found, (*place, "reply"), entry.get("reply"))
        for name in entry.get("digests", ()):
            found.refer((*place, "digests"), name, (*PARTS, "exact", "said"), "digest")


def _check_step(found: Findings, place: Place, step: Data, by_command: bool) -> None:
    expect, at = step.get("expect", {}), (*place, "expect")
    if expect and "user" not in step:
        found.warn(at, "A step without `user` is not graded.", "Add what the user says.")
    if expect.get("history") and "context_limit" in step:
        message = "A harness cannot both keep the whole history and shorten it to fit."
        found.error((*at, "history"), message, "Use `keeps` to name what must remain.")
    if by_command and "\n" in step.get("user", "").strip():
        message = "A command reads one prompt per line, and this one has several."
        found.error((*place, "user"), message, "Write it on one line.")
    if by_command and expect.get("events"):
        found.error((*at, "events"), "A command cannot record events.", "Check `artifacts`.")
    if "user" in step and not normalise(step["user"]):
        found.error((*place, "user"), "The prompt is blank.", "Write what the user says.")
    scripts = [step.get("reply"), *(thread.get("reply") for _, thread in _threads(place, step))]
    replies = (item for script in scripts for _, item, _ in _reply_items(place, script))
    if "backoff" in expect and not any("fault" in item for item in replies):
        fix = "Add a reply such as {fault: 503, repeat: forever}."
        found.error((*at, "backoff"), "`backoff` needs a fault, and this step has none.", fix)
    findings.check_phrases(found, at, expect, *_EXPECTED_PHRASE_KEYS)
    _check_when(found, at, expect, "request")
    findings.check_artifacts(found, at, expect, "artifacts")
    check_replies(found, (*place, "reply"), step.get("reply"))


def _threads(place: Place, step: Data) -> Iterator[tuple[Place, Data]]:
    for name, thread in step.get("threads", {}).items():
        yield (*place, "threads", name), thread or {}


def _check_threads(found: Findings, place: Place, step: Data) -> None:
    names = [*step.get("threads", {}), *[MAIN] * ("reply" in step)]
    if not names and not any(found.line(place) == error.line for error in found.errors):
        fix = 'Add `reply: ...`, or `threads`; empty text is written "".'
        found.error(place, "'reply' is missing from this step.", fix)
    if step.get("threads") and "user" not in step:
        found.error((*place, "threads"), "Threads need a prompt.", "Add `user: ...`.")
    for at, thread in _threads(place, step):
        if at[-1] == MAIN:
            found.error(
                at, f"The name '{MAIN}' is kept for the step's own `reply`.", "Use another name."
            )
        _check_when(found, at, thread)
        _check_when(found, (*at, "expect"), thread.get("expect", {}), "request")
        check_replies(found, (*at, "reply"), thread.get("reply"))
    together = step.get("expect", {}).get("together", [])
    for name in together:
        found.refer((*place, "expect", "together"), name, names, "thread")
    if len(together) == 1:
        message = "`together` names only one thread."
        found.error((*place, "expect", "together"), message, "Name two or more.")


def _check_runs(found: Findings, place: Place, expect: Data, tools: Data) -> None:
    """The grader sees only the runs of the lab's own tools."""
    for key in ("runs", "never_runs", "asks"):
        written = expect.get(key)
        for run in written if isinstance(written, list) else [written]:
            name = run.get("tool") if isinstance(run, dict) else run
            if isinstance(name, str):
                found.refer((*place, key), name, tools, "tool under `tools`")


def _check_program(found: Findings, place: Place, data: Data) -> None:
    _check_command(found, (*place, "command"), data.get("command"))
    if (entry := data.get("entry")) is None:
        return
    check_paths(found, [(in_project(entry), (*place, "entry"))])
    if "command" not in data and not entry.endswith((".py", ".ipynb")):
        fix = "Name a .py or .ipynb file, or say how to run this one with `command`."
        found.error((*place, "entry"), f"'{entry}' is neither Python nor a notebook.", fix)


def _check_tools(found: Findings, tools: Data) -> None:
    for name, tool in tools.items():
        at, tool = ("tools", name), tool or {}
        for place, outcome in ((at, tool), *each(tool, "cases", at)):
            if ("result" in outcome) == ("error" in outcome):
                found.error(place, "Give either `result` or `error`.", "Add one, or remove one.")
        if tool.get("parameters", {"type": "object"}).get("type") != "object":
            message = "A tool's `parameters` must be the schema of an object."
            found.error((*at, "parameters"), message, "Start them with `type: object`.")


def _reply_items(place: Place, replies: Any) -> Iterator[tuple[Place, Data, bool]]:
    items = replies if isinstance(replies, list) else [replies]
    for index, item in enumerate(items):
        if isinstance(item, dict):
            yield (*place, index), item, index == len(items) - 1


def check_replies(found: Findings, place: Place, replies: Any) -> None:
    for at, item, is_last in _reply_items(place, replies):
        given = [key for key in _CONTENT if key in item]
        if len(given) > 1:
            found.error(at, f"A reply cannot have both {given[0]} and {given[1]}.", "Keep one.")
        if "call" not in item and ("arguments" in item or "result_contains" in item):
            found.error(
                at, "This reply has a call's keys, but makes no call.", "Add `call: TOOL_NAME`."
            )
        for inner, call in each(item, "calls", at):
            if "call" not in call:
                found.error(inner, "This call names no tool.", "Add `call: TOOL_NAME`.")
        if item.get("repeat") == "forever" and not is_last:
            found.error(at, "The replies after this one can never be sent.", "Put it last.")
        if "otherwise" in item and "when" not in item:
            found.error(at, "`otherwise` needs a condition.", "Add `when`.")
        findings.check_phrases(found, at, item, "result_contains")
        _check_when(found, at, item)
        _check_when(found, (*at, "expect"), item.get("expect", {}), "request")
        if "fault" in item:
            _check_fault(found, (*at, "fault"), item["fault"])
        _check_finish(found, (*at, "finish"), item.get("finish", "stop"))
        _check_function(found, at, item)


def _check_finish(found: Findings, place: Place, reason: str) -> None:
    """Any reason can be sent, so only a near miss is taken for a slip."""
    usual = get_args(Finish)
    if reason not in usual and (close := get_close_matches(reason.lower(), usual, 1, 0.75)):
        found.error(
            place, f"{reason!r} is not allowed for 'finish'.", f"Did you mean '{close[0]}'?"
        )


def _check_function(found: Findings, place: Place, holder: Data, *, alone: bool = True) -> None:
    if "function" not in holder:
        return
    if not isinstance(holder["function"], Function):
        fix = "For a tool call, write `call: TOOL_NAME`."
        found.error((*place, "function"), "`function` takes only a Python function.", fix)
    elif alone and (others := sorted(holder.keys() - _BESIDE_A_FUNCTION)):
        message = f"A reply cannot have both function and {others[0]}."
        found.error(place, message, "Have the function return a mapping.")


def _check_repeats(found: Findings, data: Data) -> None:
    """Each repeat becomes a state, so a small file could ask for millions."""
    steps = list(each(data, "steps", ()))
    threads = (thread for step in steps for thread in _threads(*step))
    holders = (*steps, *threads, *each(data, "rules", ()))
    scripts = [((*place, "reply"), holder.get("reply")) for place, holder in holders]
    total = 0
    for place, replies in [*scripts, (("fallback",), data.get("fallback"))]:
        counts = (item.get("repeat") for _, item, _ in _reply_items(place, replies))
        total += sum(count for count in counts if isinstance(count, int))
        if total > MAX_REPEATS:
            message = f"The file's `repeat` counts add up to over {MAX_REPEATS:,}."
            found.error(place, message, "Repeat less, or use `repeat: forever`.")
            return


def _check_fault(found: Findings, place: Place, fault: Any) -> None:
    if not isinstance(fault, dict):
        fault = {"status": fault} if isinstance(fault, int) else {"kind": fault}
    if fault.get("kind", "status") == "status" and "status" not in fault:
        found.error(place, "This fault has no valid `status` or `kind`.", "Add `status: 500`.")
    elif fault.get("kind", "status") != "status" and "retry_after" in fault:
        found.error(place, "`retry_after` works only with an HTTP `status`.", "Remove `kind`.")


def _check_when(found: Findings, place: Place, holder: Data, key: str = "when") -> None:
    if (when := holder.get(key)) is None:
        return
    at = (*place, key)
    if not when:
        fix = "Add one, such as `contains_any`, `system` or `anywhere`."
        found.error(at, f"`{key}` has no condition.", fix)
    findings.check_phrases(found, at, when, *_PHRASE_KEYS)
    try:
        re.compile(when.get("regex", ""))
    except (re.error, OverflowError, RecursionError) as error:
        fix = "Write it as Python's re module reads it, inside single quotes."
        found.error((*at, "regex"), f"The regular expression cannot be read: {error}.", fix)
    _check_function(found, at, when, alone=False)
    _check_when(found, at, when, "not")


def _check_command(found: Findings, place: Place, command: Any) -> None:
    try:
        if isinstance(command, str) and not shlex.split(command):
            found.error(place, "The command is empty.", "Write it like: node project/app.js")
    except ValueError as error:
        found.error(place, f"The command cannot be read: {error}.", "Write it as a list.")
