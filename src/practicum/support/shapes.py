"""Checks a YAML document against msgspec types, and reports every fault with its line.

msgspec itself stops at the first fault, and cannot know that an unquoted `no` was meant as text.
A value with a fault is left out of the result, so that later checks can run on the rest.
"""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from msgspec import inspect as kinds

from practicum.support.errors import Problem, did_you_mean
from practicum.support.yaml_document import Block, Items, Node, Unquoted

_BROKEN: Any = object()
_CURLY_QUOTES = "“”‘’„«»"


def check_shape(
    document: Node, shape: type, file: str, problems: list[Problem], free: Callable[[Node], Any]
) -> Any:
    """Plain data that `msgspec.convert` accepts if no problem was added. `free` reads `Any`."""
    checker = _Checker(file, problems, free)
    data = checker.read(_describe(shape), document, getattr(document, "line", 1), "the file")
    return {} if data is _BROKEN else data


def is_curly_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] in _CURLY_QUOTES and text[-1] in _CURLY_QUOTES


_describe = cache(kinds.type_info)


@cache
def _fields(shape: type) -> tuple[dict[str, kinds.Type], list[str]]:
    struct: Any = _describe(shape)
    by_name = {field.encode_name: field.type for field in struct.fields}
    return by_name, [field.encode_name for field in struct.fields if field.required]


def _bare(kind: kinds.Type) -> kinds.Type:
    return kind.type if isinstance(kind, kinds.Metadata) else kind


def _fits(kind: kinds.Type, node: Node) -> bool:
    """Whether a union's member is the one that the author had in mind."""
    value = node.value if isinstance(node, Unquoted) else node
    match _bare(kind):
        case kinds.StructType() | kinds.DictType():
            return isinstance(node, Block)
        case kinds.ListType():
            return isinstance(node, Items)
        case kinds.BoolType():
            return isinstance(value, bool)
        case kinds.IntType() | kinds.FloatType():
            return type(value) in (int, float)
        case kinds.StrType() | kinds.LiteralType():
            return isinstance(node, str)
    return False


class _Checker:
    def __init__(self, file: str, problems: list[Problem], free: Callable[[Node], Any]) -> None:
        self.file = file
        self.problems = problems
        self.free = free
        self.readers: dict[type, Callable[[Any, Node, int, str], Any]] = {
            kinds.StructType: self.struct,
            kinds.DictType: self.mapping,
            kinds.ListType: self.items,
            kinds.UnionType: self.union,
            kinds.Metadata: self.described,
            kinds.StrType: self.text,
            kinds.IntType: self.number,
            kinds.FloatType: self.number,
            kinds.BoolType: self.flag,
            kinds.LiteralType: self.choice,
            kinds.AnyType: lambda kind, node, line, name: self.free(node),
        }

    def read(self, kind: kinds.Type, node: Node, line: int, name: str) -> Any:
        return self.readers[type(kind)](kind, node, line, name)

    def fault(self, line: int, message: str, fix: str = "") -> Any:
        self.problems.append(Problem(self.file, line, message, fix))
        return _BROKEN

    def struct(self, kind: kinds.StructType, node: Node, line: int, name: str) -> Any:
        fields, required = _fields(kind.cls)
        if not isinstance(node, Block):
            fix = f"Give it keys such as {', '.join((required or list(fields))[:4])}."
            return self.fault(line, f"Expected `key: value` pairs for {name}.", fix)
        data, given = {}, set()
        for key, value in node.items():
            at = node.lines[key]
            if is_guess := key not in fields:
                key = self.unknown_key(key, node, fields, name)
            if not key or (type(value) is Unquoted and value.value is None):
                continue
            given.add(key)
            before = len(self.problems)
            if (result := self.read(fields[key], value, at, f"'{key}'")) is not _BROKEN:
                data[key] = result
            elif is_guess:
                # The value does not fit the key that was suggested, so that was not meant.
                fix = f"The keys allowed here are: {', '.join(fields)}."
                self.problems[before - 1 :] = [self.problems[before - 1]._replace(fix=fix)]
        for key in required:
            if key not in given:
                fix = f'Add `{key}: ...`; empty text is written "".'
                self.fault(node.lines.get(key, line), f"'{key}' is missing from {name}.", fix)
        return data

    def unknown_key(self, key: str, node: Block, fields: dict[str, Any], name: str) -> str:
        """The key that was probably meant, so that one slip is reported once."""
        suggestion = did_you_mean(key, (field for field in fields if field not in node))
        if suggestion:
            fix = suggestion
        elif node[key] == "" and isinstance(node[key], Unquoted):
            fix = "Inside { }, text that holds a comma needs straight quotes around it."
        elif " " in key:
            fix = "Text that holds a colon needs straight quotes around it."
        else:
            fix = f"The keys allowed here are: {', '.join(fields)}."
        self.fault(node.lines[key], f"Unknown key '{key}' in {name}.", fix)
        return suggestion.split("'")[1] if suggestion else ""

    def mapping(self, kind: kinds.DictType, node: Node, line: int, name: str) -> Any:
        if not isinstance(node, Block):
            return self.fault(line, f"Expected `name: value` pairs for {name}.")
        self.count(kind, node, line, name)
        data = {}
        for key, value in node.items():
            self.read(kind.key_type, key, node.lines[key], f"a name in {name}")
            result = self.read(kind.value_type, value, node.lines[key], f"'{key}'")
            data[key] = None if result is _BROKEN else result
        return data

    def items(self, kind: kinds.ListType, node: Node, line: int, name: str) -> Any:
        if not isinstance(node, Items):
            fix = "Write [first, second], or put each item on its own line after '- '."
            return self.fault(line, f"Expected a list for {name}.", fix)
        self.count(kind, node, line, name)
        inner = f"an item of {name}"
        results = [
            self.read(kind.item_type, *at, inner) for at in zip(node, node.lines, strict=True)
        ]
        return [None if result is _BROKEN else result for result in results]

    def count(self, kind: Any, node: Block | Items, line: int, name: str) -> None:
        if len(node) < (kind.min_length or 0):
            self.fault(line, f"Too few items in {name}.", f"Give at least {kind.min_length}.")
        elif kind.max_length is not None and len(node) > kind.max_length:
            self.fault(line, f"Too many items in {name}.", f"Give at most {kind.max_length}.")

    def union(self, kind: kinds.UnionType, node: Node, line: int, name: str) -> Any:
        members = kind.types
        if len(members) == 2 and kind.includes_none:
            return self.read(members[0], node, line, name)
        chosen = next((member for member in members if _fits(member, node)), members[0])
        return self.read(chosen, node, line, name)

    def described(self, kind: kinds.Metadata, node: Node, line: int, name: str) -> Any:
        notes = kind.extra or {}
        before = len(self.problems)
        result = self.read(kind.type, node, line, name)
        if "fix" in notes and result is _BROKEN and not self.problems[before].fix:
            self.problems[before] = self.problems[before]._replace(fix=notes["fix"])
        if notes.get("unique") and isinstance(result, list) and len(set(result)) < len(result):
            self.fault(line, f"An item is repeated in {name}.", "List each only once.")
        return result

    def text(self, kind: kinds.StrType, node: Node, line: int, name: str) -> Any:
        if not isinstance(node, str):
            fix = "Text that holds a colon, or starts with [ or {, needs straight quotes around it."
            return self.fault(line, f"Expected text for {name}.", fix)
        if len(node) < (kind.min_length or 0):
            fix = f"Give it at least {kind.min_length} character(s)."
            return self.fault(line, f"The text for {name} is too short.", fix)
        if kind.max_length is not None and len(node) > kind.max_length:
            fix = f"Keep it to {kind.max_length:,} characters."
            return self.fault(line, f"The text for {name} is too long.", fix)
        if kind.pattern and not re.fullmatch(kind.pattern, node):
            return self.fault(line, f"{node[:80]!r} is not allowed for {name}.", _requote(node))
        return str(node)

    def number(self, kind: Any, node: Node, line: int, name: str) -> Any:
        value: Any = node.value if isinstance(node, Unquoted) else None
        whole = isinstance(kind, kinds.IntType)
        if type(value) not in (int, float) or abs(value) > 1e300 or math.isnan(value):
            fix = "Write digits with no quotes or unit, and a point for decimals."
            return self.fault(line, f"Expected a number for {name}.", fix)
        if whole and value % 1:
            return self.fault(line, f"Expected a whole number for {name}.", "Round it.")
        for broken, rule in (
            (kind.ge is not None and value < kind.ge, f"at least {kind.ge}"),
            (kind.gt is not None and value <= kind.gt, f"more than {kind.gt}"),
            (kind.le is not None and value > kind.le, f"at most {kind.le}"),
        ):
            if broken:
                return self.fault(line, f"{value} is out of range for {name}.", f"Make it {rule}.")
        return value

    def flag(self, kind: kinds.BoolType, node: Node, line: int, name: str) -> Any:
        if isinstance(node, Unquoted) and isinstance(node.value, bool):
            return node.value
        return self.fault(line, f"Expected true or false for {name}.", "Write it without quotes.")

    def choice(self, kind: kinds.LiteralType, node: Node, line: int, name: str) -> Any:
        allowed = {str(value): value for value in kind.values}
        if isinstance(node, str) and node in allowed:
            return allowed[node]
        text = str(node)[:80]
        fix = _requote(text) or did_you_mean(text, allowed) or f"Use one of: {', '.join(allowed)}."
        return self.fault(line, f"{text!r} is not allowed for {name}.", fix)


def _requote(text: str) -> str:
    return "Replace the curly quotes with straight ones." if is_curly_quoted(text) else ""
