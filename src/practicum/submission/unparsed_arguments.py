"""Finds where a harness uses a call's arguments as they came, which is as JSON text.

A program that catches the error, or whose tool takes any text, leaves no sign of this in a trace.
"""

import ast
from contextlib import suppress
from pathlib import Path

from practicum.grading.checks.slips import UNPARSED
from practicum.grading.results import StepResult
from practicum.scenario.graph import Scenario
from practicum.support.errors import PracticumError
from practicum.support.files import read_text
from practicum.workspace.inputs import MAX_FILE_BYTES

#: In the other formats, the arguments are an object already.
_SENT_AS_TEXT = ("chat;", "responses;")


def explain_unparsed(result: StepResult, harness: Path, scenario: Scenario) -> None:
    calls = (item for item in result.conversation if item.reply and item.reply.note)
    if result.status != "failed" or not any(c.settings.startswith(_SENT_AS_TEXT) for c in calls):
        return
    failures = [root for root, _ in result.failures() if root.misconception == "hard-codes-result"]
    if result.worker and result.worker.error_type in ("TypeError", "AttributeError"):
        failures += [cause for cause in result.causes if not cause.slip]
    with suppress(PracticumError, SyntaxError, ValueError, RecursionError):
        source = ast.parse(read_text(harness, MAX_FILE_BYTES)) if failures else None
        if source and (line := _first_misuse(source, scenario.tool_names)):
            for failure in failures:
                UNPARSED.explain(failure)
                failure.hint += f" See line {line} of {harness.name}."


def _first_misuse(source: ast.Module, tools: frozenset[str]) -> int | None:
    nodes = [*ast.walk(source)]
    # Arguments that were parsed where they lie cannot be told from text.
    if any(_is_parsed_in_place(node) for node in nodes):
        return None
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return next((line for function in functions if (line := _misuse_in(function, tools))), None)


def _misuse_in(function: ast.AST, tools: frozenset[str]) -> int | None:
    nodes = [*ast.walk(function)]
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    names = set()
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if _is_raw(value):
                names |= {name} if stored.count(name) == 1 else set()
    for node in nodes:
        match node:
            case ast.keyword(arg=None, value=used):
                pass
            case ast.Subscript(value=used, slice=ast.Constant(value=str())):
                pass
            case ast.Attribute(value=used, attr="get" | "items" | "values"):
                pass
            case ast.Call(func=ast.Subscript(), args=[used]):
                pass
            case ast.Call(func=ast.Name(id=tool) | ast.Attribute(attr=tool), args=[used]):
                if tool not in tools:
                    continue
            case _:
                continue
        if _is_raw(used) or (isinstance(used, ast.Name) and used.id in names):
            return used.lineno
    return None


def _is_raw(node: ast.expr) -> bool:
    """`call["function"]["arguments"]`, or `call.function.arguments`."""
    match node:
        case ast.Subscript(value=holder, slice=ast.Constant(value="arguments")):
            return "function" in ast.unparse(holder)
        case ast.Attribute(value=holder, attr="arguments"):
            return "function" in ast.unparse(holder)
    return False


def _is_parsed_in_place(node: ast.AST) -> bool:
    match node:
        case ast.Assign(targets=[target], value=ast.Call()):
            return _is_raw(target)
    return False
