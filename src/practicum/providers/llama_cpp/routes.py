"""The llama.cpp server's routes and quirks."""

from collections.abc import Callable

from practicum.chat.reply import ApiError
from practicum.providers.body import Body
from practicum.providers.delivery import json_delivery, reply_json
from practicum.providers.llama_cpp import documents
from practicum.providers.llama_cpp.chat import LlamaChat
from practicum.providers.openai.routes import OpenAI
from practicum.providers.provider import Route, Served, ServedModel, loading


class LlamaCpp(OpenAI):
    refuses_unpaired_calls = checks_model_name = checks_media_type = False
    stops_at_full_window = True
    server_name = "llama.cpp"
    headers = [*OpenAI.headers, (b"server", server_name.encode())]  # noqa: RUF012  (never changed)

    def __init__(self, model: ServedModel) -> None:
        self.api = LlamaChat(model.name)
        super().__init__(model)
        del self.routes["GET /v1/models/{model...}"]
        self.routes |= {
            "POST /chat/completions": Route(self.api),
            "GET /models": Route(self.api, self.models),
            "GET /metrics": Route(self.api, self.metrics),
            "GET /props": self._document(lambda body: documents.props(model)),
            "POST /apply-template": self._document(documents.apply_template),
            "POST /tokenize": self._document(documents.tokenize),
            "POST /detokenize": self._document(documents.detokenize),
        }

    def embeddings(self, body: Body) -> Served:
        body.fields["model"] = self.model.name
        return super().embeddings(body)

    def models(self, body: Body) -> Served:
        return Served(json_delivery(200, documents.models(self.model)))

    def health(self, body: Body) -> Served:
        if not self.model.ready:
            raise loading()
        return Served(reply_json({"status": "ok"}))

    def metrics(self, body: Body) -> Served:
        raise ApiError(501, None, "This server does not support metrics endpoint.")

    def _document(self, write: Callable[[Body], bytes]) -> Route:
        return Route(self.api, lambda body: Served(json_delivery(200, write(body))))
