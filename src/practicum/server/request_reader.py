"""Turns a connection's bytes into whole requests, within limits of size. httptools parses them."""

import re
import time
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import unquote_to_bytes

import httptools

from practicum.chat.reply import ApiError
from practicum.server.http import Channel, Request

MAX_HEAD_BYTES = 64 * 1024
_BAD_LENGTH = re.compile(rb"(?im)^content-length:(?![ \t]*\d{1,18}[ \t]*\r?$)")


class RequestReader:
    """The `on_` methods are the parser's callbacks."""

    def __init__(
        self, channel: Channel, max_body: Callable[[], int], arrived: Callable[[Request], None]
    ) -> None:
        self._channel, self._max_body, self._arrived = channel, max_body, arrived
        self._parser = httptools.HttpRequestParser(self)
        #: Part of a request has come, and the rest has not.
        self.mid_request = False
        #: The request whose body is being read.
        self.reading: Request | None = None
        #: Nothing more on this connection can be a request.
        self.ended = False
        self._url = b""
        self._headers: dict[bytes, bytes] = {}
        self._parts: list[bytes] = []
        self._room = 0
        #: Bytes since the last that ended a head or belonged to a body, so trailers count too.
        self._head_bytes = 0
        self._without_offer = b""

    def feed(self, data: bytes) -> None:
        while data and not self.ended:
            self._head_bytes += len(data)
            try:
                self._parser.feed_data(data)
                break
            except httptools.HttpParserUpgrade as offer:
                # Java's client offers HTTP/2 by default, and the parser stops before the body.
                self._parser = httptools.HttpRequestParser(self)
                data, self._without_offer = self._without_offer + data[offer.args[0] :], b""
            except httptools.HttpParserError as error:
                code = "invalid_content_length" if _BAD_LENGTH.search(data) else "invalid_request"
                self.give_up(ApiError(400, code, f"That is not a valid HTTP request: {error}."))
        if self._head_bytes > MAX_HEAD_BYTES:
            self.give_up(_head_too_large())

    def give_up(self, error: ApiError) -> None:
        """Hands on what has come of the request, so that its service can word the error."""
        if self.ended:
            return
        request = self.reading or self._request()
        request.error, request.keep_alive, request.started = error, False, time.monotonic()
        self.ended = self.mid_request = True
        self.reading, self._parts = None, []
        self._arrived(request)

    def on_message_begin(self) -> None:
        self.mid_request = True

    def on_url(self, url: bytes) -> None:
        self._url += url

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers[name.lower()] = value

    def on_headers_complete(self) -> None:
        parser, headers = self._parser, self._headers
        if self.ended:
            return
        if self._head_bytes > MAX_HEAD_BYTES and len(self._head()) > MAX_HEAD_BYTES:
            self.give_up(_head_too_large())
            return
        self._head_bytes = 0
        if parser.should_upgrade() and headers.pop(b"upgrade", None) is not None:
            self._without_offer = self._head()
            return
        self.reading = request = self._request()
        if parser.get_http_version() == "1.0":
            request.takes_chunks = request.keep_alive = False
        else:
            request.keep_alive = parser.should_keep_alive()
        self._room = self._max_body()
        if int(headers.get(b"content-length", 0)) > self._room:
            self.give_up(self._body_too_large())

    def on_body(self, part: bytes) -> None:
        self._head_bytes = 0
        self._room -= len(part)
        if self._room < 0:
            self.give_up(self._body_too_large())
        elif not self.ended:
            self._parts.append(part)

    def on_message_complete(self) -> None:
        request, parts = self.reading, self._parts
        self.reading, self._url, self._headers, self._parts = None, b"", {}, []
        self._head_bytes = 0
        if request is not None:
            request.body, request.started = b"".join(parts), time.monotonic()
            self.mid_request, self.ended = False, not request.keep_alive
            self._arrived(request)

    def _request(self) -> Request:
        method = self._parser.get_method().decode()
        path, query = _target(self._url[:MAX_HEAD_BYTES])
        request = Request(self._channel, method, path, query, self._headers)
        self._headers = {}
        if method == "HEAD":
            request.method, request.head_only = "GET", True
        return request

    def _head(self) -> bytes:
        version = self._parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (self._parser.get_method(), self._url, version)]
        return b"\r\n".join([*lines, *map(b": ".join, self._headers.items()), b"\r\n"])

    def _body_too_large(self) -> ApiError:
        message = f"The body is larger than the limit of {self._max_body():,} bytes."
        return ApiError(413, "request_too_large", message)


def _head_too_large() -> ApiError:
    message = f"The address and headers are larger than the limit of {MAX_HEAD_BYTES:,} bytes."
    return ApiError(431, "headers_too_large", message)


@lru_cache(maxsize=64)
def _target(url: bytes) -> tuple[str, bytes]:
    try:
        parsed = httptools.parse_url(url)
    except httptools.HttpParserInvalidURLError:
        return "", b""
    return unquote_to_bytes(parsed.path or b"/").decode(errors="replace"), parsed.query or b""
