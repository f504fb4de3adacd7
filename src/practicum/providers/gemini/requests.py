"""Requests to Gemini's generateContent. The model, and whether to stream, are in the address."""

import json
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from practicum.chat.request import ChatRequest, Message, OutputFormat, Tool, ToolCall
from practicum.providers.attachments import attachment
from practicum.providers.body import Body, Positive, invalid, read_as
from practicum.providers.call_ids import Pairing
from practicum.providers.gemini.spelling import json_schema, respelt

_Name = Annotated[str, Meta(pattern=r"^[a-zA-Z_][a-zA-Z0-9_.:-]*\Z", max_length=128)]
_ROLES = {"": "user", "user": "user", "function": "user", "tool": "user", "model": "assistant"}
_CHOICES: dict[str, Literal["none", "required"]] = {"NONE": "none", "ANY": "required"}
_FUNCTIONS = "functionDeclarations"
# A result must be an object, so clients wrap a tool's own value in one of these.
_WRAPPERS = ("result", "output", "content", "return_value")


class _Fields(Struct, rename="camel"):
    pass


class _Call(_Fields):
    name: str
    id: str | None = None
    args: dict[str, Any] = {}


class _Result(_Fields):
    name: Annotated[str, Meta(min_length=1)]
    id: str | None = None
    response: dict[str, Any] = {}


class _Part(_Fields):
    text: str | None = None
    thought: bool = False
    function_call: _Call | None = None
    function_response: _Result | None = None
    inline_data: dict[str, Any] | None = None
    file_data: dict[str, Any] | None = None


class Content(_Fields):
    parts: list[_Part] = []
    role: str = ""

    def text(self, between: str = "") -> str:
        return between.join(part.text for part in self.parts if part.text and not part.thought)


class _Function(_Fields):
    name: _Name
    description: str = ""
    parameters: dict[str, Any] | None = None
    parameters_json_schema: Any = None


class _Tool(_Fields):
    function_declarations: list[_Function] = []
    #: Only to notice another provider's tool.
    type: str | None = None


class _Calling(_Fields):
    mode: str = "AUTO"
    allowed_function_names: list[str] = []


class _ToolConfig(_Fields):
    function_calling_config: _Calling | None = None


class _Thinking(_Fields):
    include_thoughts: bool = False


class _Config(_Fields):
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    candidate_count: Annotated[int, Meta(ge=1, le=8)] = 1
    max_output_tokens: Positive | None = None
    stop_sequences: Annotated[list[str], Meta(max_length=5)] = []
    response_mime_type: str = "text/plain"
    response_schema: dict[str, Any] | None = None
    response_json_schema: Any = None
    response_format: Any = None
    thinking_config: _Thinking | None = None


class _Request(_Fields):
    contents: Annotated[list[Content], Meta(min_length=1)]
    system_instruction: Content | None = None
    tools: list[_Tool] = []
    tool_config: _ToolConfig | None = None
    generation_config: _Config | None = None


def decode_contents(body: Body, *, stream: bool = False) -> ChatRequest:
    fields = respelt(body.fields)
    sent = read_as(fields, _Request)
    config = sent.generation_config or _Config()
    system = sent.system_instruction.text("\n") if sent.system_instruction else ""
    wanted = _format(config)
    counted = {"tools": fields.get("tools"), "schema": wanted and wanted.schema}
    request = ChatRequest(
        "gemini",
        body.from_url["model"],
        [Message("system", system)] * bool(system) + _conversation(sent.contents),
        stream,
        tools=_tools(sent.tools),
        response_format=wanted,
        max_tokens=config.max_output_tokens,
        stop=tuple(config.stop_sequences),
        n=config.candidate_count,
        reasoning=bool(config.thinking_config and config.thinking_config.include_thoughts),
        field_tokens=Body(counted, "").tokens_in(*filter(counted.get, counted)),
        digest=body.digest,
        body=body.fields,
        other_input=(
            *filter(None, [fields.get("cachedContent")]),
            *[key for tool in fields.get("tools", ()) for key in tool if key != _FUNCTIONS],
        ),
    )
    if sent.tool_config and (calling := sent.tool_config.function_calling_config):
        _read_calling(calling, request)
    return request


def _conversation(contents: list[Content]) -> list[Message]:
    messages: list[Message] = []
    pairing = Pairing()
    for index, content in enumerate(contents):
        role = _ROLES.get(content.role.lower())
        if role is None:
            raise invalid(f"contents[{index}].role", "please use a valid role: user, model")
        parts, is_new_turn = content.parts, not messages or messages[-1].role != role
        if is_new_turn and len(parts) == 1 and (text := parts[0].text) and parts[0] == _Part(text):
            messages.append(Message(role, text))
        elif role == "assistant":
            _add_reply(messages, content, pairing)
        elif not content.parts:
            raise invalid(f"contents[{index}].parts", "it must not be empty")
        elif any(part.function_call for part in content.parts):
            raise invalid(f"contents[{index}].role", "a function call needs the role 'model'")
        else:
            messages += _said(content, pairing)
    return messages


def _add_reply(messages: list[Message], content: Content, pairing: Pairing) -> None:
    """The SDK's chats keep each chunk of a streamed reply as a turn of its own."""
    goes_on = messages and messages[-1].role == "assistant"
    before = messages.pop() if goes_on else Message("assistant", "")
    if not before.tool_calls:
        pairing.end_round()
    sent = [part.function_call for part in content.parts if part.function_call]
    calls: list[ToolCall] = [pairing.call(call.id, call.name, call.args) for call in sent]
    messages.append(
        Message("assistant", before.content + content.text(), (*before.tool_calls, *calls))
    )
    messages += _results(content, pairing)


def _said(content: Content, pairing: Pairing) -> list[Message]:
    results, text = _results(content, pairing), content.text()
    media = filter(None, (part.inline_data or part.file_data for part in content.parts))
    attached = tuple(map(attachment, media))
    is_spoken = bool(text or attached or not results)
    return results + [Message("user", text, attachments=attached)] * is_spoken


def _results(content: Content, pairing: Pairing) -> list[Message]:
    sent = [part.function_response for part in content.parts if part.function_response]
    return [
        Message("tool", _unwrapped(item.response), (), pairing.result(item.id, item.name))
        for item in sent
    ]


def _unwrapped(response: dict[str, Any]) -> str:
    is_wrapped = len(response) == 1 and next(iter(response)) in _WRAPPERS
    value = next(iter(response.values())) if is_wrapped else response
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _tools(sent: list[_Tool]) -> tuple[Tool, ...]:
    for index, tool in enumerate(sent):
        if tool.type is not None:
            raise invalid(f"tools[{index}].type", "list functions under 'functionDeclarations'")
    return tuple(
        Tool(
            item.name, item.description, item.parameters_json_schema or json_schema(item.parameters)
        )
        for tool in sent
        for item in tool.function_declarations
    )


def _read_calling(calling: _Calling, request: ChatRequest) -> None:
    request.tool_choice = _CHOICES.get(calling.mode.upper(), "auto")
    allowed, param = calling.allowed_function_names, "toolConfig.functionCallingConfig"
    if request.tool_choice == "required" and not request.tools:
        raise invalid(f"{param}.mode", "it can only force a call when functions are declared")
    if not set(allowed) <= {tool.name for tool in request.tools}:
        raise invalid(f"{param}.allowedFunctionNames", "each must be a declared function")
    request.tools = tuple(sorted(request.tools, key=lambda tool: tool.name not in allowed))
    if request.tool_choice == "required" and len(allowed) == 1:
        request.forced_tool = allowed[0]


def _format(config: _Config) -> OutputFormat | None:
    media_type = config.response_mime_type
    schema = config.response_json_schema or json_schema(config.response_schema)
    match config.response_format:
        case {"text": {"mimeType": str(media_type)} as text} | [
            {"text": {"mimeType": str(media_type)} as text},
            *_,
        ]:
            schema = text.get("jsonSchema")
    if schema and media_type == "text/plain":
        param = "generationConfig.responseMimeType"
        raise invalid(param, "it must be 'application/json' when there is a response schema")
    if schema:
        return OutputFormat("json_schema", schema)
    return OutputFormat("json_object") if media_type.lower().endswith("json") else None
