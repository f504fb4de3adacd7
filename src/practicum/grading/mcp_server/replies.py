"""Reads what a server wrote. Nothing in it is trusted."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from practicum.scenario.mcp_server import Method

#: For each method, the list in its result.
_LISTS = {"tools/call": "content", "resources/read": "contents", "prompts/get": "messages"}
_MAX_DEPTH = 100


class Reply(NamedTuple):
    #: All of it that a person or a model could read.
    text: str
    is_error: bool = False
    #: The ways to read it as a value, since SDKs wrap one differently.
    values: tuple[Any, ...] = ()
    #: Why a real client would refuse it.
    fault: str = ""


def parsed(text: str) -> Any:
    """JSON's value, or else the text itself."""
    with suppress(ValueError, RecursionError):
        if _is_shallow(value := json.loads(text), _MAX_DEPTH):
            return value
    return text


def _is_shallow(value: Any, depth: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 0 and all(_is_shallow(item, depth - 1) for item in items)


def part_of(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def listed_tools(pages: list[str]) -> dict[str, dict[str, Any]]:
    lists = (part_of(part_of(parsed(page), "result"), "tools") for page in pages)
    tools = (tool for found in lists if isinstance(found, list) for tool in found)
    return {tool["name"]: tool for tool in tools if isinstance(part_of(tool, "name"), str)}


def read_reply(method: Method, line: str) -> Reply:
    message, key = parsed(line), _LISTS[method]
    if part_of(message, "jsonrpc") != "2.0":
        return Reply(line, fault='Every message needs "jsonrpc": "2.0".')
    if (error := part_of(message, "error")) is not None:
        if not (isinstance(part_of(error, "code"), int) and "message" in error):
            return Reply(line, fault='An "error" is an object with a "code" and a "message".')
        details = [error["message"], *filter(None, [error.get("data")])]
        return Reply(" ".join(map(_as_text, details)), is_error=True)
    result = part_of(message, "result")
    blocks = part_of(result, key)
    if not isinstance(blocks, list) or not all(_is_block(method, block) for block in blocks):
        example = '{"content": [{"type": "text", "text": "..."}]}'
        fault = f"The result needs a list named '{key}', of objects whose text is a string."
        return Reply(line, fault=fault + f" It looks like {example}." * (key == "content"))
    texts = [text for text in map(_text_of, blocks) if text is not None]
    structured = [item for item in [result.get("structuredContent")] if item is not None]
    wrapped = [item["result"] for item in structured if part_of(item, "result") is not None]
    joined = "\n".join(texts)
    values = (*structured, *wrapped, joined, parsed(joined), [*map(parsed, texts)])
    # The text usually says the same as the structure.
    text = "\n".join([*texts, *map(_as_text, structured)])
    return Reply(text, result.get("isError") is True, values)


def _is_block(method: Method, block: Any) -> bool:
    if not isinstance(block, dict):
        return False
    if method != "tools/call":
        return True
    return "type" in block and (block["type"] != "text" or isinstance(block.get("text"), str))


def _text_of(block: dict[str, Any]) -> str | None:
    """It is in the block, in a message's content, or in a resource that either of them holds."""
    content = block.get("content")
    places = (block, content, block.get("resource"), part_of(content, "resource"))
    texts = (part_of(place, "text") for place in places)
    return next((text for text in texts if isinstance(text, str)), None)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
