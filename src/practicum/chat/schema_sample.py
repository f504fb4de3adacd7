"""A seeded value that fits a JSON Schema, for structured output and forced tool calls."""

import math
import random
from collections.abc import Callable
from typing import Any

from practicum.chat.patterns import matching

MAX_VALUES = 10_000
_WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "inlet", "larch"]
_FORMATS = {
    "date": "2024-03-14",
    "date-time": "2024-03-14T09:30:00Z",
    "time": "09:30:00Z",
    "duration": "PT30M",
    "email": "reader@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/",
    "uuid": "3f2b8c1e-5d4a-4c6b-9e7f-0a1b2c3d4e5f",
}
_TYPES: dict[str, list[type]] = {
    "string": [str],
    "integer": [int],
    "number": [int, float],
    "boolean": [bool],
    "array": [list],
    "object": [dict],
}
# Past this depth a recursive schema takes its shortest way out.
_SHALLOW = 4
_PATTERN_COST = 10


class UnusableSchema(ValueError):
    pass


def sample(schema: Any, seed: str) -> Any:
    return _Sampler(schema, seed).whole()


def filled_with(schema: Any, text: str, *, high: bool) -> Any:
    """Its free strings are `text`. All else is first, lowest and false, or the reverse."""
    return _Filler(schema, text, high).whole()


def misfits(schema: Any, value: dict[str, Any]) -> list[str]:
    """What keeps an object from fitting, in words. It looks no deeper than its properties."""
    declared = properties_of(schema)
    required = schema.get("required") if isinstance(schema, dict) else None
    needed = required if isinstance(required, list) else []
    faults = [f"'{name}' is missing" for name in map(str, needed) if name not in value]
    for name, item in value.items():
        inner = declared.get(name)
        kind = inner.get("type") if isinstance(inner, dict) else None
        if name not in declared and declared and schema.get("additionalProperties") is False:
            faults.append(f"there is no '{name}'")
        elif isinstance(kind, str) and type(item) not in _TYPES.get(kind, [type(item)]):
            faults.append(f"'{name}' must be of type {kind}")
    return faults


def properties_of(schema: Any) -> dict[str, Any]:
    declared = schema.get("properties") if isinstance(schema, dict) else None
    return declared if isinstance(declared, dict) else {}


class _Sampler:
    usual_items = 2

    def __init__(self, root: Any, seed: str) -> None:
        self.root = root
        self.chance = random.Random(seed)
        self.left = MAX_VALUES

    def whole(self) -> Any:
        try:
            return self.value(self.root, 0)
        except UnusableSchema:
            raise
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
            raise UnusableSchema(f"it is not a valid JSON Schema ({error})") from error

    def between(self, low: int, high: int) -> int:
        return self.chance.randint(low, high)

    def flag(self) -> bool:
        return self.chance.random() < 0.5

    def words(self) -> str:
        return self.chance.choice(_WORDS)

    def value(self, schema: Any, depth: int) -> Any:
        self.spend(1 if depth < 60 else MAX_VALUES)
        if not isinstance(schema, dict):
            return {}
        if "const" in schema:
            return schema["const"]
        if choices := schema.get("enum") or schema.get("examples"):
            return choices[self.between(0, len(choices) - 1)]
        if (inner := self.unwrap(schema, depth)) is not None:
            return self.value(inner, depth + 1)
        kind = schema.get("type") or ("object" if "properties" in schema else "string")
        if isinstance(kind, list):
            kind = min(kind, key=lambda name: (name == "null") != (depth > _SHALLOW))
        makers: dict[str, Callable[[dict[str, Any], int], Any]] = {
            "object": self.mapping,
            "array": self.array,
            "string": self.string,
            "integer": self.number,
            "number": self.number,
            "boolean": lambda *_: self.flag(),
            "null": lambda *_: None,
        }
        return makers[kind]({**schema, "type": kind}, depth)

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise UnusableSchema(f"a value that fits it would have over {MAX_VALUES:,} parts")

    def unwrap(self, schema: dict[str, Any], depth: int) -> Any:
        if "$ref" in schema:
            target = self.root
            for name in schema["$ref"].split("/")[1:]:
                target = target[name.replace("~1", "/").replace("~0", "~")]
            return target
        if branches := schema.get("anyOf") or schema.get("oneOf"):
            deep = depth > _SHALLOW
            return min(branches, key=lambda branch: (branch.get("type") == "null") != deep)
        if parts := schema.get("allOf"):
            merged = {key: value for key, value in schema.items() if key != "allOf"}
            for part in parts:
                part = self.unwrap(part, depth) if "$ref" in part else part
                properties = merged.get("properties", {}) | part.get("properties", {})
                required = merged.get("required", []) + part.get("required", [])
                merged |= part | ({"properties": properties} if properties else {})
                merged["required"] = required
            return merged
        return None

    def mapping(self, schema: dict[str, Any], depth: int) -> dict[str, Any]:
        required = schema.get("required", ())
        return {
            name: self.value(inner, depth + 1)
            for name, inner in schema.get("properties", {}).items()
            if depth <= _SHALLOW or name in required
        }

    def array(self, schema: dict[str, Any], depth: int) -> list[Any]:
        if "prefixItems" in schema:
            return [self.value(inner, depth + 1) for inner in schema["prefixItems"]]
        usual = 0 if depth > _SHALLOW else 1 if schema.get("uniqueItems") else self.usual_items
        count = max(schema.get("minItems", 0), min(usual, schema.get("maxItems", usual)))
        items: list[Any] = []
        while len(items) < count:
            item = self.value(schema.get("items", {}), depth + 1)
            if not schema.get("uniqueItems") or item not in items:
                items.append(item)
        return items

    def string(self, schema: dict[str, Any], depth: int) -> str:
        if "pattern" in schema and isinstance(schema.get("default"), str):
            return str(schema["default"])
        shortest = max(0, schema.get("minLength", 0))
        self.spend(shortest // 100)
        text = _FORMATS.get(schema.get("format", "")) or self.words()
        text = text.ljust(shortest, "a")[: schema.get("maxLength")]
        if "pattern" not in schema:
            return text
        seed = str(self.chance.random())
        self.spend(_PATTERN_COST)
        return matching(schema["pattern"], text, shortest, schema.get("maxLength"), seed)

    def number(self, schema: dict[str, Any], depth: int) -> int | float:
        low = schema.get("minimum", schema.get("exclusiveMinimum"))
        high = schema.get("maximum", schema.get("exclusiveMaximum"))
        if low is None:
            low = 1 if high is None or high > 2 else high - 100
        if high is None:
            high = low + 100
        if schema["type"] == "number" and "multipleOf" not in schema:
            return float(low + (high - low) * self.between(1, 7) / 8)
        step: int | float = schema.get("multipleOf", 1)
        first = (
            math.floor(low / step) + 1 if "exclusiveMinimum" in schema else math.ceil(low / step)
        )
        last = (
            math.ceil(high / step) - 1 if "exclusiveMaximum" in schema else math.floor(high / step)
        )
        return self.between(first, min(last, first + 100)) * step


class _Filler(_Sampler):
    usual_items = 1

    def __init__(self, root: Any, text: str, high: bool) -> None:
        super().__init__(root, "")
        self.text = text
        self.high = high

    def between(self, low: int, high: int) -> int:
        return high if self.high else low

    def flag(self) -> bool:
        return self.high

    def words(self) -> str:
        return self.text
