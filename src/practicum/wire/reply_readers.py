"""What a real service answered, read back into a reply: the reverse of the other modules here."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from practicum.chat.reply import Fault, Finish, Reply
from practicum.chat.request import ToolCall
from practicum.wire.api import to_json
from practicum.wire.sse import event_data

Json = dict[str, Any]

_FINISHES: dict[str | None, Finish] = {
    "length": "length",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "content_filter",
    "refusal": "content_filter",
}
# A service may send any JSON at all, and each way of reading it wrongly raises one of these.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Heard(NamedTuple):
    id: str
    reply: Reply


def read_reply(api: str, body: bytes, streamed: bool) -> Heard | Fault:
    """For a body that came with status 200. One that is not a whole reply is a fault."""
    assemble, read = _READERS[api]
    try:
        payloads = (
            [data for data in event_data([body]) if data != b"[DONE]"] if streamed else [body]
        )
        events = [msgspec.json.decode(data, type=Json) for data in payloads]
        for event in events:
            failed = event.get("response", event)
            if failed.get("error") or event.get("type") == "error":
                return Fault("stream_error", 500, *_complaint(failed))
        whole = assemble(events) if streamed else events[0]
        if whole is None:
            return Fault("cut_stream", clean=True)
        heard = Heard(str(whole.get("id")), read(whole))
        return msgspec.convert(msgspec.to_builtins(heard), Heard)  # checks every field's type
    except _UNREADABLE:
        return Fault("malformed_json")


def read_error(status: int, body: bytes, retry_after: float | None) -> Fault:
    try:
        message, code = _complaint(msgspec.json.decode(body, type=Json))
    except _UNREADABLE:
        message, code = "", None
    return Fault("status", status, message, code, retry_after)


def _complaint(payload: Json) -> tuple[str, str | None]:
    error = payload.get("error") or payload
    if not isinstance(error, dict):
        return str(error), None
    code = error.get("code")
    return str(error.get("message") or ""), code if isinstance(code, str) else None


def _reply(texts: dict[str, str], calls: list[ToolCall], reason: str | None) -> Reply:
    finish = _FINISHES.get(reason, "tool_calls" if calls else "stop")
    return Reply(texts["text"], tuple(calls), finish, texts["reasoning"], texts["refusal"])


def _read_chat(whole: Json) -> Reply:
    choice = whole["choices"][0]
    message = choice["message"]
    texts = {
        "text": message.get("content") or "",
        "reasoning": message.get("reasoning_content") or message.get("reasoning") or "",
        "refusal": message.get("refusal") or "",
    }
    calls = [
        ToolCall(
            call.get("id") or "", call["function"]["name"], _text(call["function"]["arguments"])
        )
        for call in message.get("tool_calls") or ()
    ]
    return _reply(texts, calls, choice.get("finish_reason"))


def _assemble_chat(chunks: list[Json]) -> Json | None:
    message: Json = defaultdict(str)
    calls: dict[object, Json] = {}
    finish = None
    for choice in (choice for chunk in chunks for choice in chunk.get("choices") or ()):
        if choice.get("index"):
            continue
        finish, delta = choice.get("finish_reason") or finish, choice.get("delta") or {}
        for key in ("content", "reasoning_content", "reasoning", "refusal"):
            message[key] += delta.get(key) or ""
        for piece in delta.get("tool_calls") or ():
            blank = {"id": piece.get("id"), "function": {"name": "", "arguments": ""}}
            function = calls.setdefault(piece.get("index", piece.get("id")), blank)["function"]
            sent = piece.get("function") or {}
            function["name"] = function["name"] or sent.get("name") or ""
            function["arguments"] += _text(sent.get("arguments") or "")
    if finish is None:
        return None
    message["tool_calls"] = list(calls.values())
    return {"id": chunks[-1].get("id"), "choices": [{"message": message, "finish_reason": finish}]}


def _read_response(whole: Json) -> Reply:
    texts: dict[str, str] = defaultdict(str)
    calls = []
    for item in whole["output"]:
        if item["type"] == "function_call":
            calls.append(ToolCall(item["call_id"], item["name"], item["arguments"]))
        elif item["type"] == "reasoning":
            thoughts = item.get("summary") or item.get("content") or ()
            texts["reasoning"] += "\n\n".join(part["text"] for part in thoughts)
        elif item["type"] == "message":
            for part in item["content"]:
                key = "refusal" if part["type"] == "refusal" else "text"
                texts[key] += part[key]
    return _reply(texts, calls, (whole.get("incomplete_details") or {}).get("reason"))


def _assemble_response(events: list[Json]) -> Json | None:
    endings = ("response.completed", "response.incomplete")
    return next((event["response"] for event in events if event.get("type") in endings), None)


def _read_message(whole: Json) -> Reply:
    texts: dict[str, str] = defaultdict(str)
    calls = []
    for block in whole["content"]:
        if block["type"] == "tool_use":
            arguments = block.get("partial_json") or _text(block["input"])
            calls.append(ToolCall(block["id"], block["name"], arguments))
        elif block["type"] == "thinking":
            texts["reasoning"] += block["thinking"]
        elif block["type"] == "text":
            texts["text"] += block["text"]
    return _reply(texts, calls, whole.get("stop_reason"))


def _assemble_message(events: list[Json]) -> Json | None:
    message: Json = {}
    blocks: dict[int, Json] = {}
    for event in events:
        match event.get("type"):
            case "message_start":
                message |= event["message"]
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                block = blocks[event["index"]]
                for key in {"text", "thinking", "partial_json"} & event["delta"].keys():
                    block[key] = block.get(key, "") + event["delta"][key]
            case "message_delta":
                return {**message, **event["delta"], "content": list(blocks.values())}
    return None


def _text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else to_json(arguments).decode()


_READERS: dict[str, tuple[Callable[[list[Json]], Json | None], Callable[[Json], Reply]]] = {
    "chat": (_assemble_chat, _read_chat),
    "responses": (_assemble_response, _read_response),
    "messages": (_assemble_message, _read_message),
}
