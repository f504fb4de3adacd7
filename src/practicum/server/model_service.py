"""The Model Simulator over HTTP: decode, answer, encode, deliver."""

import logging
import re

from practicum.chat.reply import Refusal
from practicum.engine.accounting import fit
from practicum.engine.turns import Turn
from practicum.server import annotation, catalogue
from practicum.server.call import Call, ClientLeft, is_loopback
from practicum.server.control import control, no_such_route
from practicum.server.lockstep import end_of_stage
from practicum.server.sessions import Exchange, Session
from practicum.server.simulation import Simulation
from practicum.wire.anthropic import Messages
from practicum.wire.api import Api, Delivery, Frame, Headers, json_delivery
from practicum.wire.body import TOO_DEEP, Body, parse_body
from practicum.wire.delivery import encode
from practicum.wire.legacy_chat import LegacyChat
from practicum.wire.llama_cpp import LlamaChat
from practicum.wire.openai_chat import OpenAIChat
from practicum.wire.responses import Responses

SESSION_HEADER = b"x-cit-sim-session"
_CONNECTED_HEADER = b"x-cit-sim-harness-connected"
_SESSION_ID = re.compile(rb"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")
_LEGACY, _OPENAI, _RESPONSES, _MESSAGES = LegacyChat(), OpenAIChat(), Responses(), Messages()


def chat_api(simulation: Simulation) -> Api:
    scenario = simulation.scenario
    if scenario.dialect == "llama.cpp":
        return LlamaChat(scenario.model)
    return _LEGACY if scenario.dialect == "legacy" else _OPENAI


class ModelService:
    #: It waits only through its `Call`, so the host may run it in lockstep.
    waits_only_on_call = True

    def __init__(self, simulation: Simulation, *, graded: bool = False) -> None:
        """A `graded` client cannot change sessions, or claim that no harness is connected."""
        self.simulation = simulation
        self.graded = graded
        self.chat = chat_api(simulation)
        self.llama = llama = isinstance(self.chat, LlamaChat)
        self.apis = {
            "/v1/chat/completions": self.chat,
            "/v1/responses": _RESPONSES,
            "/v1/messages": _MESSAGES,
        } | ({"/chat/completions": self.chat} if llama else {})
        self.getters = catalogue.GETTERS | (catalogue.LLAMA_GETTERS if llama else {})
        self.posters = catalogue.POSTERS | (catalogue.LLAMA_POSTERS if llama else {})
        self.signature: Headers = [(b"x-cit-backend", b"simulator")]
        self.signature += [(b"server", b"llama.cpp")] if llama else []

    async def __call__(self, call: Call) -> None:
        simulation = self.simulation
        exchange = Exchange(simulation.default_session, b"", call.started)
        api = self.apis.get(call.path) if call.method == "POST" else None
        control_route = api is None and call.path.startswith("/sim/")
        try:
            call.refuse_foreign(any_host=simulation.settings.any_host, pages=not control_route)
            if control_route:
                delivery = await control(simulation, call, read_only=self.graded)
            elif api is None:
                delivery = await self._other_route(call)
            else:
                exchange.internal = call.headers.get(b"x-cit-sim-internal") == b"user-simulator"
                named = call.headers.get(SESSION_HEADER)
                unknown = None if named is None else self._attach_session(named, exchange)
                exchange.body = await call.read(simulation.settings.max_request_bytes)
                delivery = await self._answer(call, api, exchange, unknown)
        except ClientLeft:
            left = Refusal(499, "client_disconnected", "The client left in mid-request.")
            simulation.refuse(exchange, left)
            return
        except Exception as error:
            refusal = _as_refusal(error)
            envelope = api or (_LEGACY if control_route else self._envelope(call))
            delivery = _error(envelope, refusal, simulation.refuse(exchange, refusal))
        # Any other refused POST is most likely a model request sent to the wrong path.
        if simulation.observer and (
            api or (exchange.refusal and call.method == "POST" and not control_route)
        ):
            exchange.answered = call.started + delivery.frames[-1].due
            simulation.observer(exchange)
        delivery.headers += self.signature
        if b"origin" in call.headers and not control_route:
            delivery.headers += _cors_headers(call.headers[b"origin"])
        whole = await call.deliver(delivery)
        await end_of_stage()
        simulation.finish(exchange, whole)

    async def _answer(
        self, call: Call, api: Api, exchange: Exchange, unknown_session: Refusal | None
    ) -> Delivery:
        simulation, scenario = self.simulation, self.simulation.scenario
        body = self._body(call, exchange.body)
        await end_of_stage()
        if unknown_session and unknown_session.status == 400:
            raise unknown_session
        connected = _CONNECTED_HEADER not in call.headers or _is_connected(call) or self.graded
        if not (scenario.any_model or self.llama):
            catalogue.check_model(body.fields.get("model"), scenario)
        request = api.decode(body)
        if unknown_session:
            fit(request, scenario.context, scenario.format_version)
            raise unknown_session
        await end_of_stage()
        turn = simulation.answer(exchange, request, api, connected)
        if scenario.format_version == 1:
            return self._annotated(api, exchange.session, turn, connected)
        delivery = encode(api, turn.answer, simulation.settings.acceleration)
        delivery.headers.append((api.id_header, b"req_" + turn.answer.token.encode()))
        if SESSION_HEADER in call.headers:
            delivery.headers.append((SESSION_HEADER, exchange.session.id.encode()))
        return delivery

    def _attach_session(self, named: bytes, exchange: Exchange) -> Refusal | None:
        """Done first, so that any refusal is recorded in the session; but reported in its turn."""
        if not _SESSION_ID.fullmatch(named):
            return Refusal(
                400, "invalid_session_id", "That is not a session id.", "X-CIT-Sim-Session"
            )
        try:
            exchange.session = self.simulation.session(named.decode())
        except Refusal as refusal:
            return refusal
        return None

    def _body(self, call: Call, data: bytes) -> Body:
        if call.started < self.simulation.ready_at:
            raise Refusal(503, *catalogue.LOADING)
        if not data:
            call.require_length()
        if not self.llama:
            call.require_json()
        return parse_body(data)

    def _annotated(self, api: Api, session: Session, turn: Turn, connected: bool) -> Delivery:
        simulation, answer = self.simulation, turn.answer
        acceleration = simulation.settings.acceleration
        session_id = simulation.ticket(turn) if session is simulation.sessionless else session.id
        note = b""
        if api is _LEGACY and not answer.request.stream:
            note = annotation.account(session, session_id, turn, connected, acceleration)
        delivery = encode(api, answer, acceleration, note)
        delivery.headers += (
            (SESSION_HEADER, session_id.encode()),
            (api.id_header, b"corr-" + answer.token.encode()),
            *annotation.timing_headers(answer.timing, acceleration),
        )
        return delivery

    async def _other_route(self, call: Call) -> Delivery:
        simulation = self.simulation
        if call.method == "OPTIONS" and b"origin" in call.headers:
            return _preflight(call)
        if call.method == "GET" and call.path in self.getters:
            return self.getters[call.path](simulation, call)
        if call.method == "GET" and call.path.startswith("/v1/models/") and not self.llama:
            return catalogue.one_model(simulation, call)
        if call.method == "POST" and call.path in self.posters:
            body = self._body(call, await call.read(simulation.settings.max_request_bytes))
            return self.posters[call.path](simulation, body)
        raise no_such_route(call)

    def _envelope(self, call: Call) -> Api:
        """The format whose errors the client of this route can read."""
        anthropic = call.path.startswith("/v1/messages") or b"anthropic-version" in call.headers
        return _MESSAGES if anthropic else self.chat


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RecursionError):
        return Refusal(400, "invalid_json", TOO_DEEP)
    if isinstance(error, OSError):
        return Refusal(500, "infrastructure_error", f"The evidence folder cannot be used: {error}")
    logging.getLogger("practicum").error("The simulator failed on a request.", exc_info=error)
    return Refusal(500, "infrastructure_error", "The simulator failed. Its terminal says why.")


def _cors_headers(origin: bytes) -> Headers:
    if not is_loopback(origin):
        return []
    return [
        (b"access-control-allow-origin", origin),
        (b"access-control-expose-headers", b"*"),
        (b"vary", b"Origin"),
    ]


def _is_connected(call: Call) -> bool:
    value = call.headers[_CONNECTED_HEADER].strip().lower()
    if value not in (b"true", b"false"):
        name = "X-CIT-Sim-Harness-Connected"
        raise Refusal(400, "invalid_harness_status", f"{name} must be true or false.", name)
    return value == b"true"


def _error(api: Api, refusal: Refusal, correlation_id: str) -> Delivery:
    delivery = json_delivery(*api.error(refusal, correlation_id))
    delivery.headers.append((api.id_header, correlation_id.encode()))
    if refusal.status == 409:
        # The SDKs would send a 409 twice more, to the same answer.
        delivery.headers.append((b"x-should-retry", b"false"))
    return delivery


def _preflight(call: Call) -> Delivery:
    asked = call.headers.get(b"access-control-request-headers", b"*")
    headers = [
        (b"access-control-allow-methods", b"GET, POST"),
        (b"access-control-allow-headers", asked),
        (b"access-control-max-age", b"600"),
    ]
    return Delivery(204, headers, [Frame(0.0, b"")])
