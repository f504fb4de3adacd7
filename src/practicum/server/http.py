"""What a service sees of HTTP: whole requests, and one way to answer each."""

import ipaddress
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import lru_cache
from typing import Any, Protocol
from urllib.parse import urlsplit

from msgspec import Struct

from practicum.chat.reply import ApiError
from practicum.providers.delivery import Delivery
from practicum.support.files import MIB

#: Told, once a response is over, whether the client stayed for all of it.
Finished = Callable[[bool], None]
Handling = Coroutine[Any, Any, None]


class Channel(Protocol):
    """The connection on which a request came."""

    closed: bool

    def send(self, request: "Request", delivery: Delivery, finished: Finished | None) -> None: ...

    async def relay(
        self, request: "Request", delivery: Delivery, source: AsyncIterator[bytes]
    ) -> bool: ...

    def start_task(self, handling: Handling) -> None: ...

    def abort(self) -> None: ...


class Request(Struct, eq=False):
    """Its methods may be called only on the server's thread."""

    channel: Channel
    #: HEAD is given as GET, and the body of its response is left out.
    method: str
    path: str
    query: bytes
    #: The names are in lower case.
    headers: dict[bytes, bytes]
    body: bytes = b""
    #: When its last byte came, on the monotonic clock. Frames are due from then.
    started: float = 0.0
    #: Why it did not arrive whole: it is too large, too slow or not HTTP, or the client left (499).
    error: ApiError | None = None
    head_only: bool = False
    keep_alive: bool = True
    takes_chunks: bool = True

    def check(self, *, any_host: bool = False, pages: bool = False) -> None:
        """Every service calls this first. It raises ApiError for a request that is not whole, that
        comes from a web page, or that names a host which DNS rebinding points at loopback."""
        if not any_host and not is_loopback(self.headers.get(b"host", b"localhost")):
            message = "Use 127.0.0.1 or localhost in this server's address."
            raise ApiError(403, "forbidden_host", message, "Host")
        origin = self.headers.get(b"origin")
        if origin is not None and not (pages and is_loopback(origin)):
            message = (
                "A web page may call only the model's routes, and only if it is served from this "
                "computer."
            )
            raise ApiError(403, "forbidden_origin", message, "Origin")
        if self.error:
            raise self.error

    @property
    def client_left(self) -> bool:
        return self.channel.closed

    def respond(self, delivery: Delivery, finished: Finished | None = None) -> None:
        """Call it once, now or later. It returns at once, and frames go out when they are due."""
        self.channel.send(self, delivery, finished)

    async def relay(self, delivery: Delivery, source: AsyncIterator[bytes]) -> bool:
        """Like `respond`, for a body that is still on its way. True if the client got it all."""
        return await self.channel.relay(self, delivery, source)

    def require_length(self) -> None:
        if b"content-length" not in self.headers and b"transfer-encoding" not in self.headers:
            raise ApiError(411, "content_length_required", "Send a body, with its Content-Length.")

    def require_json(self) -> None:
        sent = self.headers.get(b"content-type", b"")
        if (
            sent != b"application/json"
            and sent.split(b";")[0].strip().lower() != b"application/json"
        ):
            message = "Send the body as JSON, with the header Content-Type: application/json."
            raise ApiError(415, "unsupported_media_type", message)


class Service:
    """Override `handle`, or `serve` to take the requests that are ready together."""

    max_body_bytes = MIB

    def handle(self, request: Request) -> Handling | None:
        """May be `async`, and then runs as a task."""
        raise NotImplementedError

    def serve(self, requests: list[Request]) -> None:
        for request in requests:
            try:
                if handling := self.handle(request):
                    request.channel.start_task(handling)
            except Exception as error:
                report_failure(error)
                request.channel.abort()

    async def close(self) -> None:
        """The server has stopped."""


def report_failure(error: BaseException) -> None:
    logging.getLogger("practicum").error("The simulator failed on a request.", exc_info=error)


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
