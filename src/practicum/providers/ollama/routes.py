"""Ollama's routes. Its copies of OpenAI's and Anthropic's are served by those providers."""

import hashlib
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from practicum.chat.embeddings import embed
from practicum.chat.reply import EPOCH
from practicum.chat.text import count_tokens
from practicum.providers.body import Body, Model
from practicum.providers.delivery import json_delivery, reply_json
from practicum.providers.ollama.chat import OllamaChat, OllamaGenerate, timestamp
from practicum.providers.provider import Provider, Route, Served, ServedModel

DIMENSIONS = 768
#: The release whose API this follows.
VERSION = "0.32.5"
_DETAILS = {
    "parent_model": "",
    "format": "gguf",
    "family": "simulated",
    "families": ["simulated"],
    "parameter_size": "0",
    "quantization_level": "F32",
}


class _Embed(Struct):
    model: Model
    input: str | Annotated[list[str], Meta(max_length=2048)] = ""
    #: The older route's name for one input.
    prompt: str = ""
    dimensions: Annotated[int, Meta(ge=0, le=4096)] | None = None


class Ollama(Provider):
    def __init__(self, model: ServedModel) -> None:
        super().__init__(model)
        self.api = chat = OllamaChat()
        generate = OllamaGenerate()
        self.routes = {
            "POST /api/chat": Route(chat, shortcut=partial(self.load, chat, "messages")),
            "POST /api/generate": Route(generate, shortcut=partial(self.load, generate, "prompt")),
            "POST /api/embed": Route(chat, partial(_embed, model)),
            "POST /api/embeddings": Route(chat, partial(_embed_one, model)),
            "POST /api/show": Route(chat, self.show),
            "POST /api/pull": Route(chat, _pull),
            "GET /api/tags": Route(chat, self.models),
            "GET /api/ps": Route(chat, self.models),
            "GET /api/version": Route(chat, lambda body: Served(reply_json({"version": VERSION}))),
        }

    def load(self, api: OllamaChat, field: str, body: Body) -> Served | None:
        """A request that says nothing only loads the model."""
        if body.fields.get(field):
            return None
        self.model.check_name(name := api.decode(body).model)
        head = {"model": name, "created_at": timestamp(EPOCH)}
        return Served(reply_json(head | api.said("") | {"done": True, "done_reason": "load"}))

    def models(self, body: Body) -> Served:
        name = self.model.name
        listed = {
            "name": name,
            "model": name,
            "modified_at": timestamp(EPOCH),
            "size": 0,
            "digest": hashlib.sha256(name.encode()).hexdigest(),
            "details": _DETAILS,
        }
        return Served(reply_json({"models": [listed]}))

    def show(self, body: Body) -> Served:
        self.model.check_name(body.fields.get("model") or body.fields.get("name"))
        limit = self.model.context.limit
        shown = {
            "modified_at": timestamp(EPOCH),
            "template": "{{ .Tools }}{{ .Prompt }}",
            "details": _DETAILS,
            "model_info": {"general.architecture": "simulated", "simulated.context_length": limit},
            "capabilities": ["completion", "tools", "thinking", "vision"],
        }
        return Served(reply_json(shown))


def _pull(body: Body) -> Served:
    """One line, which is both a whole reply and a whole stream."""
    return Served(json_delivery(200, b'{"status":"success"}\n'))


def _embed(model: ServedModel, body: Body) -> Served:
    sent = body.read(_Embed)
    texts = (sent.input,) * bool(sent.input) if isinstance(sent.input, str) else tuple(sent.input)
    vectors = [list(embed(text, sent.dimensions or DIMENSIONS, model.meanings)) for text in texts]
    tokens = sum(map(count_tokens, texts))
    reply = {"model": sent.model, "embeddings": vectors, "prompt_eval_count": tokens}
    return Served(reply_json(reply), "embeddings", texts, tokens, sent.model)


def _embed_one(model: ServedModel, body: Body) -> Served:
    sent = body.read(_Embed)
    vector = list(embed(sent.prompt, DIMENSIONS, model.meanings)) if sent.prompt else []
    reply = reply_json({"embedding": vector})
    return Served(reply, "embeddings", (sent.prompt,), count_tokens(sent.prompt), sent.model)
