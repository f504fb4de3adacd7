"""A request for structured output, and reading the JSON out of a reply."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

import msgspec

Answer = TypeVar("Answer")
Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
PHRASE: Schema = TEXT | {"maxLength": 200}
"""Small local models ramble until they run out of tokens, unless the schema stops them."""


def record(**fields: Schema) -> Schema:
    """An object as OpenAI's strict mode wants it: every field required, and no others."""
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields} | closed


def list_of(item: Schema, most: int) -> Schema:
    return {"type": "array", "items": item, "maxItems": most}


def converter(shape: type[Answer]) -> Callable[[Any], Answer]:
    """A validator that checks types and ranges, and reads "0.5" as a number."""

    def convert(value: Any) -> Answer:
        try:
            return msgspec.convert(value, shape, strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(str(error)) from None

    return convert


@dataclass(frozen=True)
class Prompt(Generic[Answer]):
    name: str
    instructions: str
    material: str
    schema: Schema
    validate: Callable[[Any], Answer]
    """Turns decoded JSON into the answer, or raises a ValueError that the model can act on."""

    def read(self, reply: str) -> Answer:
        """Finds the JSON in a reply that may also hold reasoning, prose or a code fence."""
        text = reply.rpartition("</think>")[2].partition("<think>")[0]
        decoder = json.JSONDecoder(strict=False)
        complaints, read_to = [], 0
        for start in islice(re.finditer(r'\{\s*"', text), 50):
            if start.start() < read_to:
                continue
            try:
                value, read_to = decoder.raw_decode(text, start.start())
            except (ValueError, RecursionError):
                complaints.append("The JSON is cut short or malformed.")
                continue
            try:
                return self.validate(value)
            except ValueError as error:
                complaints.append(str(error))
        raise ValueError(complaints[0] if complaints else "The reply holds no JSON object.")
