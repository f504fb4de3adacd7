"""Chat Completions requests, read as strictly as OpenAI reads them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest, Message, OutputFormat, Tool, ToolCall
from practicum.providers.attachments import attachment
from practicum.providers.body import Body, Model, Name, Positive, invalid, missing, read_as
from practicum.providers.openai import common

_Penalty = Annotated[float, Meta(ge=-2, le=2)]
_Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
_PLAIN_ROLES = frozenset({"system", "user", "assistant"})


class StreamOptions(Struct):
    include_usage: bool | None = None


class Settings(common.Sampling, kw_only=True):
    """The fields that every dialect checks alike."""

    model: Model
    max_tokens: Positive | None = None
    max_completion_tokens: Positive | None = None
    n: Annotated[int, Meta(ge=1, le=128)] | None = None
    stop: str | Annotated[list[str], Meta(max_length=4)] | None = None
    stream_options: StreamOptions | None = None
    frequency_penalty: _Penalty | None = None
    presence_penalty: _Penalty | None = None
    logit_bias: dict[str, Annotated[float, Meta(ge=-100, le=100)]] | None = None
    logprobs: bool | None = None
    seed: int | None = None

    def request(self, body: Body, messages: list[Message]) -> ChatRequest:
        stop, options = self.stop, self.stream_options
        return ChatRequest(
            "chat",
            self.model,
            messages,
            bool(self.stream),
            max_tokens=self.max_completion_tokens or self.max_tokens,
            stop=() if stop is None else (stop,) if isinstance(stop, str) else tuple(stop),
            n=self.n or 1,
            include_usage=bool(options and options.include_usage),
            field_tokens=body.tokens_in("tools", "response_format"),
            digest=body.digest,
            body=body.fields,
        )


class Part(Struct):
    type: Literal["text", "image_url", "input_audio", "input_video", "file", "refusal"]
    text: str | None = None
    refusal: str | None = None
    image_url: Any = None
    input_audio: Any = None
    input_video: Any = None
    file: Any = None


class _StrictPart(Part):
    type: Literal["text", "image_url", "input_audio", "file", "refusal"]
    image_url: dict[str, Any] | None = None


class _CustomCall(Struct):
    name: Name
    input: str


class _CalledFunction(Struct):
    name: Name
    arguments: str


class _Call(Struct):
    id: Annotated[str, Meta(min_length=1)]
    type: Literal["function", "custom"]
    function: _CalledFunction | None = None
    custom: _CustomCall | None = None


class _Message(Struct, gc=False):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | Annotated[list[_StrictPart], Meta(min_length=1)] | None = None
    tool_calls: Annotated[list[_Call], Meta(min_length=1)] | None = None
    tool_call_id: str | None = None
    refusal: str | None = None
    name: str | None = None
    function_call: _CalledFunction | None = None
    audio: dict[str, Any] | None = None


class _Function(Struct):
    name: Annotated[str, Meta(pattern=r"^[a-zA-Z0-9_-]+\Z", max_length=64)]
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class _Tool(Struct):
    type: Literal["function", "custom"]
    function: _Function | None = None
    custom: _Function | None = None


class _AllowedTools(Struct):
    mode: Literal["auto", "required"]
    tools: list[_Tool]


class _ToolChoice(Struct):
    type: Literal["function", "custom", "allowed_tools"]
    function: _Function | None = None
    custom: _Function | None = None
    allowed_tools: _AllowedTools | None = None


class _JsonSchema(Struct):
    name: Name
    schema: dict[str, Any] | None = None
    strict: bool | None = None


class _Format(Struct):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: _JsonSchema | None = None


class _Strict(Settings, kw_only=True):
    messages: Annotated[list[_Message], Meta(min_length=1)]
    tools: Annotated[list[_Tool], Meta(max_length=128)] | None = None
    tool_choice: Literal["none", "auto", "required"] | _ToolChoice | None = None
    response_format: _Format | None = None
    reasoning_effort: _Effort | None = None


def decode_strict(body: Body) -> ChatRequest:
    sent, messages = _read(body, body.earlier.messages if body.earlier else [])
    if body.earlier:
        body.earlier.messages = messages[: len(body.earlier.sent)]
    request = sent.request(body, messages)
    _check_combinations(sent)
    if sent.tools:
        request.tools = tuple(_tool(tool, index) for index, tool in enumerate(sent.tools))
        request.parallel_tool_calls = sent.parallel_tool_calls is not False
    if sent.tool_choice:
        _read_tool_choice(sent.tool_choice, request)
        common.check_tool_choice(request, bool(sent.tools))
    if sent.response_format:
        request.response_format = _format(sent.response_format)
        common.check_json_mode(request, "messages")
    return request


def _read(body: Body, known: list[Message]) -> tuple[_Strict, list[Message]]:
    """Only the messages after the `known` ones are read."""
    fields = (
        body.fields | {"messages": body.fields["messages"][len(known) :]} if known else body.fields
    )
    try:
        sent = read_as(fields, _Strict)
    except ApiError:
        if known:
            body.read(_Strict)  # names the message by its place in the whole list
        raise
    return sent, known + [
        Message(item.role, item.content)
        if type(item.content) is str and item.role in _PLAIN_ROLES and not item.tool_calls
        else _message(item, index)
        for index, item in enumerate(sent.messages, len(known))
    ]


def text_of(content: str | Sequence[Part] | None, place: str) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    for index, part in enumerate(content):
        if getattr(part, part.type) is None:
            raise missing(f"{place}[{index}].{part.type}")
    return "".join(part.text or part.refusal or "" for part in content)


def attachments_of(content: str | Sequence[Part] | None) -> tuple[str, ...]:
    if content is None or isinstance(content, str):
        return ()
    sent = [part for part in content if part.type not in ("text", "refusal")]
    return tuple(attachment(getattr(part, part.type)) for part in sent)


def _message(item: _Message, index: int) -> Message:
    place = f"messages[{index}]"
    spoken = item.tool_calls or item.refusal or item.function_call or item.audio
    if item.content is None and not (
        item.role == "function" or (item.role == "assistant" and spoken)
    ):
        raise invalid(f"{place}.content", "expected a string or a list of parts, got null", None)
    text = text_of(item.content, f"{place}.content")
    match item.role:
        case "tool":
            if item.tool_call_id is None:
                raise missing(f"{place}.tool_call_id")
            return Message("tool", text, (), item.tool_call_id)
        case "assistant":
            calls = enumerate(item.tool_calls or ())
            made = tuple(_call(call, f"{place}.tool_calls[{at}]") for at, call in calls)
            return Message("assistant", text or item.refusal or "", made)
    role = "system" if item.role == "developer" else item.role
    return Message(role, text, attachments=attachments_of(item.content))


def _call(call: _Call, place: str) -> ToolCall:
    if call.type == "function" and call.function:
        return ToolCall(call.id, call.function.name, call.function.arguments)
    if call.type == "custom" and call.custom:
        return ToolCall(call.id, call.custom.name, call.custom.input)
    raise missing(f"{place}.{call.type}")


def _check_combinations(sent: _Strict) -> None:
    if sent.stream_options is not None and not sent.stream:
        raise invalid("stream_options", "it is only allowed when 'stream' is enabled", None)
    if sent.top_logprobs is not None and not sent.logprobs:
        raise invalid("top_logprobs", "it is only allowed when 'logprobs' is enabled", None)
    if sent.parallel_tool_calls is not None and not sent.tools:
        raise invalid("parallel_tool_calls", "it is only allowed when 'tools' are specified", None)
    if sent.max_tokens and sent.max_completion_tokens:
        reason = "it cannot be set together with 'max_completion_tokens'"
        raise invalid("max_tokens", reason, "invalid_parameter_combination")


def _tool(tool: _Tool, index: int) -> Tool:
    function = tool.function if tool.type == "function" else tool.custom
    if function is None:
        raise missing(f"tools[{index}].{tool.type}")
    param = f"tools[{index}].function.parameters"
    common.check_schema(function.parameters, function.strict, param, "invalid_function_parameters")
    return Tool(
        function.name, function.description or "", function.parameters, tool.type == "custom"
    )


def _read_tool_choice(
    choice: Literal["none", "auto", "required"] | _ToolChoice, request: ChatRequest
) -> None:
    if isinstance(choice, str):
        request.tool_choice = choice
    elif choice.type == "allowed_tools":
        if (allowed := choice.allowed_tools) is None:
            raise missing("tool_choice.allowed_tools")
        names = [tool.function.name for tool in allowed.tools if tool.function]
        common.allow_only(request, allowed.mode, names)
    elif function := choice.function or choice.custom:
        request.tool_choice, request.forced_tool = "required", function.name
    else:
        raise missing(f"tool_choice.{choice.type}")


def _format(wanted: _Format) -> OutputFormat:
    if wanted.type != "json_schema":
        return OutputFormat(wanted.type)
    if wanted.json_schema is None:
        raise missing("response_format.json_schema")
    schema = wanted.json_schema.schema
    common.check_schema(schema, wanted.json_schema.strict, "response_format", None)
    return OutputFormat(wanted.type, schema)
