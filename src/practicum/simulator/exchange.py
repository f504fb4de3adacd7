"""The record of one request to a service. These are plain values, which can be saved and loaded."""

from typing import Any, Literal

from msgspec import Struct

from practicum.chat.reply import Answer, ApiError, Fault
from practicum.chat.request import ChatRequest

FIRST_SESSION = "sim-00000001"
#: Where a request has the step's prompt: as its last message, inside that, inside that along with
#: the prompt before, further up, or nowhere.
PromptPlace = Literal["last", "wrapped", "transcript", "earlier", "absent"]


class Position(Struct, frozen=True, gc=False):
    """A session's place in the scenario's graph, and its counters."""

    state: str
    seed: int
    #: Session id, attempt number and run boundary, which reply ids are made from.
    identity: str = f"{FIRST_SESSION}|1|1"
    requests: int = 0
    clock_ms: float = 0.0
    #: Replies with tool calls so far, so that no two get the same ids.
    call_rounds: int = 0


class Caller(Struct, frozen=True, gc=False):
    """Tells apart the places in a program from which requests come, by their form alone."""

    #: A digest of the system text, the tools' names and the output format.
    agent: str
    prompt: PromptPlace
    #: One agent may change these, as when it falls back to another model.
    model: str = ""
    stream: bool = False


class Rejection(Struct, frozen=True):
    status: int
    code: str | None
    message: str
    param: str | None = None
    details: dict[str, Any] | None = None

    @classmethod
    def of(cls, error: ApiError) -> "Rejection":
        return cls(error.status, error.code, error.message, error.param, error.details)

    def as_error(self) -> ApiError:
        return ApiError(self.status, self.code, self.message, self.param, self.details)


class Exchange(Struct, eq=False, gc=False):
    """A request to the chat model, and what came of it."""

    #: None if the body could not be read as a request.
    request: ChatRequest | None
    before: Position
    after: Position
    answer: Answer | None = None
    rejection: Rejection | None = None
    #: The id of the scripted reply that was chosen.
    reply_id: str = ""
    step: str | None = None
    #: None for a side call, and outside any step.
    thread: str | None = None
    #: Its place among the session's routed requests, from 1.
    number: int = 0
    #: The number of the exchange whose conversation it carries on.
    follows: int | None = None
    caller: Caller | None = None
    dropped_messages: int = 0
    #: The script has not moved on: the reply was lost to a seeded rate of faults.
    by_chance: bool = False
    #: The script has not moved on: the request ruled out the kind of reply that is next.
    put_off: bool = False
    #: The reply holds made-up values, to fit the request's schema.
    made_up: bool = False

    # The server fills these in. Times are on the monotonic clock.
    session: str = ""
    size: int = 0
    #: The User Simulator sent it, on a person's behalf.
    internal: bool = False
    #: The start of a body that could not be read as a request.
    unread_body: str = ""
    #: As JSON, the message or field of that body which the refusal names.
    part_at_fault: str = ""
    received: float = 0.0
    answered: float = 0.0
    #: The whole reply reached the client.
    completed: bool = False

    @property
    def lost_to(self) -> Fault | None:
        fault = self.answer.fault if self.answer else None
        return fault if fault and fault.loses_reply else None

    @property
    def overflowed(self) -> bool:
        return self.rejection is not None and self.rejection.code == "context_length_exceeded"


class ServiceCall(Struct, frozen=True, omit_defaults=True):
    """A request to any other service."""

    service: Literal["embeddings", "moderation", "search", "tool", "question", "other"]
    #: What was embedded, searched for or asked.
    texts: tuple[str, ...] = ()
    #: A tool's name, or a route's path.
    name: str = ""
    arguments: dict[str, Any] = {}
    result: str = ""
    #: Nothing ran: there is no such tool, or the arguments do not fit it.
    refused: bool = False
    #: A tool's result is an error.
    failed: bool = False
    via: Literal["function", "mcp"] | None = None
    step: str | None = None
    received: float = 0.0
