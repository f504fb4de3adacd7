"""Requests to OpenAI's Responses API."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from practicum.chat.pairing import append_merging_turns
from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest, Message, OutputFormat, Tool, ToolCall
from practicum.providers.api import Json
from practicum.providers.attachments import attachment
from practicum.providers.body import Body, Model, Name, invalid, missing, read_as
from practicum.providers.openai import common

_TEXT_PARTS = {"assistant": ("output_text", "refusal")}
_PLAIN_ROLES = ("system", "user", "assistant")
_RENAMED = {
    "messages": "input",
    "max_tokens": "max_output_tokens",
    "response_format": "text.format",
}
_INPUT_PARTS = ("input_text", "input_image", "input_file", "input_audio", "input_video")
# The service keeps adding kinds of item, so only the usual slips are known to be wrong.
_NOT_ITEMS = re.compile(
    r"text|(in|out)put_text|input_image|image_url|function|tool(_call|_use|_result)?|"
)


class _Part(Struct):
    type: str
    text: str = ""
    refusal: str = ""


class _Item(Struct):
    type: str | None = None
    id: str | None = None


class _Message(Struct):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[_Part]


class _Call(Struct):
    call_id: Annotated[str, Meta(min_length=1)]
    name: Name
    arguments: str


class _CustomCall(Struct):
    call_id: Annotated[str, Meta(min_length=1)]
    name: Name
    input: str


class _Output(Struct):
    output: str | list[_Part]
    call_id: Annotated[str, Meta(min_length=1)] | None = None


class _Tool(Struct):
    type: str
    name: Name | None = None
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class _ToolChoice(Struct):
    type: str
    name: str | None = None
    mode: Literal["auto", "required"] = "auto"
    tools: list[_Tool] | None = None


class _Format(Struct):
    type: Literal["text", "json_object", "json_schema"]
    name: Name | None = None
    schema: dict[str, Any] | None = None
    strict: bool | None = None


class _Text(Struct):
    format: _Format | None = None


class _Conversation(Struct):
    id: str


class _Request(common.Sampling, kw_only=True):
    model: Model
    input: str | list[dict[str, Any]] | None = None
    instructions: str | None = None
    previous_response_id: str | None = None
    max_output_tokens: Annotated[int, Meta(ge=16, le=2**53)] | None = None
    tools: list[_Tool] | None = None
    tool_choice: Literal["none", "auto", "required"] | _ToolChoice | None = None
    text: _Text | None = None
    reasoning: dict[str, Any] | None = None
    truncation: Literal["auto", "disabled"] | None = None
    include: list[str] | None = None
    prompt: dict[str, Any] | None = None
    conversation: str | _Conversation | None = None
    background: bool | None = None


def decode_responses(body: Body, whole_input: list[Json] | None = None) -> ChatRequest:
    """`whole_input` has the stored items that the request names. A stored prompt is empty."""
    sent = body.read(_Request)
    _check_fields(sent, body.fields)
    messages = [Message("system", sent.instructions)] if sent.instructions else []
    items = input_items(body.fields) if whole_input is None else whole_input
    messages += read_items(items, "input")
    if whole_input is None:
        _check_reasoning(items)
    request = ChatRequest(
        "responses",
        sent.model,
        messages,
        bool(sent.stream),
        tools=tuple(filter(None, (_tool(tool, at) for at, tool in enumerate(sent.tools or ())))),
        parallel_tool_calls=sent.parallel_tool_calls is not False,
        response_format=_format(sent.text.format) if sent.text and sent.text.format else None,
        max_tokens=sent.max_output_tokens,
        previous_response_id=sent.previous_response_id,
        store=sent.store is not False,
        field_tokens=body.tokens_in("tools", "text"),
        digest=body.digest,
        body=body.fields,
        truncate=sent.truncation == "auto",
        other_input=(
            *filter(None, [sent.prompt]),
            *[tool.type for tool in sent.tools or () if tool.type not in ("function", "custom")],
        ),
    )
    choice = sent.tool_choice or "auto"
    if isinstance(choice, str):
        request.tool_choice = choice
    elif choice.type in ("function", "custom"):
        if not choice.name:
            raise missing("tool_choice.name")
        request.tool_choice, request.forced_tool = "required", choice.name
    else:
        common.allow_only(request, choice.mode, [tool.name or "" for tool in choice.tools or ()])
    common.check_tool_choice(request, bool(sent.tools))
    if not sent.prompt and (whole_input is not None or not names_stored(body.fields)):
        common.check_json_mode(request, "input")
    return request


def input_items(fields: Json) -> list[Json]:
    sent = fields.get("input")
    return [{"role": "user", "content": sent}] if isinstance(sent, str) else sent or []


def conversation_in(fields: Json) -> str | None:
    named = fields.get("conversation")
    return str(named["id"]) if isinstance(named, dict) else named


def is_reference(item: Json) -> bool:
    kind = item.get("type")
    return kind == "item_reference" if kind else "role" not in item and bool(item.get("id"))


def names_stored(fields: Json) -> bool:
    continues = fields.get("previous_response_id") or fields.get("conversation")
    return bool(continues) or any(
        "id" in item and is_reference(item) for item in input_items(fields)
    )


def read_items(items: list[Json], param: str) -> list[Message]:
    messages: list[Message] = []
    for index, item in enumerate(items):
        role, content = item.get("role"), item.get("content")
        if len(item) == 2 and type(content) is str and role in _PLAIN_ROLES:
            append_merging_turns(messages, Message(role, content))
        elif (text := _only_text(item)) is not None:
            append_merging_turns(messages, Message(item["role"], text))
        else:
            _add_item(messages, item, f"{param}[{index}]")
    return messages


def _only_text(item: Json) -> str | None:
    """A quick way through a message as the service lists it, since a history is full of them."""
    parts, role = item.get("content"), item.get("role")
    is_listed = len(item) == 5 and item.get("type") == "message" and "status" in item
    if not (is_listed and type(item.get("id")) is str and type(parts) is list and len(parts) == 1):
        return None
    kind = "output_text" if role == "assistant" else "input_text"
    if role in _PLAIN_ROLES and type(part := parts[0]) is dict and part.get("type") == kind:
        return text if type(text := part.get("text")) is str else None
    return None


def _check_fields(sent: _Request, fields: Json) -> None:
    for old, new in _RENAMED.items():
        if fields.get(old) is not None:
            raise invalid(old, f"in the Responses API it is '{new}'", "unsupported_parameter")
    if sent.previous_response_id and sent.conversation:
        reason = "it cannot be set together with 'previous_response_id'"
        raise invalid("conversation", reason, "mutually_exclusive_parameters")
    continues = sent.previous_response_id or sent.prompt or sent.conversation
    if sent.input in (None, []) and not continues:
        raise missing("input")


def _check_reasoning(items: list[Json]) -> None:
    """A reasoning item goes back only with the message or call that it led to."""
    for index, item in enumerate(items):
        if "id" not in item or item.get("type") != "reasoning" or not item["id"]:
            continue
        following = items[index + 1] if index + 1 < len(items) else {"role": "user"}
        is_result = str(following.get("type")).endswith("_output")
        if is_result or following.get("role", "assistant") != "assistant":
            named = f"Item {item['id'][:80]!r} of type 'reasoning'"
            message = f"{named} was provided without its required following item."
            raise ApiError(400, None, message, "input")


def _add_item(messages: list[Message], item: Json, place: str) -> None:
    head = read_as(item, _Item, place)
    match head.type or ("item_reference" if is_reference(item) else "message"):
        case "message":
            message = read_as(item, _Message, place)
            if "tool_calls" in item:
                raise invalid(f"{place}.tool_calls", "send each call as a function_call item")
            allowed = _TEXT_PARTS.get(message.role, _INPUT_PARTS)
            text = _text(message.content, allowed, f"{place}.content")
            role = "system" if message.role == "developer" else message.role
            append_merging_turns(
                messages, Message(role, text, attachments=_attached(item["content"]))
            )
        case "function_call":
            call = read_as(item, _Call, place)
            _add_call(messages, ToolCall(call.call_id, call.name, call.arguments))
        case "custom_tool_call":
            custom = read_as(item, _CustomCall, place)
            _add_call(messages, ToolCall(custom.call_id, custom.name, custom.input))
        case "function_call_output" | "custom_tool_call_output":
            result = read_as(item, _Output, place)
            text = _text(result.output, _INPUT_PARTS, f"{place}.output")
            # An output may stand alone, answering no call.
            speaker = "tool" if result.call_id else "user"
            messages.append(Message(speaker, text, (), result.call_id, _attached(item["output"])))
        case other if _NOT_ITEMS.fullmatch(other):
            raise invalid(f"{place}.type", f"{other!r} is not a kind of input item")


def _add_call(messages: list[Message], call: ToolCall) -> None:
    append_merging_turns(messages, Message("assistant", "", (call,)))


def _text(content: str | list[_Part], allowed: tuple[str, ...], place: str) -> str:
    if isinstance(content, str):
        return content
    for index, part in enumerate(content):
        if part.type not in allowed:
            reason = f"{part.type[:80]!r} is not one of {', '.join(allowed)}"
            raise invalid(f"{place}[{index}].type", reason)
    return "".join(part.text or part.refusal for part in content)


def _attached(content: str | list[Json]) -> tuple[str, ...]:
    parts = () if isinstance(content, str) else content
    media = [part for part in parts if part["type"] in _INPUT_PARTS[1:]]
    return tuple(attachment(part.get(part["type"], part)) for part in media)


def _tool(tool: _Tool, index: int) -> Tool | None:
    """None for a tool that the service itself would run, such as web search."""
    if tool.type not in ("function", "custom"):
        return None
    if tool.name is None:
        raise missing(f"tools[{index}].name")
    param = f"tools[{index}].parameters"
    common.check_schema(tool.parameters, tool.strict, param, "invalid_function_parameters")
    return Tool(tool.name, tool.description or "", tool.parameters, tool.type == "custom")


def _format(wanted: _Format) -> OutputFormat:
    if wanted.type == "json_schema":
        if wanted.name is None or wanted.schema is None:
            raise missing(f"text.format.{'schema' if wanted.name else 'name'}")
        common.check_schema(
            wanted.schema, wanted.strict, "text.format.schema", "invalid_json_schema"
        )
    return OutputFormat(wanted.type, wanted.schema)
