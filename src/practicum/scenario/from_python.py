"""Turns a scenario that was written in Python into plain data, and keeps its functions."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

import msgspec

from practicum.chat.reply import ApiError
from practicum.support.errors import PracticumError
from practicum.support.yaml_document import MAX_DEPTH

OnError = Callable[[BaseException], None]

_REPLIES = ("reply", "fallback")
_CONDITIONS = ("when", "not", "request")
#: Under these, keys are the user's own, and mean nothing to us.
_DATA = (
    "json",
    "arguments",
    "schema",
    "variables",
    "tools",
    "data",
    "search",
    "browser",
    "provides",
)


class Function(str):
    """Stands in a document for a Python function, under that function's name."""

    call: Callable[[Any], Any]
    on_error: OnError

    def run(self, request: Any, read: Callable[[Any], Any]) -> Any:
        """`read` takes what it returned. An error in either is the request's error."""
        try:
            return read(self.call(request))
        except BaseException as error:  # pytest.fail raises no Exception, and the server must live
            self.on_error(error)
            message = f"The function {self} failed: {type(error).__name__}: {error}"
            raise ApiError(400, "function_failed", message) from error


def plain_data(data: Mapping[str, Any], on_error: OnError) -> dict[str, Any]:
    def convert(value: Any, key: str, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise PracticumError(f"Nesting passes {MAX_DEPTH} levels.", "Flatten the script.")
        if isinstance(value, Enum):
            value = value.value
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, list | tuple):
            return [convert(item, key, depth + 1) for item in value]
        if isinstance(value, Mapping):
            return {
                _name(name): convert(item, key if key in _DATA else name, depth + 1)
                for name, item in value.items()
            }
        if _is_record(value):
            return {"json": _as_json(value)} if key in _REPLIES else _as_json(value)
        if key not in (*_REPLIES, *_CONDITIONS, "function"):
            raise _unsendable(value)
        function = _function(value, on_error)
        return function if key == "function" else {"function": function}

    return {name: convert(item, name, 1) for name, item in data.items()}


def _function(value: Any, on_error: OnError) -> Function:
    if not callable(value) or isinstance(value, type):
        raise _unsendable(value)
    function = Function(getattr(value, "__name__", type(value).__name__))
    if inspect.iscoroutinefunction(value):
        raise PracticumError(f"The function {function} is async.", "Write it with a plain def.")
    function.call, function.on_error = value, on_error
    return function


def _name(key: Any) -> str:
    key = key.value if isinstance(key, Enum) else key
    if not isinstance(key, str | int | float):
        raise _unsendable(key)
    return str(key)


def _is_record(value: Any) -> bool:
    is_known = dataclasses.is_dataclass(value) or hasattr(value, "model_dump")
    return is_known and not isinstance(value, type)


def _as_json(record: Any) -> Any:
    def dumped(value: Any) -> Any:
        if not _is_record(value):
            raise _unsendable(value)
        return value.model_dump(mode="json", by_alias=True)

    return msgspec.to_builtins(record, enc_hook=dumped, str_keys=True)


def _unsendable(value: Any) -> PracticumError:
    what = f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
    return PracticumError(
        f"A script cannot hold this object here: {what}.",
        "Use text, JSON data, or an instance of a pydantic model or a dataclass. A whole reply "
        "or `when` may be a function.",
    )
