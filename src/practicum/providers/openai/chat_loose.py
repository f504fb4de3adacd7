"""Chat Completions requests as the forgiving servers read them: what can be understood is used."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from practicum.chat.request import ChatRequest, Message, OutputFormat, Tool, ToolCall
from practicum.providers.api import to_json
from practicum.providers.openai.chat_requests import Part, attachments_of, text_of


class LooseMessage(Struct, gc=False):
    role: str
    content: str | list[Part] | None = None
    tool_calls: Any = None
    tool_call_id: Any = None


def loose_messages(sent: Sequence[LooseMessage]) -> list[Message]:
    return [
        Message(
            "system" if item.role == "developer" else item.role,
            item.content
            if type(item.content) is str
            else text_of(item.content, f"messages[{index}].content"),
            _calls(item.tool_calls) if item.tool_calls else (),
            item.tool_call_id if type(item.tool_call_id) is str else None,
            () if type(item.content) is str else attachments_of(item.content),
        )
        for index, item in enumerate(sent)
    ]


def read_tools_and_format(request: ChatRequest) -> None:
    if not request.field_tokens:
        return
    functions = (_inside(tool, "function") for tool in _listed(request.body.get("tools")))
    request.tools = tuple(
        Tool(function["name"], str(function.get("description", "")), function.get("parameters"))
        for function in functions
        if isinstance(function.get("name"), str)
    )
    wanted = _inside(request.body, "response_format")
    if isinstance(wanted.get("type"), str):
        schema = _inside(wanted, "json_schema").get("schema") or wanted.get("schema")
        request.response_format = OutputFormat(wanted["type"], schema)


def _calls(sent: Any) -> tuple[ToolCall, ...]:
    calls = []
    for call in _listed(sent):
        function = _inside(call, "function")
        arguments = function.get("arguments", "")
        text = arguments if isinstance(arguments, str) else to_json(arguments).decode()
        calls.append(ToolCall(str(call.get("id", "")), str(function.get("name", "")), text))
    return tuple(calls)


def _listed(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _inside(holder: dict[str, Any], key: str) -> dict[str, Any]:
    value = holder.get(key)
    return value if isinstance(value, dict) else {}
