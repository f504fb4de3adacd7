"""Replies of Anthropic's Messages API."""

import base64
import hashlib

from msgspec.structs import replace

from practicum.chat.pairing import Unpaired
from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest
from practicum.chat.text import Part, parts_of
from practicum.providers.anthropic.reading import assemble_message, read_message
from practicum.providers.anthropic.requests import decode_messages
from practicum.providers.anthropic.threads import Threads
from practicum.providers.api import Api, Event, Json, named_event, to_json
from practicum.providers.body import Body, invalid, json_object

_STOP_REASONS = {
    "stop": None,
    "length": "max_tokens",
    "tool_calls": "tool_use",
    "content_filter": "refusal",
}
_USUAL_USAGE = {
    "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0},
    "service_tier": "standard",
}
_DELTAS = {
    "reasoning": ("thinking_delta", "thinking"),
    "call": ("input_json_delta", "partial_json"),
}
_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class Messages(Api):
    id_header = b"request-id"

    def __init__(self) -> None:
        self._threads = Threads()

    def decode(self, body: Body) -> ChatRequest:
        return decode_messages(body)

    def expand(self, request: ChatRequest) -> ChatRequest:
        if (previous := request.previous_response_id) is None:
            return request
        whole = decode_messages(Body(self._threads.whole(request.body, previous), request.digest))
        return replace(whole, body=request.body, previous_response_id=previous, store=True)

    def keep(self, answer: Answer) -> None:
        if (request := answer.request).store:
            self._threads.keep(request.body, request.previous_response_id, _whole(answer))

    def call_id(self, token: str) -> str:
        return f"toolu_{token[:24]}"

    def read(self, whole: Json) -> Reply:
        return read_message(whole)

    def assemble(self, events: list[Json]) -> Json | None:
        return assemble_message(events)

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        status, message = 400 if refusal.status == 415 else refusal.status, refusal.message
        if refusal.code == "context_length_exceeded" and (sizes := refusal.details):
            used, room = sizes["input_tokens"], sizes["input_budget"]
            message = f"prompt is too long: {used} tokens > {room} maximum"
        usual = "api_error" if status >= 500 else "invalid_request_error"
        error: Json = {"type": _ERROR_TYPES.get(status, usual), "message": message}
        if refusal.code == "thread_not_found":  # the SDK then sends the whole conversation
            error["details"] = {"error_code": refusal.code}
        return status, to_json(
            {"type": "error", "error": error, "request_id": correlation_id or None}
        )

    def error_event(self, refusal: ApiError, events_sent: int) -> bytes:
        return b"event: error\n" + super().error_event(refusal, events_sent)

    def check_tool_rounds(self, request: ChatRequest) -> None:
        # With the wait tool, a call can stay open and get several results over later turns.
        tools = self._threads.whole(request.body, request.previous_response_id).get("tools") or ()
        if not any((tool.get("type") or "").startswith("wait_") for tool in tools):
            super().check_tool_rounds(request)
        ids = [call.id for message in request.messages for call in message.tool_calls]
        if len(set(ids)) < len(ids):
            raise invalid("messages", "`tool_use` ids must be unique")

    def unpaired(self, fault: Unpaired) -> ApiError | None:
        if fault.kind == "call":
            reason = "`tool_use` ids were found without `tool_result` blocks immediately after"
        else:
            reason = "unexpected `tool_use_id` found in `tool_result` blocks"
        return ApiError(400, None, f"messages: {reason}: {fault.call_id}.", "messages")

    def plain(self, answer: Answer, note: bytes) -> bytes:
        return to_json(_whole(answer))

    def events(self, answer: Answer) -> list[Event]:
        events = [named_event(0, {"type": "message_start", "message": _message(answer, 1)})]
        for index, part in enumerate(_parts(answer)):
            events += _block_events(answer, part, index)
        events.insert(min(2, len(events)), named_event(0, {"type": "ping"}))
        usage = _usage(answer, answer.completion_tokens)
        last = events[-1].tokens
        return [
            *events,
            named_event(last, {"type": "message_delta", "delta": _ending(answer), "usage": usage}),
            named_event(last, {"type": "message_stop"}),
        ]


def _parts(answer: Answer) -> list[Part]:
    return [
        part
        for part in parts_of(answer.reply, answer.timing.chunk_words)
        if part.kind == "call"
        or (part.text and (part.kind != "reasoning" or answer.request.reasoning))
    ]


def _whole(answer: Answer) -> Json:
    content = [_block(answer, part, done=True) for part in _parts(answer)]
    return _message(answer, answer.completion_tokens) | _ending(answer) | {"content": content}


def _usage(answer: Answer, output_tokens: int) -> Json:
    return {
        "input_tokens": answer.prompt_tokens,
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": 0,
        "output_tokens": output_tokens,
    }


def _message(answer: Answer, output_tokens: int) -> Json:
    return {
        "id": f"msg_{answer.token}",
        "type": "message",
        "role": "assistant",
        "model": answer.request.model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": _usage(answer, output_tokens) | _USUAL_USAGE,
    }


def _ending(answer: Answer) -> Json:
    reply = answer.reply
    usual = "refusal" if reply.refusal else "stop_sequence" if reply.stop_sequence else "end_turn"
    return {
        "stop_reason": _STOP_REASONS.get(reply.finish, reply.finish) or usual,
        "stop_sequence": reply.stop_sequence,
    }


def _signature(thinking: str) -> str:
    return base64.b64encode(hashlib.sha512(thinking.encode()).digest()).decode()


def _block(answer: Answer, part: Part, *, done: bool) -> Json:
    text = part.text if done else ""
    if part.kind == "reasoning":
        return {"type": "thinking", "thinking": text, "signature": text and _signature(text)}
    if part.kind == "call":
        call = answer.reply.calls[part.call]
        return {"type": "tool_use", "id": call.id, "name": call.name, "input": json_object(text)}
    return {"type": "text", "text": text}


def _block_events(answer: Answer, part: Part, index: int) -> list[Event]:
    kind, key = _DELTAS.get(part.kind, ("text_delta", "text"))
    deltas = [(piece.tokens, {"type": kind, key: piece.text}) for piece in part.pieces]
    if part.kind == "reasoning":
        deltas.append((part.ends, {"type": "signature_delta", "signature": _signature(part.text)}))
    opened = _block(answer, part, done=False)
    return [
        named_event(
            part.starts, {"type": "content_block_start", "index": index, "content_block": opened}
        ),
        *(
            named_event(tokens, {"type": "content_block_delta", "index": index, "delta": delta})
            for tokens, delta in deltas
        ),
        named_event(part.ends, {"type": "content_block_stop", "index": index}),
    ]
