"""A response is kept as it was sent when it holds more than a scripted reply can."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from practicum.providers.api import to_json

#: Fields of a response that a `Reply` has no place for, in any provider's format.
_EXTRAS = frozenset(
    {"annotations", "citation", "citations", "citationMetadata", "groundingMetadata"}
    | {"logprobs", "logprobsResult", "audio", "images", "inlineData", "executableCode"}
    | {"executed_tools", "urlContextMetadata"}
)
_USUAL_PARTS = frozenset(
    {"message", "reasoning", "function_call", "custom_tool_call", "text", "thinking", "tool_use"}
)
#: The Responses API sends these parts of the request back.
_ECHOED: dict[str, Any] = {"instructions": None, "tools": [], "prompt": None}
#: What is under these is the program's own data, whatever its keys are called.
_OPAQUE = ("input", "args", "arguments", "tools", "schema", "metadata")


class Body:
    """A plain response, or a stream with one JSON value to a line."""

    def __init__(self, data: bytes, streamed: bool) -> None:
        """Raises ValueError if it is not made of JSON."""
        self._streamed = streamed
        #: The text before each value. A line with no value has None.
        self._lines: list[tuple[bytes, Any]] = []
        for line in data.split(b"\n") if streamed else [data]:
            before, brace, rest = line.partition(b"{") if streamed else (b"", line[:1], line[1:])
            has_value = brace and before.strip() in (b"", b"data:")
            self._lines.append(
                (before, msgspec.json.decode(brace + rest)) if has_value else (line, None)
            )

    @property
    def is_more_than_a_reply(self) -> bool:
        values = [value for _, value in self._lines if isinstance(value, dict)]
        parts = (part for value in values for part in _parts(value) if isinstance(part, dict))
        return any(part.get("type") not in _USUAL_PARTS for part in parts) or any(
            key in _EXTRAS and item for key, item in _fields(values, _OPAQUE)
        )

    def text(self, without_keys: Callable[[str], str]) -> str | None:
        """None if a key is spread over several events, where it cannot be taken out."""
        lines = [(before, _cleaned(value, without_keys)) for before, value in self._lines]
        joined: dict[str, list[str]] = defaultdict(list)
        for key, item in _fields([value for _, value in lines] * self._streamed, ()):
            joined[key] += [item] * isinstance(item, str)
        if any(without_keys(whole) != whole for whole in map("".join, joined.values())):
            return None
        return b"\n".join(
            before + (b"" if value is None else to_json(value)) for before, value in lines
        ).decode()


def _parts(event: dict[str, Any]) -> Iterator[Any]:
    """The items of a Responses reply, and the blocks of a Messages one."""
    for holder in (event, event.get("response")):
        for key in ("output", "content"):
            if isinstance(holder, dict) and isinstance(listed := holder.get(key), list):
                yield from listed
    yield event.get("content_block")


def _fields(value: Any, opaque: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, opaque)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key, item
            if key not in opaque:
                yield from _fields(item, opaque)


def _cleaned(value: Any, without_keys: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return without_keys(value)
    if isinstance(value, list):
        return [_cleaned(item, without_keys) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("object") == "response":
        value = value | {key: empty for key, empty in _ECHOED.items() if key in value}
    return {without_keys(key): _cleaned(item, without_keys) for key, item in value.items()}
