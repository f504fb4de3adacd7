"""OpenAI's moderation route. It flags nothing."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from practicum.chat.text import count_tokens
from practicum.providers.body import Body, Model
from practicum.providers.delivery import reply_json
from practicum.providers.provider import Served

_CATEGORIES = (
    *("harassment", "harassment/threatening", "hate", "hate/threatening"),
    *("illicit", "illicit/violent", "self-harm", "self-harm/instructions", "self-harm/intent"),
    *("sexual", "sexual/minors", "violence", "violence/graphic"),
)
_HARMLESS = {
    "flagged": False,
    "categories": dict.fromkeys(_CATEGORIES, False),
    "category_scores": dict.fromkeys(_CATEGORIES, 0.0001),
    "category_applied_input_types": dict.fromkeys(_CATEGORIES, ("text",)),
}


class _Part(Struct):
    type: Literal["text", "image_url"]
    text: str = ""


class _Request(Struct):
    input: str | Annotated[list[str | _Part], Meta(min_length=1, max_length=2048)]
    model: Model = "omni-moderation-latest"


def moderations(body: Body) -> Served:
    sent = body.read(_Request)
    inputs = [sent.input] if isinstance(sent.input, str) else sent.input
    texts = tuple(item if isinstance(item, str) else item.text for item in inputs)
    # Each string is judged by itself, and a list of parts as one input.
    results = [_HARMLESS] * (len(texts) if isinstance(inputs[0], str) else 1)
    reply = {"id": f"modr-{body.digest[-24:]}", "model": sent.model, "results": results}
    return Served(reply_json(reply), "moderation", texts, sum(map(count_tokens, texts)), sent.model)
