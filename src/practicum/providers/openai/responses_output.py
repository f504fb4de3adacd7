"""A reply of OpenAI's Responses API, whole and as the events of its stream."""

import base64
import hashlib
from collections.abc import Iterator

from practicum.chat.reply import Answer
from practicum.chat.text import Part, count_tokens, parts_of
from practicum.providers.api import Json
from practicum.providers.openai.common import CustomCall, with_custom_calls
from practicum.providers.openai.responses_requests import conversation_in

Timed = Iterator[tuple[int, str, Json]]

_INCOMPLETE = {"stop": None, "tool_calls": None, "length": "max_output_tokens"}
_ECHOED: Json = {
    "background": False,
    "instructions": None,
    "max_output_tokens": None,
    "max_tool_calls": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "prompt_cache_key": None,
    "reasoning": {"effort": None, "summary": None},
    "safety_identifier": None,
    "store": True,
    "temperature": 1.0,
    "text": {"format": {"type": "text"}, "verbosity": "medium"},
    "tool_choice": "auto",
    "top_logprobs": 0,
    "top_p": 1.0,
    "truncation": "disabled",
}
_FUNCTION_CALL = ("fc", "function_call", "arguments")
_CUSTOM_CALL = ("ctc", "custom_tool_call", "input")
_FUNCTION_DEFAULTS = {"description": None, "parameters": None, "strict": False}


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
        "service_tier": "default",
        "conversation": {"id": name} if (name := conversation_in(sent)) else None,
        "tools": tools,
        **{key: usual if sent.get(key) is None else sent[key] for key, usual in _ECHOED.items()},
    }


def finished(answer: Answer) -> Json:
    reason = _why_incomplete(answer)
    parts = parts_of(answer.reply, answer.timing.chunk_words)
    return _started(answer) | {
        "status": "incomplete" if reason else "completed",
        "completed_at": None if reason else answer.created,
        "incomplete_details": {"reason": reason} if reason else None,
        "output": [_item(answer, part, index, done=True) for index, part in enumerate(parts)],
        "usage": usage_of(
            answer.prompt_tokens, answer.completion_tokens, count_tokens(answer.reply.reasoning)
        ),
    }


def usage_of(read: int, written: int, reasoning: int) -> Json:
    return {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": reasoning},
        "total_tokens": read + written,
    }


def _why_incomplete(answer: Answer) -> str | None:
    return _INCOMPLETE.get(answer.reply.finish, answer.reply.finish)


def _content(part: Part, text: str) -> Json:
    if part.kind == "reasoning":
        return {"type": "summary_text", "text": text}
    if part.kind == "refusal":
        return {"type": "refusal", "refusal": text}
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _item(answer: Answer, part: Part, index: int, *, done: bool) -> Json:
    suffix = f"{answer.token}{index:02x}"
    ended = "incomplete" if _why_incomplete(answer) else "completed"
    status = ended if done else "in_progress"
    content = [_content(part, part.text)] if done else []
    if part.kind == "reasoning":
        return {"id": f"rs_{suffix}", "type": "reasoning", "summary": content} | _sealed(answer)
    if part.kind == "call":
        call = with_custom_calls(answer).calls[part.call]
        prefix, kind, key = _CUSTOM_CALL if isinstance(call, CustomCall) else _FUNCTION_CALL
        head = {"id": f"{prefix}_{suffix}", "type": kind, "status": status}
        return head | {"call_id": call.id, "name": call.name, key: call.arguments if done else ""}
    message = {"type": "message", "status": status, "role": "assistant", "content": content}
    return {"id": f"msg_{suffix}", **message}


def _sealed(answer: Answer) -> Json:
    """What a client that stores nothing sends back in place of the reasoning."""
    request = answer.request
    if request.store and "reasoning.encrypted_content" not in (request.body.get("include") or ()):
        return {}
    digest = hashlib.sha512(answer.reply.reasoning.encode()).digest()
    return {"encrypted_content": base64.urlsafe_b64encode(digest).decode()}


def timeline(answer: Answer) -> Timed:
    started, whole = _started(answer), finished(answer)
    yield 0, "created", {"response": started}
    yield 0, "in_progress", {"response": started}
    parts = parts_of(answer.reply, answer.timing.chunk_words)
    for index, (part, item) in enumerate(zip(parts, whole["output"], strict=True)):
        opened = _item(answer, part, index, done=False)
        yield part.starts, "output_item.added", {"output_index": index, "item": opened}
        yield from _item_events(part, item, {"item_id": item["id"], "output_index": index})
        yield part.ends, "output_item.done", {"output_index": index, "item": item}
    yield parts[-1].ends, whole["status"], {"response": whole}


def _item_events(part: Part, item: Json, place: Json) -> Timed:
    holder, stem, key = {
        "reasoning": ("reasoning_summary_part", "reasoning_summary_text", "text"),
        "text": ("content_part", "output_text", "text"),
        "refusal": ("content_part", "refusal", "refusal"),
        "function_call": ("", "function_call_arguments", "arguments"),
        "custom_tool_call": ("", "custom_tool_call_input", "input"),
    }[item["type"] if part.kind == "call" else part.kind]
    if holder:
        place = place | {"summary_index" if part.kind == "reasoning" else "content_index": 0}
        yield part.starts, f"{holder}.added", place | {"part": _content(part, "")}
    common = place | {"logprobs": []} if part.kind == "text" else place
    for piece in part.pieces:
        yield piece.tokens, f"{stem}.delta", common | {"delta": piece.text}
    named = {"name": item["name"]} if item["type"] == "function_call" else {}
    yield part.ends, f"{stem}.done", common | named | {key: part.text}
    if holder:
        yield part.ends, f"{holder}.done", place | {"part": _content(part, part.text)}
