"""OpenAI's embeddings format."""

import base64
from array import array
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from practicum.chat.embeddings import embed
from practicum.chat.text import count_tokens
from practicum.providers.api import to_json
from practicum.providers.body import Body, Model, invalid, read_as
from practicum.providers.delivery import json_delivery
from practicum.providers.provider import Served, ServedModel

MAX_INPUT_TOKENS = 8192


class _Request(Struct):
    model: Model
    input: str | Annotated[list[Any], Meta(min_length=1)]
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: Annotated[int, Meta(ge=1, le=3072)] | None = None


def embeddings(model: ServedModel, body: Body) -> Served:
    sent = body.read(_Request)
    single = isinstance(sent.input, str) or type(sent.input[0]) is int
    inputs = read_as([sent.input] if single else sent.input, list[str | list[int]], "input")
    if len(inputs) > 2048:
        raise invalid("input", "it may have at most 2048 items", "array_above_max_length")
    sizes = [count_tokens(item) if isinstance(item, str) else len(item) for item in inputs]
    if min(sizes) == 0 or max(sizes) > MAX_INPUT_TOKENS:
        raise invalid("input", f"each item must have 1 to {MAX_INPUT_TOKENS} tokens", None)
    texts = [item if isinstance(item, str) else " ".join(map(str, item)) for item in inputs]
    dimensions = sent.dimensions or (3072 if sent.model.endswith("3-large") else 1536)
    # Base64 holds little-endian float32, as an array does on every system that we support.
    write = _base64 if sent.encoding_format == "base64" else list
    vectors = (embed(text, dimensions, model.meanings) for text in texts)
    data = [
        {"object": "embedding", "index": index, "embedding": write(vector)}
        for index, vector in enumerate(vectors)
    ]
    usage = {"prompt_tokens": sum(sizes), "total_tokens": sum(sizes)}
    reply = to_json({"object": "list", "data": data, "model": sent.model, "usage": usage})
    return Served(json_delivery(200, reply), "embeddings", tuple(texts), sum(sizes), sent.model)


def _base64(vector: "array[float]") -> str:
    return base64.b64encode(vector).decode()
