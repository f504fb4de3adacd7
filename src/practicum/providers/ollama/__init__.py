"""Ollama's own API: chat, generate, embeddings and models."""

from practicum.providers.provider import HttpRequest


def claims(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")
