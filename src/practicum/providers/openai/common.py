"""What OpenAI's APIs share: limits on fields, tool rules and the error envelope."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest
from practicum.providers.api import to_json
from practicum.providers.body import invalid

_ERROR_TYPES = {429: "requests"}
_OUR_OWN_CODES = re.compile(r"invalid_(json|request)|unsupported_media_type")


class Sampling(Struct, kw_only=True, gc=False):
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    top_logprobs: Annotated[int, Meta(ge=0, le=20)] | None = None
    metadata: dict[str, str] | None = None
    user: str | None = None
    stream: bool | None = None
    store: bool | None = None
    parallel_tool_calls: bool | None = None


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
    for inner in _object_schemas(schema) if strict else ():
        if inner.get("additionalProperties") is not False:
            reason = "in strict mode every object needs 'additionalProperties': false"
            raise invalid(param, reason, code)
        required, properties = inner.get("required"), inner.get("properties")
        for name in properties if isinstance(properties, dict) else ():
            if not isinstance(required, list) or name not in required:
                reason = f"in strict mode 'required' must list every property; '{name}' is missing"
                raise invalid(param, reason, code)


def _object_schemas(root: dict[str, Any]) -> Iterator[dict[str, Any]]:
    queue: list[Any] = [root]
    for schema in queue:
        if not isinstance(schema, dict):
            continue
        if schema.get("type") == "object":
            yield schema
        queue.append(schema.get("items"))
        for key in ("properties", "$defs", "definitions", "anyOf"):
            children = schema.get(key)
            if isinstance(children, dict | list):
                queue += children.values() if isinstance(children, dict) else children
