"""What every wire format provides, and the frames that it hands to the server."""

from abc import ABC, abstractmethod

import msgspec

from practicum.chat.pairing import Unpaired, find_unpaired
from practicum.chat.reply import Answer, Refusal
from practicum.chat.request import ChatRequest
from practicum.wire.body import Body

Headers = list[tuple[bytes, bytes]]

to_json = msgspec.json.Encoder().encode
JSON_HEADERS: Headers = [
    (b"content-type", b"application/json; charset=utf-8"),
    (b"cache-control", b"no-store"),
]


class Event(msgspec.Struct, gc=False):
    """One server-sent event, due once `tokens` have been generated since the first."""

    tokens: int
    data: bytes


class Frame(msgspec.Struct, gc=False):
    #: Real seconds after the request.
    due: float
    data: bytes


class Delivery(msgspec.Struct, gc=False):
    """A whole HTTP response as data: the server only waits and writes."""

    status: int
    headers: Headers
    frames: list[Frame]
    #: Close the connection after the last frame, leaving the response unfinished.
    abort: bool = False
    #: Otherwise the headers give its length.
    chunked: bool = False


def json_delivery(status: int, body: bytes, due: float = 0.0) -> Delivery:
    headers = [*JSON_HEADERS, (b"content-length", b"%d" % len(body))]
    return Delivery(status, headers, [Frame(due, body)])


def named_event(tokens: int, payload: dict[str, object]) -> Event:
    return Event(
        tokens, b"event: %b\ndata: %b\n\n" % (str(payload["type"]).encode(), to_json(payload))
    )


class Api(ABC):
    #: The header that carries a reply's request id.
    id_header = b"x-request-id"
    stream_headers: tuple[tuple[bytes, bytes], ...] = (
        (b"content-type", b"text/event-stream; charset=utf-8"),
        (b"cache-control", b"no-cache"),
    )
    chunked_streams = True
    adjacent_results = True

    @abstractmethod
    def decode(self, body: Body) -> ChatRequest:
        """Raises Refusal for a body that the real service refuses."""

    @abstractmethod
    def plain(self, answer: Answer, note: bytes) -> bytes:
        """`note` is the simulator's own account of the turn, for a format that carries it."""

    @abstractmethod
    def events(self, answer: Answer) -> list[Event]: ...

    @abstractmethod
    def error(self, refusal: Refusal, correlation_id: str) -> tuple[int, bytes]:
        """The status and body of an error."""

    @abstractmethod
    def unpaired(self, fault: Unpaired) -> Refusal | None:
        """How the service refuses a tool call with no result, or a result with no call."""

    def error_event(self, refusal: Refusal, events_sent: int) -> bytes:
        return b"data: %b\n\n" % self.error(refusal, "")[1]

    def whole_stream(self, answer: Answer) -> bytes:
        return b"".join([event.data for event in self.events(answer)])

    def closing_events(self, request: ChatRequest) -> int:
        """How many of a stream's last events say that the reply is whole."""
        return 2

    def call_id(self, token: str) -> str:
        return f"call_{token[:24]}"

    def check_tool_rounds(self, request: ChatRequest) -> None:
        for fault in find_unpaired(request.messages, adjacent=self.adjacent_results):
            if refusal := self.unpaired(fault):
                raise refusal
