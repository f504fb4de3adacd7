"""The llama.cpp server's dialect of Chat Completions."""

import base64
import hashlib
from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest
from practicum.chat.text import parts_of
from practicum.providers.api import Json, to_json
from practicum.providers.body import Body, invalid, missing, read_as
from practicum.providers.openai.chat import DONE, Delta, OpenAIChat, call_object
from practicum.providers.openai.chat_loose import (
    LooseMessage,
    loose_messages,
    read_tools_and_format,
)

BUILD = "b0-simulated"
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    501: "not_supported_error",
    503: "unavailable_error",
}


def _letters(token: str) -> str:
    """32 letters and digits, as in llama.cpp's ids."""
    return base64.b64encode(hashlib.sha256(token.encode()).digest(), b"xY").decode()[:32]


def _given(body: Body, name: str, kind: type) -> Any:
    """llama.cpp passes over a setting of the wrong type."""
    value = body.fields.get(name)
    return value if type(value) is kind else None


class _Function(msgspec.Struct):
    name: str


class _Tool(msgspec.Struct):
    type: Literal["function"]
    function: _Function


class _Format(msgspec.Struct):
    type: Literal["", "text", "json_object", "json_schema"] = ""


class _Checked(msgspec.Struct):
    tools: list[_Tool] | None = None
    response_format: _Format | None = None


def _check_shapes(body: Body) -> None:
    """The few things that llama.cpp does refuse."""
    body.read(_Checked)
    for index, message in enumerate(body.fields["messages"]):
        calls = message["role"] == "assistant" and "tool_calls" in message
        if "content" not in message and not calls:
            raise missing(f"messages[{index}].content")
        parts = message["content"] if isinstance(message.get("content"), list) else ()
        if any(part["type"] == "file" for part in parts):
            raise invalid(f"messages[{index}].content", "a part of type 'file' is not supported")
    if [message["role"] for message in body.fields["messages"][-2:]] == ["assistant"] * 2:
        raise invalid("messages", "there cannot be two assistant messages at the end of the list")
    _check_combinations(body.fields)


def _check_combinations(fields: Json) -> None:
    uses_tools = fields.get("tools") and fields.get("tool_choice") != "none"
    if fields.get("grammar") and (uses_tools or fields.get("json_schema") is not None):
        raise invalid("grammar", "it cannot be used with 'tools' or 'json_schema'")
    if fields.get("logprobs") is True:
        if fields.get("tools") and fields.get("stream") is True:
            raise invalid("logprobs", "it is not supported with tools in a stream")
    elif fields.get("top_logprobs") is not None:
        raise invalid("top_logprobs", "it requires 'logprobs' to be true")


class LlamaChat(OpenAIChat):
    stream_headers = (
        (b"content-type", b"text/event-stream"),
        (b"keep-alive", b"timeout=5, max=100"),
    )
    choice_extras: dict[str, Any] = {}  # noqa: RUF012
    null_usage = False

    def __init__(self, alias: str) -> None:
        self.alias = alias

    def decode(self, body: Body) -> ChatRequest:
        sent = read_as(body.fields.get("messages"), list[LooseMessage], "messages")
        _check_shapes(body)
        stop = body.fields.get("stop")
        stops = stop if isinstance(stop, list) else [stop]
        limits = (
            _given(body, name, int) for name in ("n_predict", "max_completion_tokens", "max_tokens")
        )
        request = ChatRequest(
            "chat",
            self.alias,
            loose_messages(sent),
            bool(_given(body, "stream", bool)),
            parallel_tool_calls=_given(body, "parallel_tool_calls", bool) is not False,
            max_tokens=next((limit for limit in limits if limit and limit > 0), None),
            stop=tuple(text for text in stops if isinstance(text, str)),
            n=min(128, max(1, _given(body, "n", int) or 1)),
            include_usage=(_given(body, "stream_options", dict) or {}).get("include_usage") is True,
            field_tokens=body.tokens_in("tools", "response_format"),
            digest=body.digest,
            body=body.fields,
        )
        choice = _given(body, "tool_choice", str) or "auto"
        if choice not in ("auto", "none", "required"):
            raise invalid("tool_choice", f"{choice[:80]!r} is not auto, none or required")
        request.tool_choice = choice  # type: ignore[assignment]
        read_tools_and_format(request)
        return request

    def check_tool_rounds(self, request: ChatRequest) -> None:
        """Ids go unchecked, but the chat template parses the arguments of past calls."""
        for call in (call for message in request.messages for call in message.tool_calls):
            try:
                msgspec.json.decode(call.arguments)
            except msgspec.DecodeError as error:
                message = f"Failed to parse tool call arguments as JSON: {error}"
                raise ApiError(400, "invalid_json", message) from None

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        status, message = refusal.status, refusal.message
        if refusal.code == "invalid_json":
            status = 500
        elif refusal.code in ("unsupported_endpoint", "unsupported_method"):
            status, message = 404, "File Not Found"
        elif refusal.code == "model_loading":
            message = "Loading model"
        error = {
            "code": status,
            "message": message,
            "type": _ERROR_TYPES.get(status, "server_error"),
        }
        if refusal.code == "context_length_exceeded" and (sizes := refusal.details):
            used, room = sizes["input_tokens"], sizes["input_budget"]
            error |= {
                "message": f"request ({used} tokens) exceeds the available context size "
                f"({room} tokens), try increasing it",
                "type": "exceed_context_size_error",
                "n_prompt_tokens": used,
                "n_ctx": room,
            }
        return status, to_json({"error": error})

    def call_id(self, token: str) -> str:
        return _letters(token)

    def message(self, reply: Reply) -> dict[str, Any]:
        return {"role": "assistant", "content": reply.text or reply.refusal}

    def stamp(self, answer: Answer, note: bytes = b"") -> bytes:
        fields = {
            "created": answer.created,
            "id": f"chatcmpl-{_letters(answer.token)}",
            "model": self.alias,
            "system_fingerprint": BUILD,
        }
        return to_json(fields)[1:-1]

    def totals(self, answer: Answer) -> bytes:
        usage = {
            "completion_tokens": answer.completion_tokens,
            "prompt_tokens": answer.prompt_tokens,
            "total_tokens": answer.prompt_tokens + answer.completion_tokens,
            "prompt_tokens_details": {"cached_tokens": 0},
        }
        return b',"usage":%b%b' % (to_json(usage), _timings(answer))

    def opening(self, reply: Reply) -> dict[str, Any]:
        return {"role": "assistant", "content": None}

    def deltas(self, reply: Reply, chunk_words: int) -> Iterator[Delta]:
        spoken = Reply(reply.text or reply.refusal, reasoning=reply.reasoning)
        yield from super().deltas(spoken, chunk_words)
        for part in parts_of(reply, chunk_words):
            if part.kind != "call":
                continue
            # The call's header comes with its first fragment.
            first, rest = "".join(piece.text for piece in part.pieces[:1]), part.pieces[1:]
            header = {"index": part.call, **call_object(reply.calls[part.call], first)}
            yield part.starts, {"tool_calls": [header]}
            for piece in rest:
                fragment = {"index": part.call, "function": {"arguments": piece.text}}
                yield piece.tokens, {"tool_calls": [fragment]}

    def closing(self, answer: Answer) -> list[bytes]:
        if answer.request.include_usage:
            return super().closing(answer)
        finish, timings = answer.reply.finish, _timings(answer)
        return [*(self.chunk({}, i, finish, timings) for i in range(answer.request.n)), DONE]


def _timings(answer: Answer) -> bytes:
    timing = answer.timing
    phases = {
        "prompt": (answer.prompt_tokens, float(timing.ttft_ms)),
        "predicted": (
            answer.completion_tokens,
            1000 * answer.completion_tokens / timing.tokens_per_second,
        ),
    }
    timings: dict[str, float] = {"cache_n": 0}
    for name, (count, ms) in phases.items():
        timings |= {
            f"{name}_n": count,
            f"{name}_ms": ms,
            f"{name}_per_token_ms": ms / count if count else 0.0,
            f"{name}_per_second": 1000 * count / ms if ms else 0.0,
        }
    return b',"timings":%b' % to_json(timings)
