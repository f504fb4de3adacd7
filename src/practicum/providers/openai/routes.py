"""OpenAI's routes, which the other dialects change only where they differ."""

from practicum.chat.reply import EPOCH
from practicum.providers.api import Api
from practicum.providers.body import Body
from practicum.providers.delivery import reply_json
from practicum.providers.legacy.counting import count_chat
from practicum.providers.openai.chat import OpenAIChat
from practicum.providers.openai.compaction import compact
from practicum.providers.openai.completions import Completions
from practicum.providers.openai.embeddings import embeddings
from practicum.providers.openai.moderations import moderations
from practicum.providers.openai.responses import Responses
from practicum.providers.openai.stored_routes import StoredRoutes
from practicum.providers.provider import BACKEND, Dialect, Route, Served, ServedModel
from practicum.version import __version__


class OpenAI(Dialect):
    api: Api = OpenAIChat()
    owner = "practicum"

    def __init__(self, model: ServedModel) -> None:
        super().__init__(model)
        chat = self.api
        self.responses = responses = Responses()
        self.routes = {
            "POST /v1/chat/completions": Route(chat),
            "POST /v1/chat/completions/input_tokens": Route(chat, self.count_chat),
            "POST /v1/completions": Route(Completions()),
            "POST /v1/responses/compact": Route(chat, lambda body: compact(body, responses, model)),
            "POST /v1/responses": Route(responses),
            "POST /v1/responses/input_tokens": Route(chat, self.count_response),
            "POST /v1/embeddings": Route(chat, self.embeddings),
            "POST /v1/moderations": Route(chat, moderations),
            **StoredRoutes(responses).routes(),
            "GET /v1/models": Route(chat, self.models),
            "GET /v1/models/{model...}": Route(chat, self.one_model),
            "GET /health": Route(chat, self.health),
            "GET /v1/health": Route(chat, self.health),
        }

    def count_chat(self, body: Body) -> Served:
        return count_chat(body, self.model)

    def count_response(self, body: Body) -> Served:
        request = self.responses.expand(self.responses.decode(body))
        tokens = self.model.count(request)
        return Served(reply_json({"object": "response.input_tokens", "input_tokens": tokens}))

    def embeddings(self, body: Body) -> Served:
        return embeddings(self.model, body)

    def models(self, body: Body) -> Served:
        return Served(reply_json({"object": "list", "data": [self._described(self.model.name)]}))

    def one_model(self, body: Body) -> Served:
        self.model.check_name(name := body.from_url["model"])
        return Served(reply_json(self._described(name)))

    def health(self, body: Body) -> Served:
        ready = self.model.ready
        report = self._identity() | {
            "status": "ok" if ready else "loading",
            "ready": ready,
            "simulator_version": __version__,
            "model": self.model.name,
        }
        return Served(reply_json(report, 200 if ready else 503))

    def _described(self, name: str) -> dict[str, object]:
        fields = {"id": name, "object": "model", "created": EPOCH, "owned_by": self.owner}
        return self._identity() | fields

    def _identity(self) -> dict[str, object]:
        model = self.model
        return {
            **BACKEND,
            "scenario_id": model.scenario_id,
            "scenario_version": model.scenario_version,
        }
