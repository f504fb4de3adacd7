"""A request body as JSON, and its fields checked with errors that name them."""

import codecs
import hashlib
import json
import re
from typing import Annotated, Any, TypeVar

import msgspec

from practicum.chat.reply import ApiError
from practicum.chat.request import Message
from practicum.chat.text import canonical_json, count_tokens

T = TypeVar("T")
Name = Annotated[str, msgspec.Meta(pattern=r"^[a-zA-Z0-9_-]+\Z", max_length=128)]
Positive = Annotated[int, msgspec.Meta(ge=1, le=2**53)]
Model = Annotated[str, msgspec.Meta(min_length=1, max_length=512)]

_decode = msgspec.json.Decoder().decode
_SURROGATE = re.compile("[\ud800-\udfff]")
_MISSING = re.compile(r"missing required field `(\w+)`")
_BOUND = re.compile(r"Expected `(int|float)` ([<>])")
_FIELD_OR_ITEM = re.compile(r"(\w+)(?:[.\[](\d{1,9}))?")
_MAX_PART_CHARACTERS = 20_000
TOO_DEEP = "The body is nested too deeply; the limit is about 900 levels."


class EarlierTurns(msgspec.Struct, eq=False):
    """The start of a conversation, which the requests that begin with it share."""

    sent: list[Any]
    #: The first of them, as Chat Completions has already read and checked them.
    messages: list[Message]


class Body(msgspec.Struct, gc=False):
    fields: dict[str, Any]
    digest: str
    #: The query, and the names in the route's path, such as the model.
    from_url: dict[str, str] = {}
    earlier: EarlierTurns | None = None

    def read(self, shape: type[T]) -> T:
        return read_as(self.fields, shape)

    def tokens_in(self, *names: str) -> tuple[tuple[str, int], ...]:
        counts: tuple[tuple[str, int], ...] = ()
        for name in names:
            if name in self.fields:
                counts += ((name, count_tokens(canonical_json(self.fields[name]))),)
        return counts


def parse_body(data: bytes, from_url: dict[str, str] | None = None) -> Body:
    fields = parse_object(data)
    return Body(fields, digest_of(fields), from_url or {})


def digest_of(value: object) -> str:
    try:
        return f"sha256:{hashlib.sha256(canonical_json(value)).hexdigest()}"
    except RecursionError:
        raise ApiError(400, "invalid_json", TOO_DEEP) from None


def parse_object(data: bytes) -> dict[str, Any]:
    try:
        fields = _decode(data.removeprefix(codecs.BOM_UTF8))
    except RecursionError:
        raise ApiError(400, "invalid_json", TOO_DEEP) from None
    except ValueError as error:
        if b"\\ud" in data.lower() and (place := _find_surrogate(data)):
            message = f"'{place}' holds half of a character (a lone surrogate), which is not valid."
            raise ApiError(400, "invalid_json", message, place) from None
        raise ApiError(400, "invalid_json", f"The body is not valid JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise ApiError(400, "invalid_request", "The body must be a JSON object.")
    return fields


def part_named(data: bytes, param: str) -> str:
    """As JSON, the field that an error's `param` begins with, or its item: `messages[2]`."""
    if not (place := _FIELD_OR_ITEM.match(param)):
        return ""
    try:
        value = parse_object(data)[place[1]]
        return json.dumps(value[int(place[2])] if place[2] else value)[:_MAX_PART_CHARACTERS]
    except (ApiError, LookupError, TypeError, RecursionError):
        return ""


def read_as(value: Any, shape: type[T], prefix: str = "") -> T:
    """`prefix` is the place of `value` in the body."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise _refusal(str(error), prefix) from None


def json_object(arguments: str) -> dict[str, Any]:
    """For a format in which arguments are always an object: those cut short arrive empty."""
    try:
        return msgspec.json.decode(arguments, type=dict[str, Any])
    except msgspec.DecodeError:
        return {}


def invalid(param: str, reason: str, code: str | None = "invalid_value") -> ApiError:
    return ApiError(400, code, f"Invalid '{param}': {reason}.", param)


def missing(param: str) -> ApiError:
    message = f"Missing required parameter: '{param}'."
    return ApiError(400, "missing_required_parameter", message, param)


def _refusal(error: str, prefix: str) -> ApiError:
    reason, found, place = error.rpartition(" - at `")
    if not found:
        reason, place = error, ""
    param = (prefix + place.partition("$")[2].rstrip("`")).lstrip(".")
    if absent := _MISSING.search(reason):
        return missing(f"{param}.{absent[1]}".lstrip("."))
    code = "invalid_type" if ", got " in reason else "invalid_value"
    if bound := _BOUND.match(reason):
        side = "below_min" if bound[2] == ">" else "above_max"
        code = f"{'integer' if bound[1] == 'int' else 'decimal'}_{side}_value"
    elif reason.startswith("Expected `array` of length"):
        code = "empty_array" if ">=" in reason else "array_above_max_length"
    return invalid(param, (reason[0].lower() + reason[1:200]).replace("`", ""), code)


def _find_surrogate(data: bytes) -> str | None:
    try:
        queue: list[tuple[str, Any]] = [("", json.loads(data))]
    except (ValueError, RecursionError):
        return None
    for place, value in queue:
        if isinstance(value, str) and _SURROGATE.search(value):
            return _SURROGATE.sub("?", place.lstrip("."))
        if isinstance(value, dict):
            queue += [(f"{place}.{key}"[-200:], item) for key, item in value.items()]
        elif isinstance(value, list):
            queue += [(f"{place}[{index}]"[-200:], item) for index, item in enumerate(value)]
    return None
