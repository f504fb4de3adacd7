"""Walks a JSON Schema, for the rules that services set on one."""

from collections.abc import Iterator
from typing import Any

_ONE = frozenset({"items", "additionalProperties", "not"})
_MANY = frozenset({"properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"})


def subschemas(root: dict[str, Any]) -> Iterator[tuple[dict[str, Any], list[Any]]]:
    """The schema and each inside it, with the types that it allows."""
    queue: list[Any] = [root]
    for schema in queue:
        if not isinstance(schema, dict):
            continue
        kind = schema.get("type", [])
        yield schema, kind if isinstance(kind, list) else [kind]
        for key, inner in schema.items():
            if key in _ONE:
                queue.append(inner)
            elif key in _MANY and isinstance(inner, dict | list):
                queue += inner.values() if isinstance(inner, dict) else inner
