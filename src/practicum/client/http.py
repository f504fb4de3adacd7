"""What everything that calls a model's service shares: its address, proxies and its complaints."""

import math
import ssl
from contextlib import suppress
from functools import cache
from typing import Any

import httpx2
import msgspec

from practicum.client.errors import ModelRefused
from practicum.harness.live import is_local

_DEEPEST_GATEWAY = 4


def service_url(typed: str, what: str) -> httpx2.URL:
    """`what` is the setting that the address came from, as a message names it."""
    try:
        url = httpx2.URL(typed.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        fix = "Write it whole, as in https://api.openai.com/v1 or http://127.0.0.1:8080/v1."
        raise ModelRefused(f"{what} is not a web address (http or https).", fix)
    return url


def open_client(url: httpx2.URL, timeout: httpx2.Timeout) -> httpx2.AsyncClient:
    """A proxy cannot reach this computer, and should not see its prompts."""
    try:
        return httpx2.AsyncClient(
            timeout=timeout, verify=_tls(url.scheme), trust_env=not is_local(str(url))
        )
    except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
        raise ModelRefused(
            f"The proxy or certificate settings cannot be used: {error}",
            "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.",
        ) from error


@cache
def _tls(scheme: str) -> ssl.SSLContext:
    """Loading the trusted certificates is slow, so it is done once, and only for HTTPS."""
    trusts_nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.create_ssl_context() if scheme == "https" else trusts_nobody


def retry_after(headers: httpx2.Headers) -> float | None:
    """In seconds."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) / per_second) < math.inf:
                return seconds
    return None


def error_message(body: str) -> str:
    """The reason in an error's body, followed by that of the provider behind a gateway."""
    reasons: list[str] = []
    while body and len(reasons) < _DEEPEST_GATEWAY:
        reason, body = _one_error(body)
        reasons.append(reason.rstrip(". "))
    return ": ".join(filter(None, reasons))


def _one_error(body: str) -> tuple[str, str]:
    """The message, and the provider's own body where OpenRouter passes one on."""
    try:
        payload: Any = msgspec.json.decode(body)
        payload = payload[0] if isinstance(payload, list) else payload  # as Gemini sends it
        error = payload.get("error", payload)
        if not isinstance(error, dict):
            return str(error), ""
        inner = (error.get("metadata") or {}).get("raw") or ""
        text = inner if isinstance(inner, str) else msgspec.json.encode(inner).decode()
        return str(error["message"]), text
    except (ValueError, LookupError, AttributeError, RecursionError):
        return body, ""
