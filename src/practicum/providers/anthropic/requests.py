"""Requests to Anthropic's Messages API."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from practicum.chat.pairing import append_merging_turns
from practicum.chat.request import ChatRequest, Message, OutputFormat, Tool, ToolCall
from practicum.providers.anthropic.threads import KEPT_FIELDS
from practicum.providers.api import to_json
from practicum.providers.attachments import attachment
from practicum.providers.body import Body, Model, Name, invalid, missing, read_as
from practicum.providers.schemas import subschemas

_Unit = Annotated[float, Meta(ge=0, le=1)]
_CallId = Annotated[str, Meta(pattern=r"^[a-zA-Z0-9_-]+\Z")]
MIN_THINKING_BUDGET = 1024
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")


class _Kind(Struct):
    type: str


class _Text(Struct):
    type: Literal["text"]
    text: Annotated[str, Meta(min_length=1)]


class _Source(Struct):
    source: dict[str, Any]


class _Thinking(Struct):
    thinking: str
    signature: str


class _ToolUse(Struct):
    id: _CallId
    name: str
    input: dict[str, Any]


class _ResultPart(Struct):
    type: str
    text: str = ""
    source: Any = None


class _ToolResult(Struct):
    tool_use_id: _CallId
    content: str | list[_ResultPart] | None = None
    is_error: bool | None = None


_BLOCKS: dict[str, type] = {
    "text": _Text,
    "image": _Source,
    "document": _Source,
    "thinking": _Thinking,
    "tool_use": _ToolUse,
    "tool_result": _ToolResult,
}
# The service keeps adding kinds of block, so only those of OpenAI's formats are known to be wrong.
_FOREIGN_BLOCKS = re.compile(r"image_url|(in|out)put_\w+|function\w*|tool_calls?|file|refusal|")


class _Message(Struct, gc=False):
    role: Literal["user", "assistant", "system"]
    content: str | list[dict[str, Any]]


class _Tool(Struct):
    name: Name | None = None
    type: str | None = None
    description: str | None = None
    input_schema: dict[str, Any] | None = None


class _ToolChoice(Struct):
    type: Literal["auto", "any", "tool", "none"]
    name: str | None = None
    disable_parallel_tool_use: bool | None = None


class _ThinkingSetting(Struct):
    type: str
    budget_tokens: Annotated[int, Meta(ge=MIN_THINKING_BUDGET)] | None = None


class _Format(Struct):
    type: Literal["json_schema"]
    schema: dict[str, Any]


class _OutputConfig(Struct):
    format: _Format | None = None


class _Thread(Struct):
    type: Literal["create", "continue"]
    previous_message_id: str | None = None


class _Request(Struct):
    model: Model
    messages: Annotated[list[_Message], Meta(min_length=1)]
    max_tokens: Annotated[int, Meta(ge=0, le=2**53)] | None = None
    system: str | list[_Text] | None = None
    stream: bool | None = None
    stop_sequences: list[str] | None = None
    temperature: _Unit | None = None
    top_p: _Unit | None = None
    top_k: Annotated[int, Meta(ge=0)] | None = None
    tools: list[_Tool] | None = None
    tool_choice: _ToolChoice | None = None
    thinking: _ThinkingSetting | None = None
    output_config: _OutputConfig | None = None
    output_format: _Format | None = None
    metadata: dict[str, Any] | None = None
    thread: _Thread | None = None


def decode_messages(body: Body, *, counting: bool = False) -> ChatRequest:
    """`count_tokens` takes the same request without `max_tokens`."""
    sent = body.read(_Request)
    if sent.max_tokens is None and not counting:
        raise missing("max_tokens")
    thinking = sent.thinking
    previous = _previous_message(sent, body)
    if thinking and previous is None:
        _check_budget(sent, thinking)
    wanted = (sent.output_config and sent.output_config.format) or sent.output_format
    if wanted:
        _check_output_schema(wanted.schema)
    request = ChatRequest(
        "messages",
        sent.model,
        _conversation(sent, is_first=previous is None),
        bool(sent.stream),
        tools=_tools(sent.tools or []),
        response_format=OutputFormat(wanted.type, wanted.schema) if wanted else None,
        max_tokens=sent.max_tokens,
        stop=tuple(sent.stop_sequences or ()),
        reasoning=not thinking or thinking.type != "disabled",
        previous_response_id=previous,
        store=sent.thread is not None,
        field_tokens=body.tokens_in("tools", "output_config", "output_format"),
        digest=body.digest,
        body=body.fields,
    )
    if sent.tool_choice and previous is None:
        _read_tool_choice(sent.tool_choice, request)
    return request


def _previous_message(sent: _Request, body: Body) -> str | None:
    """What needs a thread's earlier turns or its tools is checked once they have been put in."""
    if sent.thread is None or sent.thread.type == "create":
        return None
    if sent.thread.previous_message_id is None:
        raise missing("thread.previous_message_id")
    for name in KEPT_FIELDS:
        if body.fields.get(name):
            raise invalid(name, "a thread keeps the value that it was created with")
    return sent.thread.previous_message_id


def _check_budget(sent: _Request, thinking: _ThinkingSetting) -> None:
    budget = thinking.budget_tokens
    if thinking.type == "enabled" and budget is None:
        raise missing("thinking.budget_tokens")
    # Between tool calls, the budget is spread over several replies and may exceed one's limit.
    if budget and not sent.tools and sent.max_tokens and budget >= sent.max_tokens:
        raise invalid("max_tokens", "it must be greater than 'thinking.budget_tokens'")


def _check_output_schema(schema: dict[str, Any]) -> None:
    param = "output_config.format.schema"
    for inner, types in subschemas(schema):
        # A bare object is let through: it is this format's only way to ask for any JSON.
        is_open = "object" in types and inner.get("additionalProperties") is not False
        if is_open and "properties" in inner:
            raise invalid(param, "every object needs 'additionalProperties': false")
        if bound := next((name for name in _BOUNDS if name in inner), None):
            raise invalid(param, f"'{bound}' is not supported for a number")


def _conversation(sent: _Request, *, is_first: bool) -> list[Message]:
    """System messages go first, since it is still the user's turn that the model answers."""
    system = sent.system
    first = "\n".join(block.text for block in system) if isinstance(system, list) else system
    instructions = [Message("system", first)] if first else []
    turns: list[Message] = []
    for index, message in enumerate(sent.messages):
        if type(text := message.content) is str and text and message.role != "system":
            append_merging_turns(turns, Message(message.role, text))
            continue
        place = f"messages[{index}]"
        if message.role == "system":
            if index == 0 and is_first and message.content:
                reason = "the first system prompt goes in the top-level 'system' parameter"
                raise invalid(f"{place}.role", reason)
            instructions += _split(message, place) if message.content else ()
            continue
        is_prefill = message.role == "assistant" and index == len(sent.messages) - 1
        if not message.content and not is_prefill:
            raise invalid(f"{place}.content", "it must not be empty")
        for piece in _split(message, place):
            append_merging_turns(turns, piece)
    return instructions + turns


def _split(message: _Message, place: str) -> list[Message]:
    """Tool results become messages of their own, in their place among the text."""
    if isinstance(message.content, str):
        return [Message(message.role, message.content)]
    messages: list[Message] = []
    texts: list[str] = []
    calls: list[ToolCall] = []
    attached: list[str] = []
    for index, sent in enumerate(message.content):
        match _block(sent, f"{place}.content[{index}]"), message.role:
            case _Text() as block, _:
                texts.append(block.text)
            case _Source() as media, _:
                attached.append(attachment(media.source))
            case _ToolUse() as call, "assistant":
                calls.append(ToolCall(call.id, call.name, to_json(call.input).decode()))
            case _ToolResult() as result, "user":
                messages += [Message("user", "".join(texts))] if texts else []
                texts = []
                messages.append(_result(result))
            case _ToolUse() | _ToolResult(), _:
                reason = "tool_use belongs in assistant messages, and tool_result in user messages"
                raise invalid(f"{place}.content", reason)
    if texts or attached or not messages:
        messages.append(Message(message.role, "".join(texts), tuple(calls), None, tuple(attached)))
    return messages


def _result(result: _ToolResult) -> Message:
    parts = result.content or ""
    if isinstance(parts, str):
        return Message("tool", parts, (), result.tool_use_id)
    attached = tuple(attachment(part.source) for part in parts if isinstance(part.source, dict))
    return Message("tool", "".join(part.text for part in parts), (), result.tool_use_id, attached)


def _block(sent: dict[str, Any], place: str) -> object:
    kind = read_as(sent, _Kind, place).type
    if _FOREIGN_BLOCKS.fullmatch(kind):
        raise invalid(f"{place}.type", f"{kind[:80]!r} is not a block of the Messages API")
    return read_as(sent, _BLOCKS.get(kind, _Kind), place)


def _tools(sent: list[_Tool]) -> tuple[Tool, ...]:
    """The service's own tools have no schema, and its toolsets no name."""
    for index, tool in enumerate(sent):
        if tool.type == "function":
            raise invalid(f"tools[{index}].type", "give 'name' and 'input_schema', with no type")
        if tool.type in (None, "custom") and tool.name is None:
            raise missing(f"tools[{index}].name")
        if tool.type in (None, "custom") and (tool.input_schema or {}).get("type") != "object":
            raise invalid(f"tools[{index}].input_schema", "it is required, with type 'object'")
    tools = [Tool(t.name, t.description or "", t.input_schema) for t in sent if t.name]
    if len({tool.name for tool in tools}) < len(tools):
        raise invalid("tools", "tool names must be unique")
    return tuple(tools)


def _read_tool_choice(choice: _ToolChoice, request: ChatRequest) -> None:
    request.parallel_tool_calls = not choice.disable_parallel_tool_use
    if choice.type == "auto" or choice.type == "none":
        request.tool_choice = choice.type
        return
    request.tool_choice = "required"
    if not request.body.get("tools"):
        raise invalid("tool_choice", "it can only force a call when 'tools' are given")
    if choice.type == "tool":
        if choice.name is None:
            raise missing("tool_choice.name")
        if all(tool.name != choice.name for tool in request.tools):
            raise invalid("tool_choice.name", f"no tool is named {choice.name!r}")
        request.forced_tool = choice.name
