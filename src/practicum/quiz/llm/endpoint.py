"""One chat completion over HTTP, with bounded retries."""

import asyncio
import json
import random
import re
import ssl
from functools import cache
from typing import Any

import httpx2
import msgspec

from practicum.quiz.llm.errors import ModelError, ModelRefused, ModelUnavailable
from practicum.quiz.simulation import Usage
from practicum.support.files import MIB
from practicum.support.redaction import REDACTED, redact_text

LONGEST_WAIT = 60.0
LARGEST_REPLY = 4 * MIB

_REFUSALS = {
    401: "Check the API key (OPENAI_API_KEY).",
    402: "Check the account's credit.",
    403: "Check that this key may use this model.",
    404: "Check the model's name, and that the base URL ends as it should (usually in /v1).",
}
# Servers differ on these fields, so one that is named in a refusal is left out from then on.
_OPTIONAL = {
    "response_format": r"response.format|json.schema|structured.output",
    "temperature": "temperature",
    "max_completion_tokens": r"max_completion_tokens|max_tokens|context (?:length|size|window)",
}


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Tokens(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Tokens | None = None


class _TryAgain(Exception):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        self.cause, self.wait = cause, wait


class Endpoint:
    """Belongs to one event loop. `unsupported` and `usage` outlive it."""

    def __init__(
        self,
        base_url: str,
        api_key: str | None,
        *,
        retries: int,
        timeout: float,
        usage: Usage,
        unsupported: set[str],
    ) -> None:
        self._url = _completions_url(base_url)
        self._name = f"The model server at {self._url.netloc.decode()}"
        self._key = (api_key or "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise ModelRefused("The API key holds spaces or odd characters.", "Copy it again.")
        self._retries, self._timeout = retries, timeout
        self._usage, self._unsupported = usage, unsupported
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._http = httpx2.AsyncClient(
            headers=headers, verify=_tls(self._url.scheme), timeout=httpx2.Timeout(None, connect=10)
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def complete(self, request: dict[str, Any]) -> str:
        attempt = 0
        while True:
            try:
                return await self._attempt(request)
            except _TryAgain as failure:
                attempt += 1
                if attempt > self._retries or (failure.wait or 0) > LONGEST_WAIT:
                    message = f"{self._name} {failure.cause} (attempt {attempt})."
                    fix = "Check that it is running and not overloaded, then run again."
                    raise ModelUnavailable(message, fix) from failure.__cause__
                backoff = 0.25 * 2**attempt * random.uniform(0.75, 1)
                await asyncio.sleep(backoff if failure.wait is None else failure.wait)

    async def _attempt(self, request: dict[str, Any]) -> str:
        sent = {name: value for name, value in request.items() if name not in self._unsupported}
        response, body = await self._post(sent)
        status = response.status_code
        if response.is_success:
            return self._content(body)
        detail = self._detail(body)
        cause = f"answered {status}: {detail}".rstrip(": .")
        if status in _REFUSALS or response.is_redirect or b"insufficient_quota" in body:
            fix = _REFUSALS.get(status, _REFUSALS[404 if response.is_redirect else 402])
            raise ModelRefused(f"{self._name} {cause}.", fix)
        if status in (408, 409, 429) or status >= 500:
            raise _TryAgain(cause, _retry_after(response.headers))
        named = {n for n, hint in _OPTIONAL.items() if n in sent and re.search(hint, detail, re.I)}
        if not named:
            raise ModelError(f"{self._name} {cause}.", "Check the model's name and limits.")
        self._unsupported |= named
        return await self._attempt(request)

    async def _post(self, request: dict[str, Any]) -> tuple[httpx2.Response, bytes]:
        self._usage.calls += 1
        body = bytearray()
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._http.stream("POST", self._url, content=json.dumps(request)) as response,
            ):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > LARGEST_REPLY:
                        message = f"{self._name} sent more than {LARGEST_REPLY // MIB} MiB."
                        raise ModelError(message, "Check the base URL.")
        except TimeoutError as error:
            raise _TryAgain(f"gave no reply within {self._timeout:g} s") from error
        except httpx2.HTTPError as error:
            raise _TryAgain(f"could not be reached: {error or type(error).__name__}") from error
        return response, bytes(body)

    def _content(self, body: bytes) -> str:
        try:
            completion = msgspec.json.decode(body, type=_Completion)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise _TryAgain("sent something other than a chat completion") from error
        if tokens := completion.usage:
            self._usage.prompt_tokens += tokens.prompt_tokens or 0
            self._usage.completion_tokens += tokens.completion_tokens or 0
        return next((choice.message.content or "" for choice in completion.choices), "")

    def _detail(self, body: bytes) -> str:
        text = body.decode(errors="replace")
        try:
            error = json.loads(text)["error"]
            text = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError, RecursionError):
            pass
        if len(self._key) >= 8:  # a shorter key is a placeholder, and may be part of a word
            text = text.replace(self._key, REDACTED)
        return "".join(filter(str.isprintable, " ".join(redact_text(text[:1000]).split())[:300]))


@cache
def _tls(scheme: str) -> ssl.SSLContext:
    """Loading the trusted certificates is slow, so it is done once, and only for HTTPS."""
    trusts_nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.create_ssl_context() if scheme == "https" else trusts_nobody


def _completions_url(base_url: str) -> httpx2.URL:
    try:
        url = httpx2.URL(base_url.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        fix = "Write it whole, as in http://127.0.0.1:8080/v1."
        raise ModelRefused("The base URL is not a web address.", fix)
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return url.copy_with(path=f"{path}/chat/completions")


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    return None
