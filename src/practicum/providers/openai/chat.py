"""OpenAI Chat Completions. The other chat dialects override only what they do differently."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from practicum.chat.pairing import Unpaired
from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest, ToolCall
from practicum.chat.text import canonical_json, count_tokens, parts_of
from practicum.providers.api import Api, Event, Json, to_json
from practicum.providers.body import Body
from practicum.providers.openai.chat_requests import decode_strict
from practicum.providers.openai.common import CustomCall, openai_error, with_custom_calls
from practicum.providers.openai.reading import assemble_chat, read_chat

Delta = tuple[int, dict[str, Any]]

DONE = b"data: [DONE]\n\n"
# Stands for the fields that differ between two sendings of one reply. JSON never holds a raw NUL.
_STAMP = b"\0"
_NULL_USAGE = b',"usage":null'
_DELTA_KEYS = {"reasoning": "reasoning_content", "text": "content", "refusal": "refusal"}


def call_object(call: ToolCall, arguments: str) -> dict[str, Any]:
    if isinstance(call, CustomCall):
        return {"id": call.id, "type": "custom", "custom": {"name": call.name, "input": arguments}}
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }


class OpenAIChat(Api):
    #: Keys that every choice carries besides its content, index and finish reason.
    choice_extras: dict[str, Any] = {"logprobs": None}  # noqa: RUF012  (never changed)
    #: With usage asked for, every chunk before the one that has it says `usage: null`.
    null_usage = True
    #: Members of a reply and of each of its chunks, each with its leading comma.
    stamp_extras = b',"service_tier":"default","system_fingerprint":"fp_simulated"'

    def decode(self, body: Body) -> ChatRequest:
        return decode_strict(body)

    def read(self, whole: Json) -> Reply:
        return read_chat(whole)

    def assemble(self, events: list[Json]) -> Json | None:
        return assemble_chat(events)

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        return openai_error(refusal)

    def unpaired(self, fault: Unpaired) -> ApiError | None:
        if fault.kind == "call":
            message = (
                "An assistant message with 'tool_calls' must be followed by tool messages "
                f"responding to each 'tool_call_id'. This one has no response: {fault.call_id}"
            )
        else:
            message = (
                "A message with role 'tool' must be a response to a preceding message with "
                f"'tool_calls'. No open call has the 'tool_call_id' {fault.call_id!r}."
            )
        return ApiError(400, None, message, f"messages.[{fault.position}].role")

    def plain(self, answer: Answer, note: bytes) -> bytes:
        choices, n = _choice(self, with_custom_calls(answer)), answer.request.n
        if n > 1:
            choices = b",".join(
                choices.replace(b'"index":0', b'"index":%d' % i, 1) for i in range(n)
            )
        return b'{"choices":[%b],%b,"object":"chat.completion"%b}' % (
            choices,
            self.stamp(answer, note),
            self.totals(answer),
        )

    def events(self, answer: Answer) -> list[Event]:
        stamp, n = self._chunk_stamp(answer), answer.request.n
        # Many choices of a long reply are too large to keep.
        content = _content if n == 1 else _content.__wrapped__
        body = content(self, with_custom_calls(answer), answer.timing.chunk_words, n)
        events = [Event(event.tokens, event.data.replace(_STAMP, stamp)) for event in body]
        return events + [Event(body[-1].tokens, data) for data in self._ending(answer, stamp)]

    def whole_stream(self, answer: Answer) -> bytes:
        if answer.request.n > 1:
            return super().whole_stream(answer)
        stamp = self._chunk_stamp(answer)
        *pieces, rest = _between_stamps(self, with_custom_calls(answer), answer.timing.chunk_words)
        return stamp.join([*pieces, b"".join([rest, *self._ending(answer, stamp)])])

    def _chunk_stamp(self, answer: Answer) -> bytes:
        return self.stamp(answer) + _NULL_USAGE * (answer.request.include_usage and self.null_usage)

    def _ending(self, answer: Answer, stamp: bytes) -> list[bytes]:
        """The frame before the last may hold the usage itself."""
        *frames, last, done = self.closing(answer)
        plain = stamp.removesuffix(_NULL_USAGE)
        return [
            *[data.replace(_STAMP, stamp) for data in frames],
            last.replace(_STAMP, plain),
            done,
        ]

    def closing_events(self, request: ChatRequest) -> int:
        return request.n + request.include_usage + 1

    def message(self, reply: Reply) -> dict[str, Any]:
        silent = not reply.text and (reply.calls or reply.refusal)
        return {
            "role": "assistant",
            "content": None if silent else reply.text,
            "refusal": reply.refusal or None,
            "annotations": [],
        }

    def stamp(self, answer: Answer, note: bytes = b"") -> bytes:
        return b'"created":%d,"id":"chatcmpl-%b","model":%b%b' % (
            answer.created,
            answer.token.encode(),
            to_json(answer.request.model),
            self.stamp_extras,
        )

    def totals(self, answer: Answer) -> bytes:
        """The members that close a reply, each with its leading comma."""
        n = answer.request.n
        return (
            b',"usage":{"completion_tokens":%d,"completion_tokens_details":{'
            b'"accepted_prediction_tokens":0,"audio_tokens":0,"reasoning_tokens":%d,'
            b'"rejected_prediction_tokens":0},"prompt_tokens":%d,'
            b'"prompt_tokens_details":{"audio_tokens":0,"cached_tokens":0},"total_tokens":%d}'
        ) % (
            answer.completion_tokens * n,
            count_tokens(answer.reply.reasoning) * n,
            answer.prompt_tokens,
            answer.prompt_tokens + answer.completion_tokens * n,
        )

    def opening(self, reply: Reply) -> dict[str, Any]:
        spoken = self.message(reply)["content"] is not None
        refusal = "" if reply.refusal else None
        return {"role": "assistant", "content": "" if spoken else None, "refusal": refusal}

    def deltas(self, reply: Reply, chunk_words: int) -> Iterator[Delta]:
        for part in parts_of(reply, chunk_words):
            if part.kind != "call":
                key = _DELTA_KEYS[part.kind]
                yield from ((piece.tokens, {key: piece.text}) for piece in part.pieces)
                continue
            call = reply.calls[part.call]
            yield part.starts, {"tool_calls": [{"index": part.call, **call_object(call, "")}]}
            kind, key = (
                ("custom", "input") if isinstance(call, CustomCall) else ("function", "arguments")
            )
            for piece in part.pieces:
                fragment = {"index": part.call, kind: {key: piece.text}}
                yield piece.tokens, {"tool_calls": [fragment]}

    def closing(self, answer: Answer) -> list[bytes]:
        request = answer.request
        frames = [*_finishes(self, answer.reply.finish, request.n)]
        if request.include_usage:
            frames.append(self.frame(b"[]", self.totals(answer)))
        return [*frames, DONE]

    def chunk(
        self, delta: dict[str, Any], index: int, finish: str | None = None, totals: bytes = b""
    ) -> bytes:
        choice = {"delta": delta, "finish_reason": finish, "index": index, **self.choice_extras}
        return self.frame(to_json([choice]), totals)

    @staticmethod
    def frame(choices: bytes, totals: bytes) -> bytes:
        return b'data: {"choices":%b,\0,"object":"chat.completion.chunk"%b}\n\n' % (choices, totals)


@lru_cache(maxsize=256)
def _choice(api: OpenAIChat, reply: Reply) -> bytes:
    message = api.message(reply)
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.calls:
        message["tool_calls"] = [call_object(call, call.arguments) for call in reply.calls]
    choice = {"finish_reason": reply.finish, "index": 0, "message": message, **api.choice_extras}
    return canonical_json(choice)


@lru_cache(maxsize=128)
def _content(api: OpenAIChat, reply: Reply, chunk_words: int, n: int) -> tuple[Event, ...]:
    deltas = [(0, api.opening(reply)), *api.deltas(reply, chunk_words)]
    return tuple(Event(due, api.chunk(delta, index)) for due, delta in deltas for index in range(n))


@lru_cache(maxsize=32)
def _finishes(api: OpenAIChat, finish: str, n: int) -> tuple[bytes, ...]:
    return tuple(api.chunk({}, index, finish) for index in range(n))


@lru_cache(maxsize=128)
def _between_stamps(api: OpenAIChat, reply: Reply, chunk_words: int) -> list[bytes]:
    return b"".join(event.data for event in _content(api, reply, chunk_words, 1)).split(_STAMP)
