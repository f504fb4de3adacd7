"""Replies of OpenAI's Responses API."""

from collections.abc import Iterator

from practicum.chat.pairing import Unpaired
from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest
from practicum.chat.text import Part, count_tokens, parts_of
from practicum.providers.api import Api, Event, Json, named_event, to_json
from practicum.providers.body import Body
from practicum.providers.openai.common import openai_error
from practicum.providers.openai.reading import assemble_response, read_response
from practicum.providers.openai.responses_requests import decode_responses
from practicum.providers.openai.stored import StoredResponses

Timed = Iterator[tuple[int, str, Json]]

_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}
_ECHOED: Json = {
    "instructions": None,
    "max_output_tokens": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "reasoning": {"effort": None, "summary": None},
    "store": True,
    "temperature": 1.0,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "top_p": 1.0,
    "truncation": "disabled",
}
_FUNCTION_DEFAULTS = {"description": None, "parameters": None, "strict": False}


class Responses(Api):
    adjacent_results = False

    def __init__(self) -> None:
        self.stored = StoredResponses()

    def expand(self, request: ChatRequest) -> None:
        self.stored.expand(request)

    def keep(self, answer: Answer) -> None:
        if answer.request.store and not (answer.fault and answer.fault.loses_reply):
            self.stored.keep(answer)

    def decode(self, body: Body) -> ChatRequest:
        return decode_responses(body)

    def read(self, whole: Json) -> Reply:
        return read_response(whole)

    def assemble(self, events: list[Json]) -> Json | None:
        return assemble_response(events)

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        if refusal.param == "messages":
            refusal.param = "input"
        return openai_error(refusal)

    def error_event(self, refusal: ApiError, events_sent: int) -> bytes:
        fields = {"code": refusal.code or "server_error", "message": refusal.message, "param": None}
        # The real service nests the error, which is what makes the SDKs raise; its spec does not.
        nested = {"error": {"type": "server_error", **fields}}
        return named_event(
            0, {"type": "error", "sequence_number": events_sent, **fields, **nested}
        ).data

    def unpaired(self, fault: Unpaired) -> ApiError | None:
        if fault.kind == "call":
            message = f"No tool output found for function call {fault.call_id}."
        else:
            message = f"No tool call found for function call output with call_id {fault.call_id}."
        return ApiError(400, None, message, "input")

    def plain(self, answer: Answer, note: bytes) -> bytes:
        return to_json(_finished(answer))

    def events(self, answer: Answer) -> list[Event]:
        return [
            named_event(tokens, {"type": f"response.{name}", "sequence_number": number, **fields})
            for number, (tokens, name, fields) in enumerate(_timeline(answer))
        ]


def _started(answer: Answer) -> Json:
    sent = answer.request.body
    tools = [
        _FUNCTION_DEFAULTS | tool if tool["type"] == "function" else tool
        for tool in sent.get("tools") or ()
    ]
    return {
        "id": f"resp_{answer.token}",
        "object": "response",
        "created_at": answer.created,
        "status": "in_progress",
        "error": None,
        "incomplete_details": None,
        "model": answer.request.model,
        "output": [],
        "tools": tools,
        **{key: usual if sent.get(key) is None else sent[key] for key, usual in _ECHOED.items()},
    }


def _finished(answer: Answer) -> Json:
    reason = _INCOMPLETE.get(answer.reply.finish)
    parts = parts_of(answer.reply, answer.timing.chunk_words)
    return _started(answer) | {
        "status": "incomplete" if reason else "completed",
        "incomplete_details": {"reason": reason} if reason else None,
        "output": [_item(answer, part, index, done=True) for index, part in enumerate(parts)],
        "usage": {
            "input_tokens": answer.prompt_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": answer.completion_tokens,
            "output_tokens_details": {"reasoning_tokens": count_tokens(answer.reply.reasoning)},
            "total_tokens": answer.prompt_tokens + answer.completion_tokens,
        },
    }


def _content(part: Part, text: str) -> Json:
    if part.kind == "reasoning":
        return {"type": "summary_text", "text": text}
    if part.kind == "refusal":
        return {"type": "refusal", "refusal": text}
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _item(answer: Answer, part: Part, index: int, *, done: bool) -> Json:
    suffix = f"{answer.token}{index:02x}"
    ended = "incomplete" if answer.reply.finish in _INCOMPLETE else "completed"
    status = ended if done else "in_progress"
    content = [_content(part, part.text)] if done else []
    if part.kind == "reasoning":
        return {"id": f"rs_{suffix}", "type": "reasoning", "summary": content}
    if part.kind == "call":
        call = answer.reply.calls[part.call]
        return {
            "id": f"fc_{suffix}",
            "type": "function_call",
            "status": status,
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments if done else "",
        }
    message = {"type": "message", "status": status, "role": "assistant", "content": content}
    return {"id": f"msg_{suffix}", **message}


def _timeline(answer: Answer) -> Timed:
    started, finished = _started(answer), _finished(answer)
    yield 0, "created", {"response": started}
    yield 0, "in_progress", {"response": started}
    parts = parts_of(answer.reply, answer.timing.chunk_words)
    for index, (part, item) in enumerate(zip(parts, finished["output"], strict=True)):
        opened = _item(answer, part, index, done=False)
        yield part.starts, "output_item.added", {"output_index": index, "item": opened}
        yield from _item_events(part, item, {"item_id": item["id"], "output_index": index})
        yield part.ends, "output_item.done", {"output_index": index, "item": item}
    yield parts[-1].ends, finished["status"], {"response": finished}


def _item_events(part: Part, item: Json, place: Json) -> Timed:
    holder, stem, key = {
        "reasoning": ("reasoning_summary_part", "reasoning_summary_text", "text"),
        "text": ("content_part", "output_text", "text"),
        "refusal": ("content_part", "refusal", "refusal"),
        "call": ("", "function_call_arguments", "arguments"),
    }[part.kind]
    if holder:
        place = place | {"summary_index" if part.kind == "reasoning" else "content_index": 0}
        yield part.starts, f"{holder}.added", place | {"part": _content(part, "")}
    common = place | {"logprobs": []} if part.kind == "text" else place
    for piece in part.pieces:
        yield piece.tokens, f"{stem}.delta", common | {"delta": piece.text}
    named = {"name": item["name"]} if part.kind == "call" else {}
    yield part.ends, f"{stem}.done", common | named | {key: part.text}
    if holder:
        yield part.ends, f"{holder}.done", place | {"part": _content(part, part.text)}
