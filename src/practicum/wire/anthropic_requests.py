"""Requests to Anthropic's Messages API."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from practicum.chat.request import ChatRequest, Message, OutputFormat, Tool, ToolCall
from practicum.wire.api import to_json
from practicum.wire.body import Body, invalid, missing
from practicum.wire.openai_common import Model, Name, Positive

_Unit = Annotated[float, Meta(ge=0, le=1)]
_CallId = Annotated[str, Meta(pattern=r"^[a-zA-Z0-9_-]+\Z")]
MIN_THINKING_BUDGET = 1024


class _Text(Struct, tag_field="type", tag="text"):
    text: Annotated[str, Meta(min_length=1)]


class _Image(Struct, tag_field="type", tag="image"):
    source: dict[str, Any]


class _Document(_Image, tag="document"):
    pass


class _Thinking(Struct, tag_field="type", tag="thinking"):
    thinking: str
    signature: str


class _HiddenThinking(Struct, tag_field="type", tag="redacted_thinking"):
    data: str


class _ToolUse(Struct, tag_field="type", tag="tool_use"):
    id: _CallId
    name: str
    input: dict[str, Any]


class _ResultPart(Struct):
    type: str
    text: str = ""


class _ToolResult(Struct, tag_field="type", tag="tool_result"):
    tool_use_id: _CallId
    content: str | list[_ResultPart] | None = None
    is_error: bool | None = None


_Block = _Text | _Image | _Document | _Thinking | _HiddenThinking | _ToolUse | _ToolResult


class _Message(Struct):
    role: Literal["user", "assistant"]
    content: str | list[_Block]


class _Tool(Struct):
    name: Name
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


class _Request(Struct):
    model: Model
    messages: Annotated[list[_Message], Meta(min_length=1)]
    max_tokens: Positive | None = None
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


def decode_messages(body: Body, *, counting: bool = False) -> ChatRequest:
    """`count_tokens` takes the same request without `max_tokens`."""
    sent = body.read(_Request)
    if sent.max_tokens is None and not counting:
        raise missing("max_tokens")
    thinking = sent.thinking
    if thinking and sent.max_tokens and (thinking.budget_tokens or 0) >= sent.max_tokens:
        raise invalid("max_tokens", "it must be greater than 'thinking.budget_tokens'")
    system = sent.system
    text = "\n".join(block.text for block in system) if isinstance(system, list) else system
    messages = [Message("system", text)] if text else []
    for index, message in enumerate(sent.messages):
        is_prefill = message.role == "assistant" and index == len(sent.messages) - 1
        if not message.content and not is_prefill:
            raise invalid(f"messages[{index}].content", "it must not be empty")
        messages += _split(message, index)
    wanted = (sent.output_config and sent.output_config.format) or sent.output_format
    request = ChatRequest(
        "messages",
        sent.model,
        messages,
        bool(sent.stream),
        tools=_tools(sent.tools or []),
        response_format=OutputFormat(wanted.type, wanted.schema) if wanted else None,
        max_tokens=sent.max_tokens,
        stop=tuple(sent.stop_sequences or ()),
        reasoning=not thinking or thinking.type != "disabled",
        field_tokens=body.tokens_in("tools", "output_config", "output_format"),
        digest=body.digest,
        body=body.fields,
    )
    if sent.tool_choice:
        _read_tool_choice(sent.tool_choice, request)
    return request


def _split(message: _Message, index: int) -> list[Message]:
    """Tool results become messages of their own, in their place among the text."""
    if isinstance(message.content, str):
        return [Message(message.role, message.content)]
    messages: list[Message] = []
    texts: list[str] = []
    calls: list[ToolCall] = []
    for block in message.content:
        if isinstance(block, _ToolResult if message.role == "assistant" else _ToolUse):
            reason = "tool_use belongs in assistant messages, and tool_result in user messages"
            raise invalid(f"messages[{index}].content", reason)
        if isinstance(block, _ToolResult):
            if texts:
                messages.append(Message("user", "".join(texts)))
                texts = []
            parts = block.content or ""
            text = parts if isinstance(parts, str) else "".join(part.text for part in parts)
            messages.append(Message("tool", text, (), block.tool_use_id))
        elif isinstance(block, _ToolUse):
            calls.append(ToolCall(block.id, block.name, to_json(block.input).decode()))
        elif isinstance(block, _Text):
            texts.append(block.text)
    if texts or not messages:
        messages.append(Message(message.role, "".join(texts), tuple(calls)))
    return messages


def _tools(sent: list[_Tool]) -> tuple[Tool, ...]:
    for index, tool in enumerate(sent):
        if tool.type in (None, "custom") and (tool.input_schema or {}).get("type") != "object":
            raise invalid(f"tools[{index}].input_schema", "it is required, with type 'object'")
    if len({tool.name for tool in sent}) < len(sent):
        raise invalid("tools", "tool names must be unique")
    return tuple(Tool(tool.name, tool.description or "", tool.input_schema) for tool in sent)


def _read_tool_choice(choice: _ToolChoice, request: ChatRequest) -> None:
    request.parallel_tool_calls = not choice.disable_parallel_tool_use
    if choice.type == "auto" or choice.type == "none":
        request.tool_choice = choice.type
        return
    request.tool_choice = "required"
    if not request.tools:
        raise invalid("tool_choice", "it can only force a call when 'tools' are given")
    if choice.type == "tool":
        if all(tool.name != choice.name for tool in request.tools):
            raise invalid("tool_choice.name", f"no tool is named {choice.name!r}")
        request.forced_tool = choice.name
