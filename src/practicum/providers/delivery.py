"""A whole HTTP response as data, so that the server only waits and writes."""

import msgspec

from practicum.chat.text import canonical_json

Headers = list[tuple[bytes, bytes]]

#: An event loop cannot wait for less than this, so a shorter reply goes out in one write.
INSTANT_SECONDS = 0.001
_JSON_HEADERS: Headers = [
    (b"content-type", b"application/json; charset=utf-8"),
    (b"cache-control", b"no-store"),
]


class Frame(msgspec.Struct, gc=False):
    #: Real seconds after the request.
    due: float
    data: bytes
    #: It is never joined to the frame before it, however late the server is.
    apart: bool = False


class Delivery(msgspec.Struct, gc=False):
    #: 0 if not even a status line is sent.
    status: int
    headers: Headers
    frames: list[Frame]
    #: Close the connection after the last frame, leaving the response unfinished.
    abort: bool = False
    #: Otherwise the headers give its length.
    chunked: bool = False


def json_delivery(status: int, body: bytes, due: float = 0.0) -> Delivery:
    headers = [*_JSON_HEADERS, (b"content-length", b"%d" % len(body))]
    return Delivery(status, headers, [Frame(due, body)])


def reply_json(value: object, status: int = 200) -> Delivery:
    return json_delivery(status, canonical_json(value))
