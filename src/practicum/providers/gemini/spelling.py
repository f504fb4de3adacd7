"""Google's JSON may be spelt in several ways. These give the one that we read."""

import re
from typing import Any

#: Their values are the user's own data.
_OPAQUE = frozenset(
    {
        "args",
        "response",
        "parametersJsonSchema",
        "responseJsonSchema",
        "jsonSchema",
        "default",
        "example",
    }
)
#: Their keys are the user's own names.
_NAMED = frozenset({"properties", "defs"})
#: One value may stand for a list of one.
_REPEATED = frozenset({"contents", "parts", "tools", "functionDeclarations", "requests"})
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength")


def respelt(value: Any) -> Any:
    """With keys in camelCase, no nulls, and a list wherever one is meant."""
    if isinstance(value, list):
        return [respelt(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields: dict[str, Any] = {}
    for sent, item in value.items():
        key = _camel(sent) if "_" in sent else sent
        if type(item) is str:
            fields[key] = item
        elif key in _NAMED and isinstance(item, dict):
            fields[key] = {name: respelt(inner) for name, inner in item.items()}
        elif key in _REPEATED and isinstance(item, dict):
            fields[key] = [respelt(item)]
        elif item is not None:
            fields[key] = item if key in _OPAQUE else respelt(item)
    return fields


def json_schema(schema: Any) -> Any:
    """From Google's own form, which has types in capitals, `nullable`, and counts as text."""
    if isinstance(schema, list):
        return [json_schema(inner) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {
        key: value for key, value in schema.items() if key not in ("nullable", "propertyOrdering")
    }
    if isinstance(kind := plain.get("type"), str):
        plain["type"] = [kind.lower(), "null"] if schema.get("nullable") else kind.lower()
    for key, value in plain.items():
        if key in ("items", "anyOf"):
            plain[key] = json_schema(value)
        elif key in _NAMED and isinstance(value, dict):
            plain[key] = {name: json_schema(inner) for name, inner in value.items()}
        elif key in _COUNTS and isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value):
            plain[key] = int(value)
    if "ref" in plain:
        plain["$ref"] = plain.pop("ref")
    return plain


def _camel(key: str) -> str:
    first, *rest = key.split("_")
    return first + "".join(word.capitalize() for word in rest)
