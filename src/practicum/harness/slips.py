"""Tells a beginner's slip from the values that a crash left behind."""

import ast
import json
import linecache
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType


def slip_in(error: BaseException) -> str:
    """A name that the grader has advice for, or an empty string."""
    with suppress(Exception):  # looking at the student's objects runs their code
        frame, line = [*traceback.walk_tb(error.__traceback__)][-1]
        if isinstance(error, AttributeError) and error.name:
            if isinstance(error.obj, dict) and error.name in error.obj:
                return "dict-with-dot"
            return "none" if error.obj is None else ""
        if isinstance(error, KeyError) and error.args == ("tool_calls",):
            return "no-calls"
        if not isinstance(error, TypeError):
            return ""
        if frame.f_code is json.JSONEncoder.default.__code__:
            return "not-called" if callable(frame.f_locals["o"]) else "not-json"
        for value, key in _looked_up(frame, line):
            if value is None or callable(value):
                return "none" if value is None else "not-called"
            if hasattr(value, key) and not hasattr(value, "__getitem__"):
                return "object-with-brackets"
    return ""


def _looked_up(frame: FrameType, line: int) -> Iterator[tuple[object, str]]:
    """For each `name["key"]` on the line, the variable's value and the key."""
    variables = {**frame.f_globals, **frame.f_locals}
    for node in ast.walk(ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))):
        match node:
            case ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=str(key))):
                if node.lineno == line and name in variables:
                    yield variables[name], key
