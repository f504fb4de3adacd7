"""Whether a tool's JSON Schema says what the lab wants, in whichever way an SDK wrote it."""

import json
import math
from collections.abc import Iterator
from typing import Any

from practicum.grading.mcp_server.replies import part_of

Schema = dict[str, Any]
_MAX_PARTS = 200


def parameter_faults(name: str, wanted: Schema, given: Schema, root: Schema) -> Iterator[str]:
    """Of one property of these two objects, in words."""
    if (found := part_of(given.get("properties"), name)) is None:
        yield f"'{name}' is missing"
        return
    required = given.get("required")
    is_required = isinstance(required, list) and name in required
    if isinstance(needed := wanted.get("required"), list) and is_required != (name in needed):
        yield f"'{name}' must be {'optional' if is_required else 'required'}"
    yield from _faults(f"'{name}'", part_of(wanted.get("properties"), name), found, root)


def parameter_names(wanted: Schema) -> list[str]:
    written = (wanted.get(key) for key in ("properties", "required"))
    names = (name for some in written if isinstance(some, dict | list) for name in some)
    return list(dict.fromkeys(map(str, names)))


def _faults(what: str, wanted: Any, written: Any, root: Schema) -> Iterator[str]:
    if not isinstance(wanted, dict):
        return
    given = flattened(written, root)
    for name in parameter_names(wanted):
        yield from (f"in {what}, {one}" for one in parameter_faults(name, wanted, given, root))
    for key, value in _with_whole_bounds(wanted).items():
        if key == "items":
            yield from _faults(f"each item of {what}", value, given.get(key), root)
        elif key == "description":
            if value and not str(given.get(key) or "").strip():
                yield f"{what} needs a description"
        elif key not in ("properties", "required", "title") and not _same(key, value, given):
            yield f"{what} must have the {key} {json.dumps(value, ensure_ascii=False)}"


def _same(key: str, value: Any, given: Schema) -> bool:
    if key in ("type", "enum"):
        return _choices(value) == _choices(given.get(key))
    return bool(value == given.get(key))


def _choices(value: Any) -> set[str]:
    """Allowing null as well is one way to make a parameter optional."""
    items = value if isinstance(value, list) else [value]
    return {json.dumps(item) for item in items if item not in (None, "null")}


def flattened(schema: Any, root: Schema) -> Schema:
    """With what it refers to, and with its alternatives' types and values joined."""
    flat: Schema = {}
    parts = [schema]
    for part in parts:
        if not isinstance(part, dict) or part.get("type") == "null" or len(parts) > _MAX_PARTS:
            continue
        own = part | ({"enum": [part["const"]]} if "const" in part else {})
        for key, value in own.items():
            if key in ("anyOf", "oneOf", "allOf"):
                parts += value if isinstance(value, list) else []
            elif key == "$ref":
                parts.append(_referred(str(value), root))
            elif key in ("type", "enum"):
                flat.setdefault(key, []).extend(value if isinstance(value, list) else [value])
            else:
                flat.setdefault(key, value)
    return _with_whole_bounds(flat)


def _referred(reference: str, root: Any) -> Any:
    for key in reference.split("/")[1:]:
        root = part_of(root, key)
    return root


def _with_whole_bounds(schema: Schema) -> Schema:
    """For a whole number, more than 0 is the same as at least 1."""
    same = dict(schema)
    if _choices(schema.get("type")) == _choices("integer"):
        for key, plain, step in (
            ("exclusiveMinimum", "minimum", 1),
            ("exclusiveMaximum", "maximum", -1),
        ):
            bound = same.get(key)
            if isinstance(bound, int) or (isinstance(bound, float) and math.isfinite(bound)):
                same[plain] = same.pop(key) + step
    return same
