"""Azure OpenAI's routes: deployments, and OpenAI's own under /openai and /openai/v1."""

from practicum.providers.azure.chat import AzureChat, at_deployment
from practicum.providers.openai.embeddings import embeddings
from practicum.providers.openai.routes import OpenAI
from practicum.providers.provider import Provider, Route, ServedModel

_DEPLOYMENT = "POST /openai/deployments/{model}"


class Azure(Provider):
    api = AzureChat()

    def __init__(self, model: ServedModel) -> None:
        super().__init__(model)
        self.routes = {
            key.replace(" /v1/", prefix): route
            for key, route in OpenAI(model).routes.items()
            for prefix in (" /openai/v1/", " /openai/")
            if " /v1/" in key
        } | {
            f"{_DEPLOYMENT}/chat/completions": Route(self.api),
            f"{_DEPLOYMENT}/embeddings": Route(
                self.api, lambda body: embeddings(model, at_deployment(body))
            ),
        }
