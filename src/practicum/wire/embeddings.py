"""OpenAI's embeddings format."""

import base64
from array import array
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from practicum.chat.text import count_tokens
from practicum.wire.api import to_json
from practicum.wire.body import Body, invalid, read_as
from practicum.wire.openai_common import Model

MAX_INPUT_TOKENS = 8192


class _Request(Struct):
    model: Model
    input: str | Annotated[list[Any], Meta(min_length=1)]
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: Annotated[int, Meta(ge=1, le=3072)] | None = None


class EmbeddingRequest(NamedTuple):
    model: str
    texts: list[str]
    tokens: int
    dimensions: int
    packed: bool


def decode_embeddings(body: Body) -> EmbeddingRequest:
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
    packed = sent.encoding_format == "base64"
    return EmbeddingRequest(sent.model, texts, sum(sizes), dimensions, packed)


def encode_embeddings(request: EmbeddingRequest, vectors: Sequence["array[float]"]) -> bytes:
    def written(vector: "array[float]") -> str | list[float]:
        if request.packed:
            # The format is little-endian float32, as an array is on every system that we support.
            return base64.b64encode(vector).decode()
        return list(vector)

    data = [
        {"object": "embedding", "index": index, "embedding": written(vector)}
        for index, vector in enumerate(vectors)
    ]
    usage = {"prompt_tokens": request.tokens, "total_tokens": request.tokens}
    return to_json({"object": "list", "data": data, "model": request.model, "usage": usage})
