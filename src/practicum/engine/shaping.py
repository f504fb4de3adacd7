"""How a request's own settings change the scripted reply."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from practicum.chat.reply import ApiError, Reply
from practicum.chat.request import ChatRequest, ToolCall
from practicum.chat.schema_sample import UnusableSchema, sample
from practicum.chat.text import count_tokens, first_tokens

_WITHOUT_TOOLS = "I cannot use a tool for this, so this is as far as I can go."


def fill_schema(reply: Reply, request: ChatRequest, seed: str) -> Reply:
    wanted = request.response_format
    if wanted is None or wanted.type == "text":
        return reply
    return replace(reply, text=_sample_text(wanted.schema, seed, "response_format"))


def obey_tool_choice(reply: Reply, request: ChatRequest, seed: str) -> tuple[Reply, bool]:
    """The reply, and whether a forced call has put off the text that was scripted."""
    calls, put_off = reply.calls, False
    if request.tool_choice == "none" and calls:
        return replace(reply, text=reply.text or _WITHOUT_TOOLS, calls=(), finish="stop"), False
    if request.tool_choice == "required" and request.tools and not reply.refusal:
        calls = tuple(call for call in calls if request.forced_tool in (None, call.name))
        if not calls:
            tools = request.tools
            tool = next((tool for tool in tools if tool.name == request.forced_tool), tools[0])
            # Frameworks get structured output by forcing a call: scripted JSON is its arguments.
            put_off = not _is_json_object(reply.text)
            schema = tool.parameters or {"type": "object"}
            arguments = _sample_text(schema, seed, "tools") if put_off else reply.text
            calls = (ToolCall("", tool.name, arguments),)
            reply = replace(reply, text="", finish="tool_calls")
    return replace(reply, calls=calls if request.parallel_tool_calls else calls[:1]), put_off


def name_calls(reply: Reply, seed: str, make_id: Callable[[str], str]) -> Reply:
    def named(position: int, call: ToolCall) -> ToolCall:
        token = hashlib.sha256(f"{seed}|{position}".encode()).hexdigest()
        return call if call.id else replace(call, id=make_id(token))

    return replace(reply, calls=tuple(named(*pair) for pair in enumerate(reply.calls)))


def break_arguments(reply: Reply) -> Reply:
    calls = tuple(
        replace(call, arguments=call.arguments[: max(1, len(call.arguments) * 2 // 3)])
        for call in reply.calls
    )
    return replace(reply, calls=calls)


def cut_at_stop(reply: Reply, stops: tuple[str, ...]) -> Reply:
    hits = [(reply.text.index(stop), stop) for stop in stops if stop and stop in reply.text]
    if not hits:
        return reply
    # Generation halts at the sequence that is completed first.
    position, stop = min(hits, key=lambda hit: (hit[0] + len(hit[1]), hit[0]))
    return replace(reply, text=reply.text[:position], calls=(), finish="stop", stop_sequence=stop)


def cut_to_length(reply: Reply, limit: int) -> Reply:
    """Spends the tokens in the order of generation: reasoning, text, refusal, then calls."""
    left = limit

    def take(text: str) -> str:
        nonlocal left
        kept = first_tokens(text, left)
        left -= count_tokens(text)
        return kept

    reasoning, text, refusal = take(reply.reasoning), take(reply.text), take(reply.refusal)
    calls = tuple(replace(call, arguments=take(call.arguments)) for call in reply.calls if left > 0)
    return Reply(text, calls, "length", reasoning, refusal)


def _is_json_object(text: str) -> bool:
    try:
        return text.lstrip().startswith("{") and isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _sample_text(schema: Any, seed: str, param: str) -> str:
    try:
        return json.dumps(sample(schema, seed), ensure_ascii=False)
    except UnusableSchema as error:
        raise ApiError(
            400, "invalid_value", f"Invalid schema in '{param}': {error}.", param
        ) from None
