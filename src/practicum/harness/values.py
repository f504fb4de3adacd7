"""The values on the line where a program crashed, so that a beginner need not print them."""

import ast
import linecache
import re
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType
from typing import Any

from practicum.harness.marks import VALUES_HEADING

_SHOWN_VALUES = 6
_SHOWN_KEYS = 6
_SHOWN_CHARACTERS = 80
#: The traceback is handed in.
_PRIVATE = re.compile(r"key|token|secret|passw|auth|credential|header", re.IGNORECASE)


def nodes_on_line(frame: FrameType, line: int) -> list[ast.expr]:
    source = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    nodes = (node for node in ast.walk(source) if isinstance(node, ast.expr))
    on_line = (node for node in nodes if node.lineno == line)
    return sorted(on_line, key=lambda node: (node.col_offset, node.end_col_offset or 0))


def values_on_line(frame: FrameType, line: int) -> dict[str, object]:
    """The variables that the line reads, and what it looks up in them, by their source."""
    variables = {**frame.f_globals, **frame.f_locals}

    def value_of(node: ast.expr) -> object:
        match node:
            case ast.Name(name, ast.Load()):
                return variables[name]
            case ast.Subscript(holder, ast.Constant(key), ast.Load()):
                within: Any = value_of(holder)
                if type(within) in (dict, list):
                    return within[key]
        raise LookupError

    found = {}
    for node in nodes_on_line(frame, line):
        with suppress(LookupError, TypeError):
            found[ast.unparse(node)] = value_of(node)
    return found


def describe_values(frame: FrameType, line: int) -> str:
    lines = [*_described(values_on_line(frame, line))][:_SHOWN_VALUES]
    return "\n  ".join([VALUES_HEADING, *lines]) + "\n" if lines else ""


def _described(values: dict[str, object]) -> Iterator[str]:
    for name, value in values.items():
        if not _PRIVATE.search(name) and (words := _in_words(value)):
            yield f"{name} is {words}"


def _in_words(value: object) -> str:
    """Only of Python's own types, so that none of the student's code is run."""
    kind = type(value)
    if value is None or kind in (bool, int, float):
        return _cut(value)
    if kind in (str, bytes):
        return f"{'the text' if kind is str else 'the bytes'} {_cut(value)}"
    if isinstance(value, dict) and kind is dict:
        keys = [_cut(key) for key in value if type(key) in (str, int)]
        listed = ", ".join(keys[:_SHOWN_KEYS]) + ", ..." * (len(value) > _SHOWN_KEYS)
        return f"a dict with the keys {listed}" if keys else f"a dict of length {len(value)}"
    if isinstance(value, list | tuple | set) and kind in (list, tuple, set):
        return f"a {kind.__name__} of length {len(value)}"
    return ""


def _cut(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."
