"""What every chat format provides."""

from abc import ABC, abstractmethod
from typing import Any

import msgspec

from practicum.chat.pairing import Unpaired, find_unpaired
from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest
from practicum.providers.body import Body
from practicum.providers.call_ids import IssuedCalls
from practicum.providers.framing import SSE, Framing

Json = dict[str, Any]

to_json = msgspec.json.Encoder().encode


class Event(msgspec.Struct, gc=False):
    """One event of a stream, due once `tokens` have been generated since the first."""

    tokens: int
    data: bytes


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
    framing: Framing = SSE
    chunked_streams = True
    adjacent_results = True
    checks_media_type = True
    #: For a format whose clients may send calls back without their ids.
    issued: IssuedCalls | None = None

    @abstractmethod
    def decode(self, body: Body) -> ChatRequest:
        """Raises ApiError for a body that the real service refuses."""

    @abstractmethod
    def plain(self, answer: Answer, note: bytes) -> bytes:
        """`note` is the simulator's own account of the turn, for a format that carries it."""

    @abstractmethod
    def events(self, answer: Answer) -> list[Event]: ...

    @abstractmethod
    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        """The status and body of an error."""

    @abstractmethod
    def unpaired(self, fault: Unpaired) -> ApiError | None:
        """How the service refuses a tool call with no result, or a result with no call."""

    @abstractmethod
    def read(self, whole: Json) -> Reply:
        """The reverse of `plain`, for what a real service answered."""

    @abstractmethod
    def assemble(self, events: list[Json]) -> Json | None:
        """A real service's stream as its plain reply, or None if it never ended."""

    def id_of(self, whole: Json) -> str:
        return str(whole.get("id"))

    def model_in(self, body: Body) -> object:
        return body.fields.get("model")

    def expand(self, request: ChatRequest) -> ChatRequest:
        """The request with all that it left out or only named, from what `keep` stored."""
        if self.issued:
            self.issued.restore(request)
        return request

    def keep(self, answer: Answer) -> None:
        """Told of each answer that is not lost to a fault."""
        if self.issued and answer.reply.calls:
            self.issued.note(answer.request, answer.reply)

    def error_event(self, refusal: ApiError, events_sent: int) -> bytes:
        return self.framing.wrap(self.error(refusal, "")[1])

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
