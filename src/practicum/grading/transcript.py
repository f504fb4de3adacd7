"""A step's conversation for people to read: shortened, and without secrets."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from practicum.chat.request import ChatRequest, Message
from practicum.grading.results import SeenCall, SeenExchange, SeenMessage, StepResult, Totals
from practicum.grading.trace import StepTrace
from practicum.scenario.graph import MAIN
from practicum.simulator.choice import SIDE_CALL
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.support.redaction import redact

T = TypeVar("T")

#: Of a step's requests, and of its other calls.
_MAX_KEPT = 24
#: How far back the request that another goes on from is looked for.
LOOK_BACK = 64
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


def transcribe(part: StepTrace, result: StepResult) -> None:
    """Adds what happened in the step to its result."""
    exchanges, whole = part.exchanges, part.whole.exchanges
    firsts = [item.received for item in exchanges[:1]] + [call.received for call in part.calls[:1]]
    start = min(firsts, default=0.0)
    offset = whole.index(exchanges[0]) if exchanges else 0
    for index, exchange in _ends(exchanges):
        earlier = [*whole[max(0, offset - LOOK_BACK) : offset], *exchanges[:index]][-LOOK_BACK:]
        result.conversation.append(seen_exchange(exchange, index + 1, earlier, start))
    result.calls = [seen_call(call, start) for _, call in _ends(part.calls)]
    sent, written = zip((0, 0), *map(_tokens, exchanges), strict=True)
    result.totals = Totals(len(exchanges), len(part.calls), (sum(sent), sum(written)))
    result.printed = clip(part.whole.printed.get("", "") * (part.index == 0) + part.printed)


def _ends(items: list[T]) -> Iterator[tuple[int, T]]:
    half = _MAX_KEPT // 2
    return (pair for pair in enumerate(items) if not half <= pair[0] < len(items) - half)


def seen_exchange(
    exchange: Exchange, number: int, earlier: Sequence[Exchange], start: float = 0.0
) -> SeenExchange:
    before = _gone_on_from(exchange, earlier)
    if exchange.request is None:
        body = exchange.unread_body
        seen = SeenExchange("not a valid request", [SeenMessage("body", clip(body))] * bool(body))
    else:
        seen = _seen_request(exchange.request, before.request if before else None)
    seen.number, seen.tokens = number, _tokens(exchange)
    seen.at = round(exchange.received - start, 4)
    seen.until = round(exchange.answered - start, 4)
    if before and before.step == exchange.step and (before.lost_to or before.rejection):
        seen.waited = round(max(0.0, exchange.received - before.answered), 2)
    if exchange.rejection:
        seen.problem = clip(f"Refused ({exchange.rejection.status}): {exchange.rejection.message}")
    elif fault := exchange.lost_to:
        kind = fault.status if fault.kind == "status" else fault.kind.replace("_", " ")
        wait = f", Retry-After {fault.retry_after:g} s" if fault.retry_after else ""
        seen.problem = f"Scripted fault: {kind}{wait}"
    elif exchange.answer:
        seen.reply = _message(exchange.answer.reply.as_message())
    if exchange.thread != MAIN:
        is_aside = exchange.caller or exchange.reply_id == SIDE_CALL
        seen.thread = exchange.thread or ("side call" if is_aside else "")
    return seen


def seen_call(call: ServiceCall, start: float = 0.0) -> SeenCall:
    if call.service == "tool":
        arguments = json.dumps(clip(call.arguments, 400), ensure_ascii=False)
        asked = f"{call.name}({arguments})" + " over MCP" * (call.via == "mcp")
    else:
        more = [f"and {len(call.texts) - 3} more"] * (len(call.texts) > 3)
        asked = "\n".join([*clip(call.texts[:3], 300), *more]) or call.name
    texts = clip([asked, call.result], 1500)
    return SeenCall(call.service, texts[0], texts[1], call.failed, round(call.received - start, 4))


def _gone_on_from(exchange: Exchange, earlier: Sequence[Exchange]) -> Exchange | None:
    """The request whose conversation it carries on, or else the last one of its thread."""
    own = [item for item in earlier if item.request and item.thread == exchange.thread]
    if own and own[-1].rejection and own[-1].follows == exchange.follows:
        return own[-1]
    return next((item for item in own if item.number == exchange.follows), own[-1] if own else None)


def _seen_request(request: ChatRequest, before: ChatRequest | None) -> SeenExchange:
    messages, old = request.messages, before.messages if before else []
    omitted = max(0, len(messages) - _MAX_MESSAGES)
    places = [*range(len(messages))[:1], *range(1 + omitted, len(messages))]
    if messages[: len(old)] == old:
        repeated, dropped = [place < len(old) for place in places], 0
    else:
        known, kept = set(old), set(messages)
        repeated, dropped = [messages[place] in known for place in places], len(known - kept)
    shown = [_message(messages[at], again) for at, again in zip(places, repeated, strict=True)]
    return SeenExchange(clip(_settings(request), 400), shown, omitted, dropped=dropped)


def _tokens(exchange: Exchange) -> tuple[int, int]:
    if (answer := exchange.answer) is None or exchange.lost_to:
        return 0, 0
    return answer.prompt_tokens, answer.completion_tokens


def _settings(request: ChatRequest) -> str:
    parts = [request.api, f"model {request.model}"]
    parts += ["streamed"] if request.stream else []
    parts += [f"tools: {', '.join(tool.name for tool in request.tools)}"] if request.tools else []
    parts += [f"format {request.response_format.type}"] if request.response_format else []
    return "; ".join(parts)


def _message(message: Message, repeated: bool = False) -> SeenMessage:
    notes = [f"calls {call.name}({call.arguments}) as {call.id}" for call in message.tool_calls]
    notes += [f"answers {message.tool_call_id}"] if message.tool_call_id else []
    role, content, note = clip([message.role, message.content, "; ".join(notes)], 1500)
    return SeenMessage(role, content, note, repeated)
