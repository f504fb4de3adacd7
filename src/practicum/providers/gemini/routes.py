"""Gemini's routes, under any version of the API."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from practicum.chat.embeddings import embed
from practicum.chat.text import count_tokens
from practicum.providers.api import Json
from practicum.providers.body import Body, invalid, read_as
from practicum.providers.call_ids import IssuedCalls
from practicum.providers.delivery import reply_json
from practicum.providers.gemini.generate import GenerateContent
from practicum.providers.gemini.requests import Content, decode_contents
from practicum.providers.gemini.spelling import respelt
from practicum.providers.provider import Provider, Route, Served, ServedModel

DIMENSIONS = 3072
_MODEL = "POST /{version...}/models/{model}"


class _Embed(Struct, rename="camel"):
    content: Content
    output_dimensionality: Annotated[int, Meta(ge=1, le=DIMENSIONS)] = DIMENSIONS


class _Batch(Struct):
    requests: Annotated[list[_Embed], Meta(min_length=1, max_length=100)]


class Gemini(Provider):
    def __init__(self, model: ServedModel) -> None:
        super().__init__(model)
        issued = IssuedCalls()
        self.api = api = GenerateContent(issued, stream=False)
        self.routes = {
            f"{_MODEL}:generateContent": Route(api),
            f"{_MODEL}:streamGenerateContent": Route(GenerateContent(issued, stream=True)),
            f"{_MODEL}:countTokens": Route(api, self.count_tokens),
            f"{_MODEL}:embedContent": Route(api, partial(_embed_one, model)),
            f"{_MODEL}:batchEmbedContents": Route(api, partial(_embed_batch, model)),
            "GET /{version}/models": Route(api, self.models),
            "GET /{version}/models/{model}": Route(api, self.one_model),
        }

    def count_tokens(self, body: Body) -> Served:
        fields = respelt(body.fields)
        inner = read_as(
            fields.get("generateContentRequest", fields), Json, "generateContentRequest"
        )
        request = decode_contents(Body(inner, body.digest, body.from_url))
        return Served(reply_json({"totalTokens": self.model.count(request)}))

    def models(self, body: Body) -> Served:
        return Served(reply_json({"models": [self._described(self.model.name)]}))

    def one_model(self, body: Body) -> Served:
        self.model.check_name(name := body.from_url["model"])
        return Served(reply_json(self._described(name)))

    def _described(self, name: str) -> Json:
        return {
            "name": f"models/{name}",
            "version": "001",
            "displayName": name,
            "inputTokenLimit": self.model.context.limit,
            "outputTokenLimit": self.model.context.limit,
            "supportedGenerationMethods": ["generateContent", "countTokens", "embedContent"],
        }


def _embed_one(model: ServedModel, body: Body) -> Served:
    return _embedded(model, [read_as(respelt(body.fields), _Embed)], body, batch=False)


def _embed_batch(model: ServedModel, body: Body) -> Served:
    return _embedded(model, read_as(respelt(body.fields), _Batch).requests, body, batch=True)


def _embedded(model: ServedModel, requests: list[_Embed], body: Body, *, batch: bool) -> Served:
    if not all(item.content.parts for item in requests):
        raise invalid("content.parts", "it must not be empty")
    texts = tuple(item.content.text("\n") for item in requests)
    pairs = zip(texts, requests, strict=True)
    vectors = [
        {"values": list(embed(text, item.output_dimensionality, model.meanings))}
        for text, item in pairs
    ]
    reply = reply_json({"embeddings": vectors} if batch else {"embedding": vectors[0]})
    return Served(reply, "embeddings", texts, sum(map(count_tokens, texts)), body.from_url["model"])
