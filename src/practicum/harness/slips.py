"""Tells a beginner's slip from the values that a crash left behind."""

import ast
import json
import traceback
from contextlib import suppress
from types import FrameType

from practicum.harness.values import nodes_on_line, values_on_line


def slip_in(error: BaseException) -> str:
    """A name that the grader has advice for, or an empty string."""
    with suppress(Exception):  # looking at the student's objects runs their code
        frame, line = [*traceback.walk_tb(error.__traceback__)][-1]
        match error:
            case json.JSONDecodeError():
                return _in_text(error.doc.strip())
            case ModuleNotFoundError(name="google" | "google.colab"):
                return "colab" * ("google.colab" in _source_line(error))
            case NameError(name="context") if frame.f_code.co_name == "<module>":
                return "context-outside"
            case AttributeError(name=str(name)):
                return _in_attribute(error.obj, name)
            case KeyError(args=("tool_calls",)):
                return "no-calls"
            case TypeError():
                return _in_types(frame, line)
    return ""


def _source_line(error: BaseException) -> str:
    return traceback.extract_tb(error.__traceback__)[-1].line or ""


def _in_text(text: str) -> str:
    if text in ("", "[DONE]"):
        return "parses-done" if text else "parses-nothing"
    if text.startswith(("data:", "event:")):
        return "parses-event"
    return "parses-repr" if text.startswith(("{'", "[{'")) else "parses-words"


def _in_attribute(holder: object, name: str) -> str:
    if isinstance(holder, dict) and name in holder:
        return "dict-with-dot"
    return _in_value(holder)


def _in_value(value: object) -> str:
    if hasattr(value, "__await__"):
        return "not-awaited"
    return "none" if value is None else ""


def _in_types(frame: FrameType, line: int) -> str:
    if frame.f_code is json.JSONEncoder.default.__code__:
        value = frame.f_locals["o"]
        return _in_value(value) or ("not-called" if callable(value) else "not-json")
    values = values_on_line(frame, line)
    for node in nodes_on_line(frame, line):
        match node:
            case ast.Subscript(holder, ast.Constant(str(key))) if ast.unparse(holder) in values:
                if slip := _in_lookup(values[ast.unparse(holder)], key):
                    return slip
            case ast.Call(ast.Attribute(ast.Name(name)), [ast.Constant(str()), *_]):
                if isinstance(values.get(name), bytes):
                    return "bytes"
    return ""


def _in_lookup(holder: object, key: str) -> str:
    """Of `holder["key"]`."""
    if isinstance(holder, str | bytes):
        return "text-with-key"
    if isinstance(holder, list):
        return "list-with-key"
    if callable(holder):
        return "not-called"
    is_object = hasattr(holder, key) and not hasattr(holder, "__getitem__")
    return _in_value(holder) or "object-with-brackets" * is_object
