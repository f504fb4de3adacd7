"""Anthropic's routes."""

from practicum.providers.anthropic.messages import Messages
from practicum.providers.anthropic.requests import decode_messages
from practicum.providers.body import Body
from practicum.providers.delivery import reply_json
from practicum.providers.provider import Provider, Route, Served, ServedModel


class Anthropic(Provider):
    def __init__(self, model: ServedModel) -> None:
        super().__init__(model)
        self.api = Messages()
        self.routes = {
            "POST /v1/messages": Route(self.api),
            "POST /v1/messages/count_tokens": Route(self.api, self.count_tokens),
            "GET /v1/models": Route(self.api, self.models),
            "GET /v1/models/{model...}": Route(self.api, self.one_model),
        }

    def count_tokens(self, body: Body) -> Served:
        tokens = self.model.count(decode_messages(body, counting=True))
        return Served(reply_json({"input_tokens": tokens}))

    def models(self, body: Body) -> Served:
        name = self.model.name
        page = {"data": [_described(name)], "has_more": False, "first_id": name, "last_id": name}
        return Served(reply_json(page))

    def one_model(self, body: Body) -> Served:
        self.model.check_name(name := body.from_url["model"])
        return Served(reply_json(_described(name)))


def _described(name: str) -> dict[str, str]:
    return {
        "type": "model",
        "id": name,
        "display_name": name,
        "created_at": "2023-11-14T22:13:20Z",
        "lifecycle": "active",
    }
