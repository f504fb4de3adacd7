"""What a service with OpenAI's formats answered, read back into a reply."""

from collections import defaultdict

from practicum.chat.reply import Reply
from practicum.chat.request import ToolCall
from practicum.providers.api import Json
from practicum.providers.reading import arguments_text, reply_of


def read_chat(whole: Json) -> Reply:
    choice = whole["choices"][0]
    message = choice["message"]
    texts = {
        "text": message.get("content") or "",
        "reasoning": message.get("reasoning_content") or message.get("reasoning") or "",
        "refusal": message.get("refusal") or "",
    }
    calls = [_call(call) for call in message.get("tool_calls") or ()]
    return reply_of(texts, calls, choice.get("finish_reason"))


def _call(sent: Json) -> ToolCall:
    called = sent.get("function") or sent["custom"]
    return ToolCall(sent.get("id") or "", called["name"], _arguments(called))


def _arguments(called: Json) -> str:
    arguments = called.get("arguments", called.get("input"))
    return "" if arguments is None else arguments_text(arguments)


def assemble_chat(chunks: list[Json]) -> Json | None:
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
            sent = piece.get("function") or piece.get("custom") or {}
            function["name"] = function["name"] or sent.get("name") or ""
            function["arguments"] += _arguments(sent)
    if finish is None:
        return None
    message["tool_calls"] = list(calls.values())
    return {"id": chunks[-1].get("id"), "choices": [{"message": message, "finish_reason": finish}]}


def read_response(whole: Json) -> Reply:
    texts: dict[str, str] = defaultdict(str)
    calls = []
    for item in whole["output"]:
        if item["type"] in ("function_call", "custom_tool_call"):
            calls.append(ToolCall(item["call_id"], item["name"], _arguments(item)))
        elif item["type"] == "reasoning":
            thoughts = item.get("summary") or item.get("content") or ()
            texts["reasoning"] += "\n\n".join(part["text"] for part in thoughts)
        elif item["type"] == "message":
            for part in item["content"]:
                key = "refusal" if part["type"] == "refusal" else "text"
                texts[key] += part[key]
    return reply_of(texts, calls, (whole.get("incomplete_details") or {}).get("reason"))


def assemble_response(events: list[Json]) -> Json | None:
    endings = ("response.completed", "response.incomplete")
    return next((event["response"] for event in events if event.get("type") in endings), None)
