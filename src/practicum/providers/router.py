"""Finds the route of a request among those of every provider."""

import re
from functools import cache
from importlib import import_module
from typing import Any
from urllib.parse import parse_qsl

from practicum.providers import anthropic, azure, gemini, ollama
from practicum.providers.api import Api
from practicum.providers.legacy.routes import Legacy
from practicum.providers.llama_cpp.routes import LlamaCpp
from practicum.providers.openai.routes import OpenAI
from practicum.providers.provider import Dialect, HttpRequest, Provider, Route, ServedModel

#: By the name that a scenario gives.
DIALECTS: dict[str, type[Dialect]] = {"openai": OpenAI, "llama.cpp": LlamaCpp, "legacy": Legacy}
USUAL_DIALECT = "openai"
#: The one that refuses the fewest requests.
LENIENT_DIALECT = "llama.cpp"
#: By the Server header of a real service's response.
DIALECT_OF_SERVER = {kind.server_name: name for name, kind in DIALECTS.items() if kind.server_name}
#: Served beside any dialect. Each folder `claims` its requests, and has this class in `routes`.
_OTHERS = {azure: "Azure", ollama: "Ollama", gemini: "Gemini", anthropic: "Anthropic"}
_NAME = re.compile(r"\{(\w+)(\.\.\.)?\}")


class Router:
    def __init__(self, dialect: str, model: ServedModel) -> None:
        self.dialect = DIALECTS[dialect](model)
        #: Each is imported and made when its first request comes.
        self._others: dict[str, Provider] = {}
        posts = [key for key in self.dialect.routes if key.startswith("POST ") and "{" not in key]
        #: No other provider has these paths, so they need no search.
        self._posts = {key.removeprefix("POST "): self.dialect.routes[key] for key in posts}

    def find(self, request: HttpRequest) -> tuple[Route, dict[str, Any]] | None:
        """The route, and the values that the URL gives it: its query, and the names in its path."""
        if request.method == "POST" and (route := self._posts.get(request.path)):
            return route, {}
        asked = f"{request.method} {request.path}"
        query = dict(parse_qsl(request.query.decode(errors="replace"))) if request.query else {}
        for provider in (self._client_of(request), self.dialect):
            if "{" not in asked and (route := provider.routes.get(asked)):
                return route, query
            for key, route in provider.routes.items():
                if "{" in key and (found := _pattern(key).fullmatch(asked)):
                    return route, query | found.groupdict()
        return None

    def error_format(self, request: HttpRequest) -> Api:
        """The one that the client of a request with no route can read."""
        return self._client_of(request).api

    def _client_of(self, request: HttpRequest) -> Provider:
        for folder, name in _OTHERS.items():
            if folder.claims(request):
                if name not in self._others:
                    kind = getattr(import_module(".routes", folder.__name__), name)
                    self._others[name] = kind(self.dialect.model)
                return self._others[name]
        return self.dialect


@cache
def _pattern(key: str) -> re.Pattern[str]:
    return re.compile(_NAME.sub(lambda name: f"(?P<{name[1]}>{'.' if name[2] else '[^/]'}+)", key))
