"""Finds the route of a request among those of every provider."""

import re
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

from practicum.providers.anthropic.routes import Anthropic
from practicum.providers.api import Api
from practicum.providers.legacy.routes import Legacy
from practicum.providers.llama_cpp.routes import LlamaCpp
from practicum.providers.openai.routes import OpenAI
from practicum.providers.provider import Dialect, HttpRequest, Provider, Route, ServedModel

#: By the name that a scenario gives.
DIALECTS: dict[str, type[Dialect]] = {"openai": OpenAI, "llama.cpp": LlamaCpp, "legacy": Legacy}
#: Served beside any dialect, at paths of their own.
_OTHERS: tuple[type[Provider], ...] = (Anthropic,)
_NAME = re.compile(r"\{(\w+)(\.\.\.)?\}")


class Router:
    def __init__(self, dialect: str, model: ServedModel) -> None:
        self.dialect = DIALECTS[dialect](model)
        self._others = [provider(model) for provider in _OTHERS]
        self._chats = {
            key.removeprefix("POST "): route
            for provider in (*self._others, self.dialect)
            for key, route in provider.routes.items()
            if route.serve is None and "{" not in key
        }

    def find(self, request: HttpRequest) -> tuple[Route, dict[str, Any]] | None:
        """The route, and the values that the URL gives it: its query, and the names in its path."""
        if request.method == "POST" and (route := self._chats.get(request.path)):
            return route, {}
        asked = f"{request.method} {request.path}"
        for provider in (self._client_of(request), self.dialect):
            for key, route in provider.routes.items():
                if found := _pattern(key).fullmatch(asked):
                    query = dict(parse_qsl(request.query.decode(errors="replace")))
                    return route, query | found.groupdict()
        return None

    def error_format(self, request: HttpRequest) -> Api:
        """The one that the client of a request with no route can read."""
        return self._client_of(request).api

    def _client_of(self, request: HttpRequest) -> Provider:
        return next((other for other in self._others if other.claims(request)), self.dialect)


@cache
def _pattern(key: str) -> re.Pattern[str]:
    return re.compile(_NAME.sub(lambda name: f"(?P<{name[1]}>{'.' if name[2] else '[^/]'}+)", key))
