"""Google's Gemini API: generating content, embeddings, token counts and models."""

import re

from practicum.providers.provider import HttpRequest

_OWN_PATH = re.compile(r"/v1(alpha|beta).*|.*/models/[^/]+:\w+(Contents?|Tokens)")


def claims(request: HttpRequest) -> bool:
    return b"x-goog-api-key" in request.headers or bool(_OWN_PATH.fullmatch(request.path))
