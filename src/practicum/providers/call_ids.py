"""Ids for tool calls and results, in the formats whose clients may send none.

Ollama's SDK drops ids, and Gemini's results often have only a name. The simulator and the checks
pair by id, so each call gets back the id that it was sent with, and each result that of its call.
"""

import json
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from practicum.chat.reply import Reply
from practicum.chat.request import ChatRequest, Message, ToolCall
from practicum.providers.body import json_object
from practicum.support.recent import Recent

MAX_REMEMBERED = 50_000
_CALLS = attrgetter("tool_calls")


class Pairing:
    """Gives the calls and results of one request ids, in the order in which they are read."""

    def __init__(self) -> None:
        self._count = 0
        self._open: list[ToolCall] = []
        self._has_ids = False

    def call(self, sent_id: str | None, name: str, arguments: dict[str, Any]) -> ToolCall:
        self._count += 1
        self._has_ids |= bool(sent_id)
        text = json.dumps(arguments, ensure_ascii=False)
        self._open.append(call := ToolCall(sent_id or f"unnamed_{self._count}", name, text))
        return call

    def result(self, sent_id: str | None, name: str | None) -> str:
        """By its id if calls have them, or else the first open call of that name."""
        by_id = sent_id and self._has_ids
        for call in self._open:
            if call.id == sent_id if by_id else name in (call.name, None, ""):
                self._open.remove(call)
                return call.id
        return sent_id or name or ""

    def end_round(self) -> None:
        """A call that had no result by now gets none."""
        self._open, self._has_ids = [], False


class IssuedCalls:
    """Remembers the calls that were sent, by what they say and by where they were made."""

    def __init__(self) -> None:
        self._ids: Recent[int, str] = Recent(MAX_REMEMBERED)

    def note(self, request: ChatRequest, reply: Reply) -> None:
        place = _Place(request)
        for message in request.messages:
            place.go_past(message)
        for call, keys in place.keys(reply.calls):
            for key in (*keys, hash(call.id)):
                self._ids.put(key, call.id)

    def restore(self, request: ChatRequest) -> None:
        if not any(map(_CALLS, request.messages)):
            return
        place, renamed = _Place(request), {}
        for index, message in enumerate(request.messages):
            if message.tool_calls:
                found = [
                    (call, self._find(call, keys)) for call, keys in place.keys(message.tool_calls)
                ]
                renamed = {call.id: issued for call, issued in found}
                calls = tuple(replace(call, id=issued) for call, issued in found)
                message = replace(message, tool_calls=calls)
            elif message.tool_call_id in renamed:
                message = replace(message, tool_call_id=renamed[message.tool_call_id or ""])
            request.messages[index] = message
            place.go_past(message)

    def _find(self, call: ToolCall, keys: tuple[int, ...]) -> str:
        found = next(filter(None, map(self._ids.get, (hash(call.id), *keys))), None)
        if found:
            # Having been found loosely once, it keeps that id when the same call is made again.
            self._ids.put(keys[0], found)
            self._ids.put(keys[1], found)
        return found or call.id


class _Place:
    def __init__(self, request: ChatRequest) -> None:
        self._system = request.system
        self._prompt = self._last_call = ""

    def go_past(self, message: Message) -> None:
        if message.role == "user":
            self._prompt = message.content
        elif message.tool_calls:
            self._last_call = message.tool_calls[0].id

    def keys(self, calls: tuple[ToolCall, ...]) -> Iterator[tuple[ToolCall, tuple[int, ...]]]:
        """From the most exact to the loosest, since a program may shorten or edit its history."""
        seen: dict[str, int] = {}
        for call in calls:
            said = call.name + json.dumps(_plain(json_object(call.arguments)), sort_keys=True)
            seen[said] = seen.get(said, 0) + 1
            parts = (self._system, self._last_call, self._prompt, said, seen[said])
            yield call, tuple(hash(parts[start:]) for start in range(4))


def _plain(value: Any) -> Any:
    """Some clients send 2 back as 2.0, and leave out nulls."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
