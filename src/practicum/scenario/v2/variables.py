"""Draws a lab's variables from a seed, and fills them into its document."""

import json
import math
import random
import re
from typing import Any

import msgspec

from practicum.scenario.common import is_template
from practicum.scenario.findings import Findings, Place
from practicum.scenario.from_python import Function
from practicum.scenario.v2 import spec
from practicum.support.shapes import check_shape
from practicum.support.yaml_document import Block, Items, Node, Unquoted, node_of

_JSON_LITERAL = re.compile(r"true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?")
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_SETTINGS = ("variables", "seed", "templates")
#: These are the same on every seed.
UNFILLED = (*_SETTINGS, "provides", "entry", "questions", "write_up")


def as_json(node: Node) -> Any:
    """Only what JSON would read as a number, boolean or null is one: `no` and `007` are text."""
    if isinstance(node, dict):
        return {key: as_json(value) for key, value in node.items()}
    if isinstance(node, list):
        return [as_json(value) for value in node]
    if isinstance(node, Unquoted) and _JSON_LITERAL.fullmatch(node):
        return json.loads(node)
    return node if isinstance(node, Function) else str(node)


class Filler:
    def __init__(self, found: Findings, document: Block, seed: int | None) -> None:
        self.found = found
        self.values: dict[str, Any] = {}
        self.work_done = 0
        settings = Block({key: document[key] for key in _SETTINGS if key in document})
        settings.line, settings.lines = document.line, document.lines
        before = len(found.errors)
        data = check_shape(settings, spec.Variables, found.file, found.errors, as_json)
        self.seed: int = data.get("seed", 1) if seed is None else seed
        # With broken variables, every template would add an error of its own.
        self.enabled: bool = data.get("templates", True) and len(found.errors) == before
        if len(found.errors) == before:
            variables = msgspec.convert(data, spec.Variables, strict=False).variables
            for name, variable in variables.items():
                place = ("variables", name)
                drawn = node_of(self._draw(place, variable), found.line(place) or 1)
                self.values[name] = as_json(self.fill(drawn, place))

    def fill_document(self, document: Block) -> Block:
        filled = Block(document)
        for key in document:
            if key not in UNFILLED and (key != "data" or isinstance(document[key], Block)):
                filled[key] = self.fill(document[key], (key,))
        filled.line, filled.lines = document.line, document.lines
        return filled

    def fill(self, node: Node, place: Place) -> Node:
        if not self.enabled:
            return node
        if isinstance(node, str):
            return self._evaluate(node, place) if is_template(node) else node
        if isinstance(node, Block):
            block = Block({key: self.fill(value, (*place, key)) for key, value in node.items()})
            block.line, block.lines = node.line, node.lines
            return block
        items = Items(self.fill(value, (*place, index)) for index, value in enumerate(node))
        items.line, items.lines = node.line, node.lines
        return items

    def fill_file(self, text: str, name: str, place: Place) -> str:
        """A fault is reported at `place`, with the file's name."""
        errors, before = self.found.errors, len(self.found.errors)
        # The brackets keep a lone expression from being read as a value of another type.
        filled = str(self.fill(f"[{text}]", place))[1:-1]
        fix = "For a folder that has no templates, write {folder: ..., templates: false}."
        errors[before:] = [
            item._replace(message=f"In {name}: {item.message}", fix=f"{item.fix} {fix}")
            for item in errors[before:]
        ]
        return filled

    def _evaluate(self, source: str, place: Place) -> Node:
        from practicum.scenario.templates import Budget, TemplateFault, evaluate, needs_arguments

        budget = Budget(self.work_done)
        try:
            is_outcome = place[0] == "tools" and {"result", "error"} & {*place[2:]}
            if is_outcome and needs_arguments(source, self.values):
                return source  # it is worked out when the tool is called
            value = evaluate(source, self.values, budget)
        except TemplateFault as fault:
            self.found.error(place, str(fault), fault.fix)
            if budget.is_spent:
                self.found.raise_errors()
            return source
        finally:
            self.work_done = budget.used
        return node_of(value, self.found.line(place) or 1)

    def _draw(self, place: Place, variable: spec.Variable) -> Any:
        name = str(place[-1])
        if sum(way is not None for way in msgspec.structs.astuple(variable)) != 1:
            fix = "Give it one of choice, integer, decimal, code or value."
            self.found.error(place, f"The variable '{name}' needs one way to get its value.", fix)
        elif variable.choice:
            return variable.choice[self._pick(name, len(variable.choice))]
        elif variable.code:
            chance = random.Random(f"{name}|{self.seed}")
            return "".join(chance.choices(_CODE_LETTERS, k=variable.code))
        elif ends := variable.integer:
            return min(ends) + self._pick(name, max(ends) - min(ends) + 1)
        elif variable.decimal:
            low, high = sorted(round(end * 100) for end in variable.decimal)
            return (low + self._pick(name, high - low + 1)) / 100
        return variable.value

    def _pick(self, name: str, count: int) -> int:
        """Seeds 1 to `count` all pick differently, so a hard-coded value fails on the next seed."""
        cycle, turn = divmod(self.seed - 1, count)
        chance = random.Random(f"{name}|{cycle}")
        offset, stride = (int(chance.random() * count) for _ in range(2))
        while math.gcd(stride, count) != 1:
            stride += 1
        return (offset + stride * turn) % count
