"""Requests to Ollama's /api/chat and /api/generate."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from practicum.chat.request import ChatRequest, Message, OutputFormat, Tool
from practicum.providers.attachments import attachment
from practicum.providers.body import Body, Model, invalid
from practicum.providers.call_ids import Pairing


class _Options(Struct):
    num_predict: float | None = None
    stop: list[str] | None = None
    temperature: float | None = None


class _Settings(Struct, kw_only=True):
    model: Model
    stream: bool | None = None
    format: str | dict[str, Any] | None = None
    options: _Options | None = None
    think: bool | str | None = None
    truncate: bool | None = None
    top_logprobs: Annotated[int, Meta(ge=0, le=20)] | None = None

    def request(self, body: Body, messages: list[Message]) -> ChatRequest:
        options = self.options or _Options()
        limit = int(options.num_predict or 0)
        return ChatRequest(
            "ollama",
            self.model,
            messages,
            self.stream is not False,
            response_format=self._output(),
            max_tokens=limit if limit > 0 else None,
            stop=tuple(options.stop or ()),
            reasoning=self.think is not False,
            field_tokens=body.tokens_in(*filter(body.fields.get, ("tools", "format"))),
            digest=body.digest,
            body=body.fields,
            truncate=bool(self.truncate),
        )

    def _output(self) -> OutputFormat | None:
        if isinstance(self.format, dict):
            return OutputFormat("json_schema", self.format)
        if self.format not in (None, "", "json"):
            raise invalid("format", 'expected "json" or a valid JSON Schema object')
        return OutputFormat("json_object") if self.format else None


class _Called(Struct):
    name: str = ""
    arguments: dict[str, Any] | None = None


class _Call(Struct):
    function: _Called
    id: str | None = None


class _Message(Struct, gc=False):
    role: str = ""
    content: str | None = None
    images: list[str] | None = None
    tool_calls: list[_Call] | None = None
    tool_name: str | None = None
    tool_call_id: str | None = None


class _Function(Struct):
    name: str = ""
    description: str | None = None
    parameters: dict[str, Any] | None = None


class _Tool(Struct):
    function: _Function | None = None


class _Chat(_Settings, kw_only=True):
    messages: list[_Message] | None = None
    tools: list[_Tool] | None = None


class _Generate(_Settings, kw_only=True):
    prompt: str | None = None
    suffix: str | None = None
    system: str | None = None
    images: list[str] | None = None
    context: list[int] | None = None


def decode_chat(body: Body) -> ChatRequest:
    sent, pairing = body.read(_Chat), Pairing()
    request = sent.request(body, [_message(item, pairing) for item in sent.messages or ()])
    functions = [tool.function for tool in sent.tools or () if tool.function]
    request.tools = tuple(
        Tool(item.name, item.description or "", item.parameters) for item in functions if item.name
    )
    return request


def decode_generate(body: Body) -> ChatRequest:
    sent = body.read(_Generate)
    system = [Message("system", sent.system)] if sent.system else []
    asked = Message("user", sent.prompt or "", attachments=_attached(sent.images))
    request = sent.request(body, [*system, asked] if sent.prompt else [])
    request.other_input = (sent.suffix,) if sent.suffix else ()
    return request


def _message(sent: _Message, pairing: Pairing) -> Message:
    role, text = sent.role.lower(), sent.content or ""
    if role == "tool":
        answered = pairing.result(sent.tool_call_id, sent.tool_name)
        return Message(role, text, (), answered, _attached(sent.images))
    if not sent.tool_calls:
        return Message(role, text, (), None, _attached(sent.images))
    pairing.end_round()
    calls = [
        pairing.call(call.id, call.function.name, call.function.arguments or {})
        for call in sent.tool_calls
    ]
    return Message(role, text, tuple(calls))


def _attached(images: list[str] | None) -> tuple[str, ...]:
    return tuple(attachment({"data": image}) for image in images) if images else ()
