"""Where the recorder sends each request."""

import os
import re
from types import ModuleType
from typing import Self
from urllib.parse import quote

import httpx2

from practicum.chat.reply import ApiError
from practicum.client.http import service_url
from practicum.providers import anthropic, azure, gemini, ollama
from practicum.server.http import Request

BARE_PATHS = ("/chat/completions", "/completions", "/responses", "/messages", "/embeddings")
#: Ollama also has OpenAI's routes. Before one of those, this says that Ollama's is meant.
TO_OLLAMA = "/ollama"
#: For each provider, the variables that name its address, and the address without them.
_USUAL: dict[ModuleType | None, tuple[tuple[str, ...], str]] = {
    azure: (("AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"), ""),
    ollama: (("OLLAMA_HOST", "OLLAMA_API_BASE", "OLLAMA_BASE_URL"), "http://127.0.0.1:11434"),
    gemini: (
        ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"),
        "https://generativelanguage.googleapis.com",
    ),
    anthropic: (
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
        "https://api.anthropic.com",
    ),
    None: (("OPENAI_BASE_URL", "OPENAI_API_BASE"), "https://api.openai.com/v1"),
}


class Upstreams:
    def __init__(self, typed: dict[ModuleType | None, tuple[str, str]]) -> None:
        """An address, and the setting that it came from. None stands for any other provider."""
        self._typed = typed

    @classmethod
    def one(cls, typed: str, setting: str) -> Self:
        service_url(typed, setting)
        return cls({None: (typed, setting)})

    @classmethod
    def usual(cls) -> Self:
        """Those that the SDKs would call, as the environment is now."""
        typed = {}
        for provider, (names, default) in _USUAL.items():
            name = next(filter(os.environ.get, names), names[0])
            typed[provider] = os.environ.get(name) or default, name
        return cls(typed)

    def base(self, request: Request) -> httpx2.URL:
        """Raises PracticumError if the request's provider has no usable address.

        It takes TO_OLLAMA off the request's path.
        """
        provider = next(kind for kind in self._typed if kind is None or kind.claims(request))
        if ollama in self._typed and request.path.startswith(f"{TO_OLLAMA}/"):
            provider, request.path = ollama, request.path.removeprefix(TO_OLLAMA)
        typed, setting = self._typed[provider]
        if provider is ollama and "://" not in typed:
            typed = f"http://{typed}" + ":11434" * (":" not in typed)
        return service_url(typed, setting)


def address(upstream: httpx2.URL, request: Request) -> httpx2.URL:
    """An upstream whose path has a version in it stands for our /v1."""
    base, path = upstream.path.rstrip("/"), request.path
    if path.startswith("/v1beta/"):
        base = base.removesuffix("/v1beta").removesuffix("/v1")
    elif not path.startswith("/v1/"):
        base = base if path in BARE_PATHS else base.removesuffix("/v1")
    elif re.search(r"/v\d", base):
        path = path.removeprefix("/v1")
    query = b"&".join(filter(None, (upstream.query, request.query)))
    try:
        return upstream.copy_with(path=quote(base + path, "/:"), query=query or None)
    except (httpx2.InvalidURL, ValueError):
        raise ApiError(400, None, "The request's path is not valid in a web address.") from None
