"""Every request that a test's server has had, with what came of it."""

from collections import deque
from contextlib import suppress

from msgspec import Struct

from practicum.chat.reply import Answer, ApiError, Fault, Reply
from practicum.chat.request import ChatRequest, Message
from practicum.providers.body import parse_object
from practicum.providers.delivery import Delivery
from practicum.server.gateway import Call, Gateway
from practicum.server.http import Request
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.simulator.simulation import Observer, Simulation

MAX_KEPT_REQUESTS = 10_000
#: A longer history is stored once, however often it is sent again.
_SHORT_HISTORY = 16


class HttpExchange(Struct, eq=False):
    """One request to any route, and its outcome."""

    method: str
    path: str
    #: The names are in lower case.
    headers: dict[str, str]
    #: If it is not a well-formed chat request, it has only `model` and `body`, and `api` is "".
    request: ChatRequest
    #: 0 if the connection was closed with no response.
    status: int
    #: What the model said. None if it was refused, met a fault that lost it, or was not a chat.
    reply: Reply | None = None
    fault: Fault | None = None
    #: Why it was refused.
    error: str | None = None


class Traffic(Observer):
    def __init__(self) -> None:
        self.http: deque[HttpExchange] = deque(maxlen=MAX_KEPT_REQUESTS)
        self.requests: deque[ChatRequest] = deque(maxlen=MAX_KEPT_REQUESTS)
        self.begin()

    def begin(self) -> None:
        """What follows is all that the checks see."""
        self.routed: deque[Exchange] = deque(maxlen=MAX_KEPT_REQUESTS)
        self.calls: deque[ServiceCall] = deque(maxlen=MAX_KEPT_REQUESTS)
        #: The ids of the scripted replies that were sent.
        self.used: set[str] = set()
        #: From a recorder.
        self.not_recorded: list[str] = []
        self.warnings: list[str] = []
        self._messages: dict[Message, Message] = {}

    def exchanged(self, exchange: Exchange) -> None:
        if not exchange.internal:
            self.routed.append(exchange)
        if exchange.answer and not (exchange.put_off or exchange.by_chance):
            self.used.add(exchange.reply_id)

    def called(self, call: ServiceCall) -> None:
        self.calls.append(call)

    def add(
        self,
        http: Request,
        request: ChatRequest | None,
        status: int,
        reply: Reply | None = None,
        fault: Fault | None = None,
        error: str | None = None,
    ) -> None:
        asked = request or _unread(http.body)
        asked.headers = headers = asked.headers or headers_of(http)
        if request is not None:
            self.requests.append(request)
            if len(request.messages) > _SHORT_HISTORY:
                if len(self._messages) > 10 * MAX_KEPT_REQUESTS:
                    self._messages.clear()
                request.messages = [*map(self._messages.setdefault, *[request.messages] * 2)]
        self.http.append(
            HttpExchange(http.method, http.path, headers, asked, status, reply, fault, error)
        )


class WatchedGateway(Gateway):
    def __init__(self, simulation: Simulation, traffic: Traffic) -> None:
        super().__init__(simulation, graded=False)
        self._traffic = traffic

    def answer(self, call: Call, request: ChatRequest) -> Answer:
        request.headers = headers_of(call.http)  # a script's functions may look at them
        return super().answer(call, request)

    def send(self, call: Call, delivery: Delivery) -> None:
        reply, fault, error = None, call.fault, None
        if call.exchange and call.exchange.rejection:
            error = call.exchange.rejection.message
        elif call.exchange and (answer := call.exchange.answer):
            reply, fault = None if call.exchange.lost_to else answer.reply, answer.fault
        self._traffic.add(call.http, call.request, delivery.status, reply, fault, error)
        if call.recorded:
            self._traffic.used.add(call.recorded)
        super().send(call, delivery)


def headers_of(http: Request) -> dict[str, str]:
    return {name.decode("latin-1"): text.decode("latin-1") for name, text in http.headers.items()}


def _unread(data: bytes) -> ChatRequest:
    body = {}
    with suppress(ApiError):
        body = parse_object(data)
    model = body.get("model")
    return ChatRequest("", model if isinstance(model, str) else "", [], body=body)
