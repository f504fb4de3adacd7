"""Every tool call needs one result, straight after it, and every result needs its call."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from practicum.chat.request import Message


class Unpaired(NamedTuple):
    kind: Literal["call", "result"]
    call_id: str
    position: int


def find_unpaired(messages: Sequence[Message], *, adjacent: bool = True) -> list[Unpaired]:
    """Unless results must be `adjacent`, other messages may come between them and their calls."""
    faults = []
    waiting: dict[str, Unpaired] = {}
    for position, message in enumerate(messages):
        if message.role == "tool":
            if waiting.pop(message.tool_call_id or "", None) is None:
                faults.append(Unpaired("result", message.tool_call_id or "", position))
        elif waiting or message.tool_calls:
            if adjacent:
                faults += waiting.values()
                waiting.clear()
            for call in message.tool_calls:
                waiting[call.id] = Unpaired("call", call.id, position)
    return [*faults, *waiting.values()]


def append_merging_turns(messages: list[Message], message: Message) -> None:
    """The pieces of one model turn, its text and each call, make one assistant message."""
    last = messages[-1] if messages and message.role == "assistant" else None
    if last and last.role == "assistant" and (calls := last.tool_calls + message.tool_calls):
        messages[-1] = Message("assistant", last.content + message.content, calls)
    else:
        messages.append(message)
