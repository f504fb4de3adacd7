"""What a real service answered, read back into a reply."""

from typing import NamedTuple

import msgspec

from practicum.chat.reply import Fault, Reply, Usage
from practicum.chat.request import ToolCall
from practicum.providers.api import Api, Json, to_json

_FINISHES: dict[str | None, str] = {
    "length": "length",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "content_filter",
    "refusal": "content_filter",
    "MAX_TOKENS": "length",
    "SAFETY": "content_filter",
}
_USUAL_ENDS = (None, "", "stop", "STOP", "end_turn", "stop_sequence", "tool_calls", "tool_use")
_COUNTS = (
    ("prompt_tokens", "input_tokens", "promptTokenCount", "prompt_eval_count"),
    ("completion_tokens", "output_tokens", "candidatesTokenCount", "eval_count"),
)
# A service may send any JSON at all, and each way of reading it wrongly raises one of these.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Heard(NamedTuple):
    id: str
    reply: Reply
    usage: Usage = Usage()


def read_reply(api: Api, body: bytes, streamed: bool) -> Heard | Fault:
    """For a body that came with status 200. One that is not a whole reply is a fault."""
    try:
        payloads = api.framing.payloads([body]) if streamed else [body]
        events = [msgspec.json.decode(data, type=Json) for data in payloads if data != b"[DONE]"]
        for event in events:
            failed = event.get("response", event)
            if failed.get("error") or event.get("type") == "error":
                return Fault("stream_error", 500, *_complaint(failed))
        whole = api.assemble(events) if streamed else events[0]
        if whole is None:
            return Fault("cut_stream", clean=True)
        heard = Heard(api.id_of(whole), api.read(whole), _usage(events))
        return msgspec.convert(msgspec.to_builtins(heard), Heard)  # checks every field's type
    except _UNREADABLE:
        return Fault("malformed_json")


def _usage(events: list[Json]) -> Usage:
    """A stream may give each count in another event, and the last one holds."""
    counts: dict[str, int] = {}
    for event in events:
        for holder in (event, event.get("response"), event.get("message")):
            if isinstance(holder, dict):
                given = holder.get("usage") or holder.get("usageMetadata") or holder
                counts |= {k: v for k, v in given.items() if type(v) is int and 0 <= v < 10**9}
    read, written = (next((counts[k] for k in names if k in counts), None) for names in _COUNTS)
    if thoughts := counts.get("thoughtsTokenCount"):
        written = (written or 0) + thoughts
    return Usage(read, written)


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


def reply_of(texts: dict[str, str], calls: list[ToolCall], reason: str | None) -> Reply:
    usual = "tool_calls" if calls else "stop"
    finish = usual if reason in _USUAL_ENDS else _FINISHES.get(reason, str(reason))
    return Reply(texts["text"], tuple(calls), finish, texts["reasoning"], texts["refusal"])


def arguments_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else to_json(arguments).decode()
