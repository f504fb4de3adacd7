"""Azure OpenAI: OpenAI's formats at other paths, with the model named as a deployment."""

from practicum.providers.provider import HttpRequest


def claims(request: HttpRequest) -> bool:
    return request.path.startswith("/openai/")
