"""A step's conversation for people to read: shortened, and without secrets."""

import math
from itertools import islice
from typing import Any

from msgspec.structs import replace

from practicum.chat.request import ChatRequest, Message
from practicum.grading.results import SeenExchange, SeenMessage
from practicum.grading.trace import StepTrace
from practicum.scenario.graph import MAIN
from practicum.simulator.exchange import Exchange
from practicum.support.redaction import redact

_MAX_EXCHANGES = 12
_MAX_MESSAGES = 14
_MAX_ITEMS = 200
_MAX_DEPTH = 8


def clip(value: Any, characters: int = 4000) -> Any:
    """A student's data, made small, valid as UTF-8 and JSON, and redacted."""
    return redact(_clipped(value, characters, _MAX_DEPTH))


def _clipped(value: Any, characters: int, depth: int) -> Any:
    if isinstance(value, str):
        if len(value) > characters:
            value = f"{value[:characters]} [... {len(value) - characters:,} more characters]"
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict | list | tuple) and not depth:
        return "[...]"
    if isinstance(value, dict):
        pairs = islice(value.items(), _MAX_ITEMS)
        return {_clipped(key, 200, 0): _clipped(item, characters, depth - 1) for key, item in pairs}
    if isinstance(value, list | tuple):
        return [_clipped(item, characters, depth - 1) for item in value[-_MAX_ITEMS:]]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def transcript(part: StepTrace) -> list[SeenExchange]:
    exchanges, half = part.exchanges, _MAX_EXCHANGES // 2
    return [
        replace(_seen(exchange), number=number)
        for number, exchange in enumerate(exchanges, 1)
        if not half < number <= len(exchanges) - half
    ]


def _seen(exchange: Exchange) -> SeenExchange:
    request = exchange.request
    if request is None:
        body = exchange.unread_body
        shown = [SeenMessage("body", clip(body))] if body else []
        seen = SeenExchange("not a valid request", shown)
    else:
        omitted = max(0, len(request.messages) - _MAX_MESSAGES)
        messages = request.messages[:1] + request.messages[1 + omitted :]
        seen = SeenExchange(clip(_settings(request), 400), [*map(_message, messages)], omitted)
    if exchange.rejection:
        seen.problem = clip(f"Refused ({exchange.rejection.status}): {exchange.rejection.message}")
    elif fault := exchange.lost_to:
        kind = fault.status if fault.kind == "status" else fault.kind.replace("_", " ")
        wait = f", Retry-After {fault.retry_after:g} s" if fault.retry_after else ""
        seen.problem = f"Scripted fault: {kind}{wait}"
    elif exchange.answer:
        seen.reply = _message(exchange.answer.reply.as_message())
    if exchange.caller and exchange.thread != MAIN:
        seen.thread = exchange.thread or "side call"
    return seen


def _settings(request: ChatRequest) -> str:
    parts = [request.api, f"model {request.model}"]
    parts += ["streamed"] if request.stream else []
    parts += [f"tools: {', '.join(tool.name for tool in request.tools)}"] if request.tools else []
    parts += [f"format {request.response_format.type}"] if request.response_format else []
    return "; ".join(parts)


def _message(message: Message) -> SeenMessage:
    notes = [f"calls {call.name}({call.arguments}) as {call.id}" for call in message.tool_calls]
    notes += [f"answers {message.tool_call_id}"] if message.tool_call_id else []
    return SeenMessage(*clip([message.role, message.content, "; ".join(notes)], 1500))
