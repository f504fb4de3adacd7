"""The Model Simulator over HTTP: decode, answer, encode, deliver."""

import re

from practicum.chat.reply import Refusal
from practicum.chat.text import canonical_json
from practicum.engine.accounting import fit
from practicum.engine.turns import Turn
from practicum.scenario.graph import Scenario
from practicum.server import catalogue
from practicum.server.call import Call, ClientLeft
from practicum.server.control import SIMULATED, control, identity, no_such_route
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
        api = self.apis.get(call.path) if call.method == "POST" else None
        try:
            if api is None:
                await call.deliver(self._signed(await self._other_route(call), call))
            else:
                await self._converse(call, api)
        except ClientLeft:
            left = Refusal(499, "client_disconnected", "The client left in mid-request.")
            self.simulation.recorder.refused(self.simulation.default_session, left, None)

    async def _converse(self, call: Call, api: Api) -> None:
        simulation = self.simulation
        call_is_internal = call.headers.get(b"x-cit-sim-internal") == b"user-simulator"
        exchange = Exchange(
            simulation.default_session, b"", call.started, internal=call_is_internal
        )
        try:
            call.refuse_foreign(any_host=simulation.settings.any_host, pages=True)
            exchange.body = await call.read(simulation.settings.max_request_bytes)
            delivery = self._answer(call, api, exchange)
        except RecursionError:
            refusal = Refusal(400, "invalid_json", TOO_DEEP)
            delivery = _error(api, refusal, simulation.refuse(exchange, refusal))
        except Refusal as refusal:
            delivery = _error(api, refusal, simulation.refuse(exchange, refusal))
        exchange.answered = call.started + delivery.frames[-1].due
        if simulation.observer:
            simulation.observer(exchange)
        simulation.finish(exchange, await call.deliver(self._signed(delivery, call)))

    def _answer(self, call: Call, api: Api, exchange: Exchange) -> Delivery:
        simulation, scenario = self.simulation, self.simulation.scenario
        unknown_session = self._attach_session(call, exchange)
        body = self._body(call, exchange.body)
        if unknown_session and unknown_session.status == 400:
            raise unknown_session
        connected = _CONNECTED_HEADER not in call.headers or _is_connected(call) or self.graded
        if not (scenario.any_model or self.llama):
            _check_model(body, scenario)
        request = api.decode(body)
        if unknown_session:
            fit(request, scenario.context, scenario.format_version)
            raise unknown_session
        turn = simulation.answer(exchange, request, api, connected)
        if scenario.format_version == 1:
            return self._annotated(api, exchange.session, turn, connected)
        delivery = encode(api, turn.answer, simulation.settings.acceleration)
        delivery.headers.append((api.id_header, b"req_" + turn.answer.token.encode()))
        if SESSION_HEADER in call.headers:
            delivery.headers.append((SESSION_HEADER, exchange.session.id.encode()))
        return delivery

    def _attach_session(self, call: Call, exchange: Exchange) -> Refusal | None:
        """Done first, so that any refusal is recorded in the session; but reported in its turn."""
        named = call.headers.get(SESSION_HEADER)
        if named is None:
            return None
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
        if not self.simulation.ready:
            raise Refusal(503, *catalogue.LOADING)
        if not self.llama:
            call.require_json()
        return parse_body(data)

    def _annotated(self, api: Api, session: Session, turn: Turn, connected: bool) -> Delivery:
        """A version 1 reply says where in the graph it came from."""
        simulation, answer = self.simulation, turn.answer
        acceleration, timing = simulation.settings.acceleration, answer.timing
        session_id = simulation.ticket(turn) if session is simulation.sessionless else session.id
        note = b""
        if api is _LEGACY and not answer.request.stream:
            account = {
                **identity(session.scenario),
                **SIMULATED,
                "session_id": session_id,
                "attempt_number": session.attempt,
                "seed": turn.before.seed,
                "run_boundary": session.run_boundary,
                "state_before": turn.before.state,
                "state_after": turn.after.state,
                "transition_id": turn.transition.id,
                "harness_connected": connected,
                "ttft_ms": timing.ttft_ms,
                "tokens_per_second": timing.tokens_per_second,
                "acceleration_factor": acceleration,
            }
            note = canonical_json(account)
        delivery = encode(api, answer, acceleration, note)
        delivery.headers += (
            (SESSION_HEADER, session_id.encode()),
            (api.id_header, b"corr-" + answer.token.encode()),
            (b"x-cit-simulated-ttft-ms", b"%d" % timing.ttft_ms),
            (b"x-cit-simulated-tps", b"%r" % timing.tokens_per_second),
            (b"x-cit-acceleration-factor", b"%r" % acceleration),
        )
        return delivery

    async def _other_route(self, call: Call) -> Delivery:
        simulation, is_control = self.simulation, call.path.startswith("/sim/")
        api = (
            _LEGACY
            if is_control
            else _MESSAGES
            if call.path.startswith("/v1/messages")
            else self.chat
        )
        try:
            call.refuse_foreign(any_host=simulation.settings.any_host, pages=not is_control)
            if is_control:
                return await control(simulation, call, read_only=self.graded)
            if call.method == "OPTIONS" and b"origin" in call.headers:
                return _preflight(call)
            if call.method == "GET" and call.path in self.getters:
                return self.getters[call.path](simulation, call)
            if call.method == "POST" and call.path in self.posters:
                body = self._body(call, await call.read(simulation.settings.max_request_bytes))
                return self.posters[call.path](simulation, body)
            raise no_such_route(call)
        except RecursionError:
            refusal = Refusal(400, "invalid_json", TOO_DEEP)
        except Refusal as error:
            refusal = error
        exchange = Exchange(simulation.default_session, b"", call.started)
        correlation_id = simulation.refuse(exchange, refusal)
        if simulation.observer and call.method == "POST" and not is_control:
            simulation.observer(exchange)  # most likely a model request sent to the wrong path
        return _error(api, refusal, correlation_id)

    def _signed(self, delivery: Delivery, call: Call) -> Delivery:
        delivery.headers += self.signature
        if b"origin" in call.headers and delivery.status != 403:
            delivery.headers += (
                (b"access-control-allow-origin", call.headers[b"origin"]),
                (b"access-control-expose-headers", b"*"),
                (b"vary", b"Origin"),
            )
        return delivery


def _is_connected(call: Call) -> bool:
    value = call.headers[_CONNECTED_HEADER].strip().lower()
    if value not in (b"true", b"false"):
        name = "X-CIT-Sim-Harness-Connected"
        raise Refusal(400, "invalid_harness_status", f"{name} must be true or false.", name)
    return value == b"true"


def _check_model(body: Body, scenario: Scenario) -> None:
    sent, model = body.fields.get("model"), scenario.model
    if sent != model and sent and isinstance(sent, str) and sent not in scenario.other_names:
        message = f"The model `{sent[:128]}` does not exist. This scenario serves `{model}`."
        raise Refusal(404, "model_not_found", message, "model")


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
