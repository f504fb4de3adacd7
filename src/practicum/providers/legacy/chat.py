"""Chat Completions as the replaced simulators spoke it, for version 1 scenarios."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest, Message
from practicum.chat.text import canonical_json
from practicum.providers.body import Body, invalid
from practicum.providers.openai.chat import DONE, Delta, OpenAIChat, call_object
from practicum.providers.openai.chat_loose import (
    LooseMessage,
    loose_messages,
    read_tools_and_format,
)
from practicum.providers.openai.chat_requests import Settings

MAX_MESSAGES = 512
_RETRYABLE = ("user_input_pending", "model_loading")
_CODES = (
    (re.compile(r"model"), "invalid_model"),
    (re.compile(r"stream"), "invalid_stream"),
    (re.compile(r"messages"), "invalid_messages"),
    (re.compile(r"messages\[\d+\]"), "invalid_message"),
    (re.compile(r"messages\[\d+\]\.role"), "invalid_role"),
    (re.compile(r"messages\[\d+\]\.content"), "invalid_content"),
)


class _Message(LooseMessage, gc=False):
    role: Literal["system", "developer", "user", "assistant", "tool"]


class _Conversation(Struct, gc=False):
    messages: Annotated[list[_Message], Meta(min_length=1, max_length=MAX_MESSAGES)]


class LegacyChat(OpenAIChat):
    id_header = b"x-correlation-id"
    stream_headers = (
        (b"content-type", b"text/event-stream; charset=utf-8"),
        (b"cache-control", b"no-cache, no-store"),
        (b"connection", b"close"),
    )
    chunked_streams = False
    stamp_extras = b""
    choice_extras: dict[str, Any] = {}  # noqa: RUF012

    def decode(self, body: Body) -> ChatRequest:
        try:
            request = body.read(Settings).request(body, _messages(body))
        except ApiError as refusal:
            raise _with_legacy_code(refusal) from None
        request.include_usage = False
        read_tools_and_format(request)
        return request

    def check_tool_rounds(self, request: ChatRequest) -> None:
        """Version 1 does not check tool-call ids."""

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        error = {
            "backend": "simulator",
            "code": refusal.code,
            "correlation_id": correlation_id,
            "message": refusal.message,
            "param": refusal.param,
            "retryable": refusal.code in _RETRYABLE,
            "type": "simulator_error",
        }
        details = {"details": refusal.details} if refusal.details else {}
        return refusal.status, canonical_json({"error": error | details})

    def message(self, reply: Reply) -> dict[str, Any]:
        return {"role": "assistant", "content": reply.text}

    def stamp(self, answer: Answer, note: bytes = b"") -> bytes:
        stamp = super().stamp(answer)
        return b'"cit_simulator":%b,%b' % (note, stamp) if note else stamp

    def totals(self, answer: Answer) -> bytes:
        written = answer.completion_tokens * answer.request.n
        return b',"usage":{"completion_tokens":%d,"prompt_tokens":%d,"total_tokens":%d}' % (
            written,
            answer.prompt_tokens,
            answer.prompt_tokens + written,
        )

    def opening(self, reply: Reply) -> dict[str, Any]:
        return {"role": "assistant"}

    def deltas(self, reply: Reply, chunk_words: int) -> Iterator[Delta]:
        if reply.calls:
            calls = enumerate(reply.calls)
            whole = [{"index": index, **call_object(call, call.arguments)} for index, call in calls]
            yield 0, {"tool_calls": whole}
        yield from super().deltas(Reply(reply.text), chunk_words)

    def closing(self, answer: Answer) -> list[bytes]:
        finish, last = answer.reply.finish, answer.request.n - 1
        frames = [self.chunk({}, index, finish) for index in range(last)]
        return [*frames, self.chunk({}, last, finish, self.totals(answer)), DONE]


def decode_for_counting(body: Body) -> ChatRequest:
    """Only `messages` is checked."""
    try:
        return Settings(model="").request(body, _messages(body))
    except ApiError as refusal:
        raise _with_legacy_code(refusal) from None


def _messages(body: Body) -> list[Message]:
    messages = body.read(_Conversation).messages
    for index, message in enumerate(messages):
        if message.content is None and message.role != "assistant":
            raise invalid(f"messages[{index}].content", "expected a string or a list of parts")
    return loose_messages(messages)


def _with_legacy_code(refusal: ApiError) -> ApiError:
    if (refusal.param, refusal.code) == ("messages", "array_above_max_length"):
        return ApiError(400, "too_many_messages", refusal.message, "messages")
    param = re.sub(r"(?<=\.content)\[.*", "", refusal.param or "")
    code = next((code for place, code in _CODES if place.fullmatch(param)), "invalid_parameter")
    return ApiError(400, code, refusal.message, param)
