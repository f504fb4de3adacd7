"""Chat Completions at a deployment. It adds the results of Azure's content filter."""

from typing import Any

from practicum.chat.reply import Answer, ApiError
from practicum.chat.request import ChatRequest
from practicum.providers.api import Api, Event, to_json
from practicum.providers.body import Body
from practicum.providers.openai.chat import OpenAIChat

_SAFE = {
    name: {"filtered": False, "severity": "safe"}
    for name in ("hate", "self_harm", "sexual", "violence")
}
_PROMPT_RESULTS = b',"prompt_filter_results":%b' % to_json(
    [{"prompt_index": 0, "content_filter_results": _SAFE}]
)


def at_deployment(body: Body) -> Body:
    """The body with the deployment as its model, since Azure passes over any other."""
    if "api-version" not in body.from_url:
        raise ApiError(404, "404", "Resource not found. The address needs ?api-version=.")
    return Body(body.fields | {"model": body.from_url["model"]}, body.digest, earlier=body.earlier)


class AzureChat(OpenAIChat):
    choice_extras: dict[str, Any] = {"logprobs": None, "content_filter_results": _SAFE}  # noqa: RUF012

    def model_in(self, body: Body) -> object:
        return body.from_url["model"]

    def decode(self, body: Body) -> ChatRequest:
        return super().decode(at_deployment(body))

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        if refusal.code == "model_not_found":
            refusal = ApiError(404, "DeploymentNotFound", refusal.message)
        return super().error(refusal, correlation_id)

    def plain(self, answer: Answer, note: bytes) -> bytes:
        return super().plain(answer, note)[:-1] + _PROMPT_RESULTS + b"}"

    def events(self, answer: Answer) -> list[Event]:
        """The first chunk has no choices, which trips a program that was only tried on OpenAI."""
        first = b'{"choices":[],%b,"object":"chat.completion.chunk"%b}'
        opening = self.framing.wrap(first % (self.stamp(answer), _PROMPT_RESULTS))
        return [Event(0, opening), *super().events(answer)]

    def whole_stream(self, answer: Answer) -> bytes:
        return Api.whole_stream(self, answer)
