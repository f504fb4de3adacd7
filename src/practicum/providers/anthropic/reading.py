"""What Anthropic's service answered, read back into a reply."""

from collections import defaultdict

from practicum.chat.reply import Reply
from practicum.chat.request import ToolCall
from practicum.providers.api import Json
from practicum.providers.reading import arguments_text, reply_of


def read_message(whole: Json) -> Reply:
    texts: dict[str, str] = defaultdict(str)
    calls = []
    for block in whole["content"]:
        if block["type"] == "tool_use":
            arguments = block.get("partial_json") or arguments_text(block["input"])
            calls.append(ToolCall(block["id"], block["name"], arguments))
        elif block["type"] == "thinking":
            texts["reasoning"] += block["thinking"]
        elif block["type"] == "text":
            texts["text"] += block["text"]
    return reply_of(texts, calls, whole.get("stop_reason"))


def assemble_message(events: list[Json]) -> Json | None:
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
