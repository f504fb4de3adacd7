"""YAML and JSON as people write them, with the line of every value.

Every scalar stays the text that was typed, so `no` and `404` can be phrases. One that YAML would
read as a number, a boolean or null is an `Unquoted`, which also carries that reading.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

import yaml

from practicum.support.errors import InvalidFile, Problem

MAX_DEPTH = 64
MAX_VALUES = 2_000_000
MAX_CHARACTERS = 64_000_000


class Unquoted(str):
    value: int | float | bool | None


class Block(dict[str, "Node"]):
    """A mapping. `lines` gives the line of each key."""

    __slots__ = ("line", "lines")
    line: int
    lines: dict[str, int]


class Items(list["Node"]):
    """A list. `lines` gives the line of each item."""

    __slots__ = ("line", "lines")
    line: int
    lines: list[int]


Node: TypeAlias = str | Block | Items

_READINGS = yaml.SafeLoader("")
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")}
_SURROGATE_PAIR = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w", re.IGNORECASE)
_EXPONENT = re.compile(r"-?\d+(\.\d+)?[eE][+-]?\d+")
_SYNTAX_FIXES = {
    "mapping values are not allowed": "Text that holds a colon needs straight quotes around it. "
    "If there is none, check the indentation.",
    "cannot start any token": "Indent with spaces, not tabs, and quote text that starts "
    "with @, ` or %.",
    "tab character": "Indent with spaces, not tabs.",
    "unexpected end of stream": "A quotation mark is never closed.",
    "unknown escape": "Inside double quotes write a backslash twice, or use single quotes.",
}


def parse_document(text: str, file: str, problems: list[Problem]) -> Node:
    """Duplicate keys are added to `problems`. A fault that stops the reading raises InvalidFile."""
    if _is_json(file):
        # JSON writers split an emoji into two escapes, which YAML does not join.
        text = _SURROGATE_PAIR.sub(_join_surrogates, text)
    try:
        return _Builder(text, file, problems).document()
    except yaml.MarkedYAMLError as error:
        raise InvalidFile([*problems, _syntax_problem(error, text, file)]) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        problem = Problem(file, line, "There is a control character here.", "Delete it.")
        raise InvalidFile([problem]) from None


def plain(node: Node) -> Any:
    """The ordinary YAML reading of a node."""
    if isinstance(node, dict):
        return {key: plain(value) for key, value in node.items()}
    if isinstance(node, list):
        return [plain(value) for value in node]
    return node.value if isinstance(node, Unquoted) else node


def node_of(value: Any, line: int) -> Node:
    """Python data as a document, with all of it on one line."""
    if isinstance(value, Mapping):
        block = Block({str(key): node_of(item, line) for key, item in value.items()})
        block.line, block.lines = line, dict.fromkeys(block, line)
        return block
    if isinstance(value, list | tuple):
        items = Items(node_of(item, line) for item in value)
        items.line, items.lines = line, [line] * len(items)
        return items
    if isinstance(value, int | float | None):
        scalar = Unquoted(json.dumps(value))
        scalar.value = value
        return scalar
    return value if isinstance(value, str) else str(value)


def line_of(node: Node, *path: str | int) -> int | None:
    """The line of the value at `path`, or of the nearest value above it that exists."""
    line = getattr(node, "line", None)
    holder: Any = node
    for part in path:
        with suppress(AttributeError, LookupError, TypeError):
            line, holder = holder.lines[part], holder[part]
    return line


def _is_json(file: str) -> bool:
    return file.lower().endswith(".json")


def _join_surrogates(found: re.Match[str]) -> str:
    return found[0] if found[0] == "\\\\" else str(json.loads(f'"{found[0].lower()}"'))


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, file: str) -> Problem:
    reason = error.problem or "it cannot be read"
    unclosed = "end of stream" in reason or "expected ':'" in reason
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    fix = next(
        (fix for sign, fix in _SYNTAX_FIXES.items() if sign in reason),
        "Check the indentation, brackets and quotes here and on the line above.",
    )
    line = mark.line + 1 if mark else None
    if line and "\xa0" in "".join(text.split("\n")[max(0, line - 2) : line]):
        fix = "There is a no-break space here or on the line above. Type an ordinary one."
    elif _is_json(file):
        fix = "Check the commas, brackets and quotes here and above. JSON has no comments."
    language = "JSON" if _is_json(file) else "YAML"
    return Problem(file, line, f"This is not valid {language}: {reason}.", fix)


@lru_cache(maxsize=4096)
def _read_unquoted(text: str) -> str:
    tag = _READINGS.resolve(yaml.ScalarNode, text, (True, False))
    if tag not in _TYPED_TAGS:
        return text
    scalar = Unquoted(text)
    try:
        scalar.value = _READINGS.yaml_constructors[tag](_READINGS, yaml.ScalarNode(tag, text))
    except ValueError:
        return text
    return scalar


def _read_json_literal(text: str) -> str:
    """YAML takes `3e-1` for text."""
    if not _EXPONENT.fullmatch(text):
        return _read_unquoted(text)
    scalar = Unquoted(text)
    scalar.value = float(text)
    return scalar


class _Builder:
    """Builds from parser events, since PyYAML's own composer has no limit on depth or aliases."""

    def __init__(self, text: str, file: str, problems: list[Problem]) -> None:
        self.next_event: Any = yaml.CSafeLoader(text).get_event
        self.read_unquoted = _read_json_literal if _is_json(file) else _read_unquoted
        self.file = file
        self.problems = problems
        self.anchors: dict[str, tuple[Node, int, int, int]] = {}
        self.values = self.characters = self.deepest = 0

    def document(self) -> Node:
        self.next_event()
        if isinstance(self.next_event(), yaml.StreamEndEvent):
            raise InvalidFile([Problem(self.file, 1, "The file is empty.", "Save it again.")])
        root = self.node(self.next_event(), 0)
        self.next_event()
        if not isinstance(after := self.next_event(), yaml.StreamEndEvent):
            raise self.fatal(after, "A second document starts here.", "Remove the '---' line.")
        return root

    def node(self, event: Any, depth: int) -> Node:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self.alias(event, depth)
        values, characters = self.values, self.characters
        self.values += 1
        if values >= MAX_VALUES:
            raise self.fatal(event, f"The file passes {MAX_VALUES:,} values.", "Split it.")
        node: Node
        if kind is yaml.ScalarEvent:
            self.characters += len(event.value)
            typed = event.implicit[0] or event.tag in _TYPED_TAGS
            node = self.read_unquoted(event.value) if typed else event.value
        else:
            self.reach(event, depth)
            build = self.block if kind is yaml.MappingStartEvent else self.items
            node = build(event.start_mark.line + 1, depth + 1)
        if event.anchor:
            size = self.values - values, self.characters - characters
            self.anchors[event.anchor] = (node, *size, max(0, self.deepest - depth))
        return node

    def reach(self, event: Any, depth: int) -> None:
        if depth > self.deepest:
            self.deepest = depth
            if depth > MAX_DEPTH:
                raise self.fatal(event, f"Nesting passes {MAX_DEPTH} levels.", "Flatten it.")

    def alias(self, event: Any, depth: int) -> Node:
        if event.anchor not in self.anchors:
            message = f"*{event.anchor} refers to nothing complete above it."
            raise self.fatal(event, message, "If this is text, put quotes around it.")
        node, values, characters, height = self.anchors[event.anchor]
        self.values += values
        self.characters += characters
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise self.fatal(event, f"Aliases expand past the limit of {limit}.", "Use fewer.")
        if values > 1:
            self.reach(event, depth + min(height, values))
        return node

    def items(self, line: int, depth: int) -> Items:
        items = Items()
        items.line, items.lines = line, []
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            items.lines.append(event.start_mark.line + 1)
            items.append(self.node(event, depth))
        return items

    def block(self, line: int, depth: int) -> Block:
        block = Block()
        block.line, block.lines = line, {}
        merged: list[Node] = []
        while type(event := self.next_event()) is not yaml.MappingEndEvent:
            key, key_line = self.node(event, depth), event.start_mark.line + 1
            if not isinstance(key, str):
                fix = "Put quotes around text that starts with {{."
                raise self.fatal(event, "A key must be text.", fix)
            value = self.node(self.next_event(), depth)
            if key == "<<" and event.implicit[0]:
                merged += value if isinstance(value, Items) else [value]
            elif key in block:
                message = f"The key '{key}' is here and on line {block.lines[key]}."
                self.problems.append(Problem(self.file, key_line, message, "Keep one of them."))
            else:
                block[str(key)], block.lines[str(key)] = value, key_line
        for source in merged:
            if not isinstance(source, Block):
                raise self.fatal(event, "'<<' can only merge a mapping.", "Check its alias.")
            block.update({key: value for key, value in source.items() if key not in block})
            block.lines = source.lines | block.lines
        return block

    def fatal(self, event: Any, message: str, fix: str) -> InvalidFile:
        problem = Problem(self.file, event.start_mark.line + 1, message, fix)
        return InvalidFile([*self.problems, problem])
