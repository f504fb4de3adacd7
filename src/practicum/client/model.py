"""The client of any OpenAI-style service: its models, a whole reply, or a streamed one."""

import asyncio
import json
import random
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, TypeVar

import httpx2
import msgspec
from msgspec import Struct

from practicum.client.errors import ModelError, ModelRefused, ModelUnavailable
from practicum.client.http import error_message, open_client, retry_after, service_url
from practicum.client.usage import Usage
from practicum.support.files import MIB
from practicum.support.redaction import REDACTED, redact_text

T = TypeVar("T")

LONGEST_WAIT = 60.0
LARGEST_REPLY = 4 * MIB

_REFUSALS = {
    402: "Check the account's credit.",
    403: "Check that this key may use this model.",
    404: "Check the model's name, and that the base URL ends as it should (usually in /v1).",
}
# Services differ on these fields, so one that a refusal names is left out from then on.
_OPTIONAL = {
    "response_format": r"response.format|json.schema|structured.output|output.(config.)?format",
    "temperature": "temperature",
    "max_tokens": r"max_tokens|context (?:length|size|window)",
    "max_completion_tokens": r"max_completion_tokens|max_tokens|context (?:length|size|window)",
}
# Ollama ignores the newer name in silence, whereas OpenAI's models refuse the older one aloud.
# Reasoning counts against the newer limit, so it is the larger.
_LIMITS = {"max_tokens": 8000, "max_completion_tokens": 16000}
_NEWER_LIMIT_ONLY = re.compile(r"(^|\.)(openai\.com|openai\.azure\.com)$")


class Completion(NamedTuple):
    """A reply, or a piece of a streamed one."""

    text: str
    refusal: str = ""
    finish_reason: str | None = None


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Tokens(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Reply(Struct):
    choices: list[_Choice] | None = None
    usage: _Tokens | None = None
    error: Any = None


class _Listed(Struct):
    id: str


class _Models(Struct):
    data: list[_Listed] | None


class _Busy(ModelUnavailable):
    wait: float | None = None


class _BadRequest(ModelError):
    body = ""


class ModelClient:
    """Belongs to one event loop. `usage` and `unsupported` may outlive it.

    `key_advice` says how to give a key, for a service that wants another.
    """

    def __init__(
        self,
        base_url: str,
        api_key: str | None = None,
        *,
        timeout: float,
        retries: int = 0,
        usage: Usage | None = None,
        unsupported: set[str] | None = None,
        key_advice: str = "Check the API key (OPENAI_API_KEY).",
    ) -> None:
        self._url = service_url(base_url, "The base URL")
        self._name = f"The model server at {self._url.netloc.decode()}"
        self._key = (api_key or "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise ModelRefused("The API key holds spaces or odd characters.", "Copy it again.")
        self._retries, self._timeout = retries, timeout
        self._usage = usage or Usage()
        self._unsupported = set() if unsupported is None else unsupported
        if _NEWER_LIMIT_ONLY.search(self._url.host):
            self._unsupported.add("max_tokens")
        self._refusals = _REFUSALS | {401: key_advice}
        self._http = open_client(self._url, httpx2.Timeout(timeout, connect=min(10, timeout)))
        self._http.headers["Content-Type"] = "application/json"
        if self._key:
            self._http.headers["Authorization"] = f"Bearer {self._key}"

    async def aclose(self) -> None:
        await self._http.aclose()

    async def models(self) -> list[str]:
        async with self._request("/models") as response:
            listed = self._decode(await self._body(response), _Models)
        return [model.id for model in listed.data or ()]

    async def stream(self, request: dict[str, Any]) -> AsyncIterator[Completion]:
        async with self._request("/chat/completions", request | {"stream": True}) as response:
            async for event in httpx2.EventSource(response):
                if event.data == "[DONE]":
                    yield Completion("", finish_reason="stop")
                elif event.data:
                    yield self._completion(self._decode(event.data, _Reply))

    async def complete(self, request: dict[str, Any]) -> Completion:
        """With a limit on the reply's length, and with retries after a passing fault."""
        attempt = 0
        while True:
            try:
                return await self._complete_without_refused_fields(request)
            except _Busy as busy:
                attempt += 1
                if attempt > self._retries or (busy.wait or 0) > LONGEST_WAIT:
                    message = f"{busy.message.rstrip('.')} (attempt {attempt})."
                    raise ModelUnavailable(message, busy.fix) from busy.__cause__
                backoff = 0.25 * 2**attempt * random.uniform(0.75, 1)
                await asyncio.sleep(backoff if busy.wait is None else busy.wait)

    async def _complete_without_refused_fields(self, request: dict[str, Any]) -> Completion:
        while True:
            limits = [limit for limit in _LIMITS.items() if limit[0] not in self._unsupported]
            wanted = request | dict(limits[:1])
            sent = {name: value for name, value in wanted.items() if name not in self._unsupported}
            try:
                return await self._complete_once(sent)
            except _BadRequest as refusal:
                if not (refused := _fields_named(refusal.body, sent)):
                    raise ModelError(refusal.message, refusal.fix) from None
                self._unsupported |= refused

    async def _complete_once(self, request: dict[str, Any]) -> Completion:
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._request("/chat/completions", request) as response,
            ):
                reply = self._decode(await self._body(response), _Reply)
        except TimeoutError as error:
            raise self._too_slow() from error
        if reply.choices is None and not reply.error:
            raise self._not_a_model()
        return self._completion(reply)

    @asynccontextmanager
    async def _request(self, path: str, body: object = None) -> AsyncIterator[httpx2.Response]:
        base = self._url.path.rstrip("/").removesuffix("/chat/completions")
        url = self._url.copy_with(path=base + path)
        method, content = ("POST", json.dumps(body)) if body else ("GET", None)
        self._usage.calls += 1
        try:
            async with self._http.stream(method, url, content=content) as response:
                if not response.is_success:
                    text = (await self._body(response)).decode(errors="replace")
                    raise self._failure(response.status_code, text, retry_after(response.headers))
                yield response
        except httpx2.ReadTimeout as error:
            raise self._too_slow() from error
        except httpx2.HTTPError as error:
            raise self._unreachable(error) from error

    async def _body(self, response: httpx2.Response) -> bytes:
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > LARGEST_REPLY:
                message = f"{self._name} sent more than {LARGEST_REPLY // MIB} MiB."
                raise ModelError(message, "Check the base URL.")
        return bytes(body)

    def _decode(self, data: str | bytes, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(data, type=shape)
        except (ValueError, RecursionError) as error:
            raise self._not_a_model() from error

    def _completion(self, reply: _Reply) -> Completion:
        choice = reply.choices[0] if reply.choices else _Choice()
        # A gateway that has already sent status 200 puts its provider's failure in the body.
        if error := reply.error or choice.error:
            code = error.get("code") if isinstance(error, dict) else None
            status = code if isinstance(code, int) and code >= 400 else 500
            raise self._failure(status, json.dumps({"error": error}))
        if tokens := reply.usage:
            self._usage.prompt_tokens += tokens.prompt_tokens or 0
            self._usage.completion_tokens += tokens.completion_tokens or 0
        message = choice.message or choice.delta or _Message()
        return Completion(message.content or "", message.refusal or "", choice.finish_reason)

    def _failure(self, status: int, body: str, wait: float | None = None) -> ModelError:
        reason = self._shown(error_message(body))
        message = f"{self._name} answered {status}: {reason}".rstrip(": .") + "."
        if "insufficient_quota" in body:
            return ModelRefused(message, self._refusals[402])
        if status in self._refusals or status < 400:
            return ModelRefused(message, self._refusals.get(status, self._refusals[404]))
        if status in (408, 409, 429) or status >= 500:
            busy = _Busy(message, "It may still be loading, or be overloaded. Try again later.")
            busy.wait = wait
            return busy
        bad = _BadRequest(message, "Check the model's name, and that the text is not too long.")
        bad.body = body
        return bad

    def _unreachable(self, error: httpx2.HTTPError) -> ModelError:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        if cause:
            fix = "If your network has its own certificate, name that file in SSL_CERT_FILE."
            return ModelRefused(f"{self._name} has a certificate that is not trusted.", fix)
        never_began = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
        what = "could not be reached" if never_began else "gave no whole reply"
        message = f"{self._name} {what}: {str(error).rstrip('.') or type(error).__name__}."
        return _Busy(message, "Check that it is running, and its address and port.")

    def _too_slow(self) -> ModelError:
        message = f"{self._name} gave no reply within {self._timeout:g} s."
        return _Busy(message, "Check that it is running and not overloaded.")

    def _not_a_model(self) -> ModelError:
        message = f"{self._name} does not answer as a model's server does."
        return _Busy(message, "Check the address and its port.")

    def _shown(self, text: str) -> str:
        if len(self._key) >= 8:  # a shorter key is a placeholder, and may be part of a word
            text = text.replace(self._key, REDACTED)
        return "".join(filter(str.isprintable, " ".join(redact_text(text[:1000]).split())[:400]))


def _fields_named(body: str, sent: dict[str, Any]) -> set[str]:
    """The message comes first, since the rest of a body may quote the whole request."""
    for text in (error_message(body), body):
        if named := {n for n in _OPTIONAL.keys() & sent if re.search(_OPTIONAL[n], text, re.I)}:
            return named
    return set()
