"""Anthropic: Messages, token counts and models."""

from practicum.providers.provider import HttpRequest


def claims(request: HttpRequest) -> bool:
    return request.path.startswith("/v1/messages") or b"anthropic-version" in request.headers
