"""Free chat with a real model behind an OpenAI-style server, such as llama-server or Ollama."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import httpx2
import msgspec
from msgspec import Struct

from practicum.harness.live import is_local, server_root
from practicum.support.errors import PracticumError

T = TypeVar("T")

_DISCOVERY_SECONDS = 5.0
#: A model on a laptop may take minutes to read a long conversation before its first word.
_REPLY_TIMEOUT = httpx2.Timeout(600.0, connect=10.0)
_ADVICE = {
    400: "If the conversation is too long for the model, start a new one.",
    401: "It wants a key. Use your harness: `practicum live --api-key-env NAME`.",
    404: "Check the address and the model's name.",
    503: "It may still be loading the model. Wait, and try again.",
}


class _Model(Struct):
    id: str


class _Models(Struct):
    data: list[_Model] | None


class _Delta(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    error: Any = None


class LiveChat:
    """Cancel the task that reads a reply, and the request is dropped at once."""

    def __init__(self, url: str, model: str) -> None:
        self.url = url
        self.model = model
        #: Whole exchanges only: one that failed or was cancelled is not sent again.
        self.history: list[dict[str, str]] = []
        self.finish_reason: str | None = None

    async def say(self, prompt: str) -> AsyncIterator[str]:
        messages = [*self.history, {"role": "user", "content": prompt}]
        body = {"model": self.model, "messages": messages, "stream": True}
        pieces: list[str] = []
        self.finish_reason = None
        async with _request(self.url, "/v1/chat/completions", body) as response:
            async for event in httpx2.EventSource(response):
                if event.data == "[DONE]":
                    self.finish_reason = self.finish_reason or "stop"
                elif event.data and (piece := self._read(event.data)):
                    pieces.append(piece)
                    yield piece
        if self.finish_reason is None:
            raise PracticumError("The reply broke off before its end.", "Send your message again.")
        self.history = [*messages, {"role": "assistant", "content": "".join(pieces)}]

    def _read(self, data: str) -> str:
        chunk = _decode(self.url, data, _Chunk)
        if chunk.error:
            raise PracticumError(f"The model stopped: {_reason(data)}", "Send your message again.")
        choice = chunk.choices[0] if chunk.choices else _Choice()
        self.finish_reason = choice.finish_reason or self.finish_reason
        return (choice.delta and (choice.delta.content or choice.delta.refusal)) or ""


async def connect(address: str, model: str = "") -> LiveChat:
    """Asks that one address for its models, and only if it is on this computer."""
    try:
        url = server_root(address if "://" in address else f"http://{address.strip()}")
    except ValueError as error:
        raise PracticumError(f"'{address}' is not a model's address.", str(error)) from None
    if not is_local(url):
        if not model:
            message = "Models are looked up only on this computer."
            raise PracticumError(message, "For a server elsewhere, type the model's name too.")
        return LiveChat(url, model)
    async with _request(url, "/v1/models") as response:
        names = [item.id for item in _decode(url, await response.aread(), _Models).data or ()]
    if not names:
        raise PracticumError(f"{url} has no model loaded.", "Load one, and try again.")
    if model and model not in names:
        raise PracticumError(f"There is no model '{model}'.", f"It has: {', '.join(names[:20])}.")
    return LiveChat(url, model or names[0])


@asynccontextmanager
async def _request(url: str, path: str, body: object = None) -> AsyncIterator[httpx2.Response]:
    method, timeout = ("POST", _REPLY_TIMEOUT) if body else ("GET", _DISCOVERY_SECONDS)
    try:
        async with (
            # No proxy for this computer, and no TLS set-up where there is no TLS.
            httpx2.AsyncClient(
                timeout=timeout, trust_env=not is_local(url), verify=url.startswith("https")
            ) as http,
            http.stream(method, url + path, json=body) as response,
        ):
            if not response.is_success:
                status, reason = response.status_code, _reason(await response.aread())
                advice = _ADVICE.get(status, "Look at the server's own output.")
                raise PracticumError(f"The server answered {status}: {reason}", advice)
            yield response
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
        fix = "Start the model's server, then check the address and its port."
        raise PracticumError(f"Nothing answers at {url}.", fix) from error
    except httpx2.HTTPError as error:
        message = f"No whole reply came from {url} ({str(error) or 'it took too long'})."
        raise PracticumError(message, "Check that its server is still running.") from error


def _decode(url: str, data: str | bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except (ValueError, RecursionError) as error:
        message = f"{url} does not answer as a model's server does."
        raise PracticumError(message, "Check the address and its port.") from error


def _reason(data: str | bytes) -> str:
    try:
        error = msgspec.json.decode(data)["error"]
        return str(error["message"] if isinstance(error, dict) else error)[:400]
    except (ValueError, LookupError, TypeError, RecursionError):
        return "it gave no reason."
