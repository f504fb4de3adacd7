"""What OpenAI's APIs share: limits on fields, tool rules and the error envelope."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest, ToolCall
from practicum.providers.api import to_json
from practicum.providers.body import invalid
from practicum.providers.schemas import subschemas

Metadata = Annotated[
    dict[Annotated[str, Meta(max_length=64)], Annotated[str, Meta(max_length=512)]],
    Meta(max_length=16),
]
_JSON_TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")
_ERROR_TYPES = {429: "requests"}
_OUR_OWN_CODES = re.compile(r"invalid_(json|request)|unsupported_media_type")


class CustomCall(ToolCall, frozen=True, gc=False):
    """A call to a tool that takes free text."""


class Sampling(Struct, kw_only=True, gc=False):
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    top_logprobs: Annotated[int, Meta(ge=0, le=20)] | None = None
    metadata: Metadata | None = None
    user: str | None = None
    stream: bool | None = None
    store: bool | None = None
    parallel_tool_calls: bool | None = None


def with_custom_calls(answer: Answer) -> Reply:
    """The tool that was offered decides the form of a call to it."""
    reply = answer.reply
    names = [tool.name for tool in answer.request.tools if tool.free_text] if reply.calls else []
    if not names:
        return reply
    calls = [
        CustomCall(call.id, call.name, call.arguments) if call.name in names else call
        for call in reply.calls
    ]
    return replace(reply, calls=tuple(calls))


def openai_error(refusal: ApiError) -> tuple[int, bytes]:
    status = 400 if refusal.status == 415 else refusal.status
    message, code = refusal.message, refusal.code
    if code == "context_length_exceeded" and (sizes := refusal.details):
        # Frameworks recognise an overflow by these words.
        message = (
            f"This model's maximum context length is {sizes['input_budget']} tokens. "
            f"However, your messages resulted in {sizes['input_tokens']} tokens."
        )
    error = {
        "message": message,
        "type": "server_error"
        if status >= 500
        else _ERROR_TYPES.get(status, "invalid_request_error"),
        "param": refusal.param,
        "code": None if code and _OUR_OWN_CODES.fullmatch(code) else code,
    }
    return status, to_json({"error": error})


def check_tool_choice(request: ChatRequest, offers_tools: bool) -> None:
    if request.tool_choice == "required" and not offers_tools:
        raise invalid("tool_choice", "it is only allowed when 'tools' are specified", None)
    if request.forced_tool and all(tool.name != request.forced_tool for tool in request.tools):
        raise invalid("tool_choice", f"no tool is named '{request.forced_tool}'", None)


def allow_only(request: ChatRequest, mode: Literal["auto", "required"], names: list[str]) -> None:
    """A call that has to be made up goes to the first tool that is allowed."""
    request.tool_choice = mode
    request.tools = tuple(sorted(request.tools, key=lambda tool: tool.name not in names))


def check_json_mode(request: ChatRequest, param: str) -> None:
    wanted = request.response_format
    if wanted is None or wanted.type != "json_object":
        return
    if not any("json" in message.content.lower() for message in request.messages):
        reason = "it must contain the word 'json' in some form, to use the format 'json_object'"
        raise invalid(param, reason, None)


def check_schema(schema: Any, strict: bool | None, param: str, code: str | None) -> None:
    """The rules of structured output that trip real programs."""
    if not isinstance(schema, dict):
        return
    if schema.get("type", "object") != "object":
        raise invalid(param, "the schema must be a JSON Schema of type 'object'", code)
    if strict and "anyOf" in schema:
        raise invalid(param, "in strict mode the top of the schema cannot be 'anyOf'", code)
    for inner, types in subschemas(schema):
        if reason := _mistake(inner, types) or (strict and _strict_mistake(inner, types)):
            raise invalid(param, reason, code)


def _mistake(schema: dict[str, Any], types: list[Any]) -> str | None:
    for kind in types:
        if kind not in _JSON_TYPES:
            return f"{str(kind)[:80]!r} is not one of the types {', '.join(_JSON_TYPES)}"
    if "array" in types and "items" not in schema:
        return "an array's schema is missing 'items'"
    if isinstance(schema.get("required"), bool):
        return "'required' is a list of names, beside 'properties'"
    return None


def _strict_mistake(schema: dict[str, Any], types: list[Any]) -> str | None:
    if "oneOf" in schema:
        return "in strict mode 'oneOf' is not permitted; use 'anyOf'"
    if "object" not in types:
        return None
    if schema.get("additionalProperties") is not False:
        return "in strict mode every object needs 'additionalProperties': false"
    required, properties = schema.get("required"), schema.get("properties")
    for name in properties if isinstance(properties, dict) else ():
        if not isinstance(required, list) or name not in required:
            return f"in strict mode 'required' must list every property; '{name}' is missing"
    return None
