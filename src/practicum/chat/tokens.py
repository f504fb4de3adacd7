"""Simulated token counts, and what happens to a request that does not fit."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct

from practicum.chat.reply import ApiError, Reply
from practicum.chat.request import ChatRequest, Message
from practicum.chat.text import canonical_json, count_tokens

FORMULA = (
    "2 + for each message (4 + T(role) + T(content)) + T(tools) + T(response_format), "
    "where T = ceil(UTF-8 bytes / 4). Simulated: no real tokenizer is used."
)
_REQUEST_OVERHEAD = 2
_MESSAGE_OVERHEAD = 4


class Context(Struct, frozen=True):
    limit: int
    reserved: int = 0
    policy: Literal["reject", "shift"] = "reject"
    #: Whether the tool calls of past messages take up room.
    counts_calls: bool = True


def message_tokens(messages: list[Message], counts_calls: bool) -> list[int]:
    counts = []
    for message in messages:
        text = message.content
        # `count_tokens`, without a call for each message of a long history.
        size = len(text) if text.isascii() else len(text.encode())
        tokens = _MESSAGE_OVERHEAD + (len(message.role) + 3) // 4 + (size + 3) // 4
        if message.tool_calls and counts_calls:
            tokens += sum(count_tokens(call.name + call.arguments) for call in message.tool_calls)
        counts.append(tokens)
    return counts


def prompt_tokens(request: ChatRequest, counts_calls: bool) -> int:
    total = _REQUEST_OVERHEAD + sum(message_tokens(request.messages, counts_calls))
    for _, tokens in request.field_tokens:
        total += tokens
    return total


@lru_cache(maxsize=256)
def completion_tokens(reply: Reply) -> int:
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments},
        }
        for call in reply.calls
    ]
    visible = (reply.text + reply.refusal).encode() + (canonical_json(calls) if calls else b"")
    return count_tokens(reply.reasoning) + count_tokens(visible)


def fit(request: ChatRequest, context: Context) -> tuple[int, int]:
    """The prompt's tokens and the number of old messages dropped to make it fit."""
    tokens = prompt_tokens(request, context.counts_calls)
    budget = context.limit - context.reserved
    if tokens <= budget:
        return tokens, 0
    if context.policy == "shift":
        counts = message_tokens(request.messages, context.counts_calls)
        if shifted := _shift(request.messages, counts, tokens, budget):
            return shifted
    message = f"The request has {tokens} tokens, and the context has room for {budget}."
    details = {
        "input_tokens": tokens,
        "input_budget": budget,
        "context_limit": context.limit,
        "reserved_completion_tokens": context.reserved,
        "accounting_mode": "approximate",
    }
    raise ApiError(400, "context_length_exceeded", message, "messages", details)


def _shift(
    messages: list[Message], counts: list[int], tokens: int, budget: int
) -> tuple[int, int] | None:
    """Drops whole turns, oldest first. System messages and the latest turn always stay."""
    dropped = 0
    for message, count in zip(messages, counts, strict=True):
        if message.role == "user" and tokens <= budget:
            return tokens, dropped
        if message.role != "system":
            tokens, dropped = tokens - count, dropped + 1
    return None
