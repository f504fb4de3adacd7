"""What a provider is: its routes, and what it needs to know of the model that it serves."""

import re
import time
from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct

from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest
from practicum.chat.tokens import Context, prompt_tokens
from practicum.providers.api import Api
from practicum.providers.body import Body
from practicum.providers.delivery import Delivery, Headers

BACKEND = {"backend": "simulator"}


class HttpRequest(Protocol):
    method: str
    path: str
    query: bytes
    #: The names are in lower case.
    headers: dict[bytes, bytes]


class ServedModel(Struct, frozen=True, kw_only=True):
    name: str
    context: Context
    #: Further names that it answers to, or None if it answers to any.
    other_names: tuple[str, ...] | None = None
    scenario_id: str = ""
    scenario_version: str = ""
    #: When it has finished loading, on the monotonic clock.
    ready_at: float = 0.0
    #: Words that are embedded as another word.
    meanings: dict[str, str] = {}

    @property
    def ready(self) -> bool:
        return time.monotonic() >= self.ready_at

    def check_name(self, sent: object) -> None:
        """What is not a name at all is left for the format's own checks."""
        if self.other_names is None or sent == self.name or sent in self.other_names:
            return
        # Ollama answers to NAME:latest as to NAME, on all its routes.
        if sent and isinstance(sent, str) and sent != f"{self.name}:latest":
            reason = f"This scenario serves `{self.name}`."
            message = f"The model `{sent[:128]}` does not exist. {reason}"
            raise ApiError(404, "model_not_found", message, "model")

    def count(self, request: ChatRequest) -> int:
        return prompt_tokens(request, self.context.counts_calls)


class Served(Struct, frozen=True):
    """A request that holds no conversation, with its response, whatever the provider."""

    delivery: Delivery
    kind: Literal["embeddings", "moderation", "other"] = "other"
    texts: tuple[str, ...] = ()
    tokens: int = 0
    model: str = ""


class Route(Struct, frozen=True, gc=False):
    #: Words its errors.
    api: Api
    #: None for a chat route, whose requests `api` reads and the simulator answers.
    serve: Callable[[Body], Served] | None = None
    #: False if a POST may come with nothing in it.
    needs_body: bool = True
    #: For a chat route: the response to a request that needs no reply from the model, or None.
    shortcut: Callable[[Body], Served | None] | None = None


class Provider:
    #: By method and path, as in "GET /v1/models". A `{name}` in a path, or a `{name...}` that may
    #: hold slashes, reaches the route in `Body.from_url`.
    routes: dict[str, Route]
    #: Words the errors of a request that has no route.
    api: Api

    def __init__(self, model: ServedModel) -> None:
        self.model = model


class Dialect(Provider):
    """The provider that a scenario imitates. Its quirks hold on every other provider's routes."""

    #: A tool call with no result, or a result with no call, gets an HTTP error.
    refuses_unpaired_calls = True
    #: Each format's own checks of past tool calls are made.
    checks_tool_rounds = True
    #: A reply is cut short where the context window ends.
    stops_at_full_window = False
    #: The Server header by which a recorder knows the real one.
    server_name: str | None = None
    checks_model_name = True
    checks_media_type = True
    headers: Headers = [(b"x-cit-backend", b"simulator")]  # noqa: RUF012  (never changed)


def loading() -> ApiError:
    return ApiError(503, "model_loading", "The model is still loading. Try again shortly.")


def no_such_route(request: HttpRequest) -> ApiError:
    method, path = request.method, request.path
    if method not in ("GET", "POST"):
        return ApiError(405, "unsupported_method", f"There is no route for {method} here.")
    hint = " The path has /v1 twice." if path.startswith("/v1/v1/") else ""
    if re.fullmatch("/((chat/)?completions|responses|messages|embeddings|models)", path):
        hint = f" Did you mean /v1{path}?"
    return ApiError(404, "unsupported_endpoint", f"There is no {method} {path[:200]}.{hint}")
