"""Replies of Gemini's generateContent and streamGenerateContent."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterator

from practicum.chat.pairing import Unpaired
from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest, ToolCall
from practicum.chat.text import Part, count_tokens, parts_of
from practicum.providers.api import Api, Event, Json, to_json
from practicum.providers.body import Body, invalid, json_object
from practicum.providers.call_ids import IssuedCalls
from practicum.providers.gemini.requests import decode_contents
from practicum.providers.reading import arguments_text, reply_of

_FINISHES = {
    "stop": "STOP",
    "tool_calls": "STOP",
    "length": "MAX_TOKENS",
    "content_filter": "SAFETY",
}
_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ABORTED",
    429: "RESOURCE_EXHAUSTED",
    501: "UNIMPLEMENTED",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
_RETRY_INFO = "type.googleapis.com/google.rpc.RetryInfo"
_NO_TEXT = {"text": ""}


class GenerateContent(Api):
    stream_headers = ((b"content-type", b"text/event-stream"),)

    def __init__(self, issued: IssuedCalls, *, stream: bool) -> None:
        self.issued, self._stream = issued, stream

    def model_in(self, body: Body) -> object:
        return body.from_url["model"]

    def decode(self, body: Body) -> ChatRequest:
        if self._stream and body.from_url.get("alt") != "sse":
            raise invalid("alt", "the simulator streams only as events, so add ?alt=sse")
        return decode_contents(body, stream=self._stream)

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        status, message = 400 if refusal.status == 415 else refusal.status, refusal.message
        if refusal.code == "context_length_exceeded" and (sizes := refusal.details):
            message = (
                f"The input token count ({sizes['input_tokens']}) exceeds the maximum number of "
                f"tokens allowed ({sizes['input_budget']})."
            )
        name = _STATUSES.get(status, "INTERNAL" if status >= 500 else "INVALID_ARGUMENT")
        error: Json = {"code": status, "message": message, "status": name}
        if wait := (refusal.details or {}).get("retry_after"):
            error["details"] = [{"@type": _RETRY_INFO, "retryDelay": f"{wait:g}s"}]
        return status, to_json({"error": error})

    def unpaired(self, fault: Unpaired) -> ApiError | None:
        if fault.kind == "call":
            message = "Each function call needs a function response part in the turn after it."
        else:
            message = "A function response must come immediately after the turn with its call."
        return ApiError(400, None, message, "contents")

    def closing_events(self, request: ChatRequest) -> int:
        return 1

    def plain(self, answer: Answer, note: bytes) -> bytes:
        parts = [_part(answer, part, part.text) for part in _shown(answer)]
        return to_json(_chunk(answer, parts or [_NO_TEXT], last=True))

    def events(self, answer: Answer) -> list[Event]:
        timed = list(_pieces(answer))
        chunks = [(tokens, _chunk(answer, [part], last=False)) for tokens, part in timed]
        chunks.append((timed[-1][0] if timed else 0, _chunk(answer, [_NO_TEXT], last=True)))
        return [Event(tokens, self.framing.wrap(to_json(chunk))) for tokens, chunk in chunks]

    def id_of(self, whole: Json) -> str:
        return str(whole.get("responseId"))

    def read(self, whole: Json) -> Reply:
        texts: dict[str, str] = defaultdict(str)
        if "candidates" not in whole and whole["promptFeedback"]["blockReason"]:
            return reply_of(texts, [], "SAFETY")
        candidate = whole["candidates"][0]
        calls: list[ToolCall] = []
        for part in candidate.get("content", {}).get("parts", ()):
            texts["reasoning" if part.get("thought") else "text"] += part.get("text", "")
            if call := part.get("functionCall"):
                call_id = call.get("id") or f"{self.id_of(whole)}-{len(calls)}"
                calls.append(ToolCall(call_id, call["name"], arguments_text(call.get("args", {}))))
        return reply_of(texts, calls, candidate.get("finishReason"))

    def assemble(self, events: list[Json]) -> Json | None:
        firsts = [
            one for event in events for one in event.get("candidates", ()) if not one.get("index")
        ]
        if not firsts:
            return next((event for event in events if "promptFeedback" in event), None)
        reason = next(filter(None, (one.get("finishReason") for one in reversed(firsts))), None)
        parts = [part for one in firsts for part in one.get("content", {}).get("parts", ())]
        candidate = {"content": {"parts": parts}, "finishReason": reason}
        return events[-1] | {"candidates": [candidate]} if reason else None


def _shown(answer: Answer) -> list[Part]:
    parts = parts_of(answer.reply, answer.timing.chunk_words)
    return [part for part in parts if part.kind != "reasoning" or answer.request.reasoning]


def _pieces(answer: Answer) -> Iterator[tuple[int, Json]]:
    """A call is never split."""
    for part in _shown(answer):
        if part.kind == "call":
            yield part.ends, _part(answer, part, part.text)
        else:
            yield from ((piece.tokens, _part(answer, part, piece.text)) for piece in part.pieces)


def _part(answer: Answer, part: Part, text: str) -> Json:
    if part.kind != "call":
        return {"text": text, "thought": True} if part.kind == "reasoning" else {"text": text}
    call = answer.reply.calls[part.call]
    written: Json = {"functionCall": {"id": call.id, "name": call.name, "args": json_object(text)}}
    if part.call == 0:
        written["thoughtSignature"] = base64.b64encode(
            hashlib.sha256(call.id.encode()).digest()
        ).decode()
    return written


def _chunk(answer: Answer, parts: list[Json], *, last: bool) -> Json:
    request, reply, prompt = answer.request, answer.reply, answer.prompt_tokens
    candidate: Json = {"content": {"parts": parts, "role": "model"}}
    usage = {"promptTokenCount": prompt, "totalTokenCount": prompt}
    if last:
        candidate["finishReason"] = _FINISHES.get(reply.finish, reply.finish.upper())
        written = answer.completion_tokens * request.n
        thoughts = min(count_tokens(reply.reasoning) * request.n, written)
        usage |= {"candidatesTokenCount": written - thoughts, "totalTokenCount": prompt + written}
        usage |= {"thoughtsTokenCount": thoughts} if thoughts else {}
    return {
        "candidates": [candidate | {"index": index} for index in range(request.n)],
        "usageMetadata": usage,
        "modelVersion": request.model,
        "responseId": answer.token,
    }
