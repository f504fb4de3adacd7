"""One HTTP request on uvicorn: reading it within limits, and carrying out a delivery.

ASGI can neither drop a connection nor say at no cost that one is gone, and its `send` costs as
much as the whole engine. So this module works on uvicorn's request cycle itself.
"""

import asyncio
import ipaddress
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from functools import lru_cache
from http.client import responses
from typing import Any
from urllib.parse import urlsplit

from practicum.chat.reply import Refusal
from practicum.chat.text import canonical_json
from practicum.server.lockstep import end_of_stage, move_to_task
from practicum.wire.api import Delivery, Frame, json_delivery
from practicum.wire.delivery import INSTANT_SECONDS

UPLOAD_PAUSE_SECONDS = 10.0
# A shorter wait is slept through, which is cheaper than watching for the client to leave.
_WATCHED_WAIT = 0.25
_STATUS_LINES = {
    status: f"HTTP/1.1 {status} {responses.get(status, '')}\r\n".encode()
    for status in range(100, 600)
}
_CLOSE = (b"connection", b"close")

Service = Callable[["Call"], Coroutine[Any, Any, None]]


class ClientLeft(Exception):
    pass


def reply_json(value: object, status: int = 200) -> Delivery:
    return json_delivery(status, canonical_json(value))


@lru_cache(maxsize=64)
def is_loopback(authority: bytes) -> bool:
    """For the value of a Host or an Origin header."""
    text = authority.decode("latin-1")
    try:
        name = urlsplit(text if "//" in text else f"//{text}").hostname or ""
        return (
            name == "localhost"
            or name.endswith(".localhost")
            or ipaddress.ip_address(name).is_loopback
        )
    except ValueError:
        return False


class Call:
    __slots__ = ("_cycle", "_has_task", "headers", "method", "path", "query", "started")

    def __init__(self, cycle: Any, *, has_task: bool) -> None:
        scope = cycle.scope
        self.started = time.monotonic()
        self.method: str = "GET" if scope["method"] == "HEAD" else scope["method"]
        self.path: str = scope["path"]
        self.query: bytes = scope["query_string"]
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        self._cycle = cycle
        self._has_task = has_task

    def refuse_foreign(self, *, any_host: bool = False, pages: bool = False) -> None:
        """Keeps out web pages, and the host names that DNS rebinding points at loopback."""
        if not any_host and not is_loopback(self.headers.get(b"host", b"localhost")):
            raise Refusal(
                403, "forbidden_host", "Call this server as 127.0.0.1 or localhost.", "Host"
            )
        origin = self.headers.get(b"origin")
        if origin is not None and not (pages and is_loopback(origin)):
            message = (
                "Only a page served from loopback may call the model, and only its own routes."
            )
            raise Refusal(403, "forbidden_origin", message, "Origin")

    async def read(self, limit: int) -> bytes:
        if not self._cycle.more_body:
            body = bytes(self._cycle.body)
            if len(body) > limit:
                raise _too_large(limit)
            return body
        if int(self.headers.get(b"content-length", 0)) > limit:
            raise _too_large(limit)
        await self._prepare_to_wait()
        parts = bytearray()
        while True:
            try:
                async with asyncio.timeout(UPLOAD_PAUSE_SECONDS):
                    message = await self._cycle.receive()
            except TimeoutError:
                self._cycle.keep_alive = False
                reason = f"No more of the body came for {UPLOAD_PAUSE_SECONDS:g} seconds."
                raise Refusal(408, "request_timeout", reason) from None
            if message["type"] == "http.disconnect":
                raise ClientLeft
            parts += message["body"]
            if len(parts) > limit:
                raise _too_large(limit)
            if not message["more_body"]:
                return bytes(parts)

    def require_length(self) -> None:
        if b"content-length" not in self.headers and b"transfer-encoding" not in self.headers:
            raise Refusal(411, "content_length_required", "Send a body, with its Content-Length.")

    def require_json(self) -> None:
        sent = self.headers.get(b"content-type", b"")
        if (
            sent != b"application/json"
            and sent.split(b";")[0].strip().lower() != b"application/json"
        ):
            message = "Send the body as JSON, with the header Content-Type: application/json."
            raise Refusal(415, "unsupported_media_type", message)

    async def deliver(self, delivery: Delivery) -> bool:
        """Whether the client stayed for all of it."""
        frames, cycle, sent = delivery.frames, self._cycle, 0
        head = self._head(delivery) if delivery.status else b""
        await end_of_stage()
        while sent < len(frames):
            frame = frames[sent]
            if frame.due >= INSTANT_SECONDS:
                await self._wait_until(self.started + frame.due)
            if cycle.flow.write_paused:
                await self._prepare_to_wait()
                await cycle.flow.drain()
            data, sent = self._due(frames, sent) if len(frames) > 1 else (frame.data, 1)
            if not self._write(delivery, head, data, sent == len(frames)):
                return False
            head = b""
        return True

    async def relay(self, delivery: Delivery, source: AsyncIterator[bytes]) -> bool:
        """Like `deliver`, for a body that is still on its way from elsewhere."""
        self._write(delivery, self._head(delivery), b"", False)
        async for data in source:
            await self._cycle.flow.drain()
            if not self._write(delivery, b"", data, False):
                return False
        return self._write(delivery, b"", b"", True)

    def _head(self, delivery: Delivery) -> bytes:
        cycle, headers = self._cycle, delivery.headers
        end = b"\r\n\r\n"
        if delivery.chunked and cycle.scope["http_version"] == "1.0":
            delivery.chunked = False
        elif delivery.chunked:
            end = b"\r\ntransfer-encoding: chunked" + end
        if _CLOSE in headers:
            cycle.keep_alive = False
        elif not cycle.keep_alive or self.headers.get(b"connection") == b"close":
            cycle.keep_alive = False
            end = b"\r\nconnection: close" + end
        return _STATUS_LINES[delivery.status] + b"\r\n".join(map(b": ".join, headers)) + end

    def _write(self, delivery: Delivery, head: bytes, data: bytes, last: bool) -> bool:
        cycle = self._cycle
        transport = cycle.transport
        if cycle.disconnected or transport.is_closing():
            cycle.disconnected = True
            return False
        if cycle.scope["method"] == "HEAD":
            transport.write(head)
        elif delivery.chunked:
            end = b"0\r\n\r\n" if last and not delivery.abort else b""
            transport.write(
                b"%b%x\r\n%b\r\n%b" % (head, len(data), data, end) if data else head + end
            )
        else:
            transport.write(head + data)
        cycle.response_started = True
        if last:
            cycle.response_complete = True
            if delivery.abort or not cycle.keep_alive:
                transport.close()
            cycle.on_response()
        return True

    def _due(self, frames: list[Frame], first: int) -> tuple[bytes, int]:
        """The frames that are due together, joined into one write."""
        horizon = max(frames[first].due, time.monotonic() - self.started) + INSTANT_SECONDS
        last = first + 1
        while last < len(frames) and frames[last].due < horizon:
            last += 1
        return b"".join([frame.data for frame in frames[first:last]]), last

    async def _prepare_to_wait(self) -> None:
        if not self._has_task:
            self._has_task = True
            await move_to_task()

    async def _wait_until(self, moment: float) -> None:
        await self._prepare_to_wait()
        wait = moment - time.monotonic()
        if wait > _WATCHED_WAIT:
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    while (await self._cycle.receive())["type"] != "http.disconnect":
                        pass
        elif wait > 0:
            await asyncio.sleep(wait)


def _too_large(limit: int) -> Refusal:
    message = f"The body is larger than the limit of {limit:,} bytes."
    return Refusal(413, "request_too_large", message)
