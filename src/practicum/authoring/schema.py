"""The JSON Schema that editors check a lab against as it is typed."""

import json
from typing import Any

from practicum.scenario.load import json_schema

_TEMPLATE = {"$ref": "#/$defs/Template"}
_NOTES = ("description", "default")


def schema_text() -> str:
    """The format's own schema describes a lab with its templates filled. This one allows them."""
    schema = json_schema()
    for section in schema["$defs"].values():
        section["properties"] = {
            key: _as_typed(kind) for key, kind in section["properties"].items()
        }
    schema["$defs"]["Template"] = {"type": "string", "pattern": r"\{\{|\{%"}
    return json.dumps(schema, indent=2) + "\n"


def _as_typed(kind: dict[str, Any]) -> dict[str, Any]:
    notes = {key: kind[key] for key in _NOTES if key in kind}
    bare = {key: value for key, value in kind.items() if key not in _NOTES}
    return notes | {"anyOf": [*_alternatives(bare), _TEMPLATE]} if bare else kind


def _alternatives(kind: dict[str, Any]) -> list[dict[str, Any]]:
    if "anyOf" in kind:
        return [each for member in kind["anyOf"] for each in _alternatives(member)]
    if kind.get("type") == "string":
        return [kind | {"type": ["string", "number", "boolean"]}]  # 404 and `no` are read as text
    inner = (key for key in ("items", "additionalProperties") if isinstance(kind.get(key), dict))
    return [kind | {key: _as_typed(kind[key]) for key in inner}]
