"""Every tool call needs one result, straight after it, and every result needs its call."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from practicum.chat.request import Message


class Unpaired(NamedTuple):
    kind: Literal["call", "result"]
    call_id: str
    position: int


def find_unpaired(messages: Sequence[Message]) -> Iterator[Unpaired]:
    waiting: dict[str, int] = {}
    for position, message in enumerate(messages):
        if message.role == "tool":
            if waiting.pop(message.tool_call_id or "", None) is None:
                yield Unpaired("result", message.tool_call_id or "", position)
        elif waiting or message.tool_calls:
            yield from (Unpaired("call", call_id, at) for call_id, at in waiting.items())
            waiting = {call.id: position for call in message.tool_calls}
    yield from (Unpaired("call", call_id, at) for call_id, at in waiting.items())
