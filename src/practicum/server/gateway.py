"""All that the model service asks of the simulation, and tells it."""

from contextlib import suppress
from functools import partial

from msgspec import Struct

from practicum.chat.fingerprint import body_fingerprint, form_of, needs_a_model
from practicum.chat.reply import Answer, ApiError, Fault
from practicum.chat.request import ChatRequest
from practicum.chat.tokens import fit
from practicum.providers.api import Api
from practicum.providers.body import Body, part_named
from practicum.providers.delivery import Delivery, Frame, json_delivery
from practicum.providers.legacy.annotation import Account
from practicum.providers.pacing import spoiled
from practicum.providers.provider import Route, Served, ServedModel
from practicum.providers.router import DIALECTS
from practicum.scenario.graph import Scenario
from practicum.scenario.recorded import NOT_RECORDED, AsSent
from practicum.server.control import control
from practicum.server.http import Request
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.simulator.route import Client
from practicum.simulator.sessions import Session
from practicum.simulator.simulation import Simulation

_SHOWN_BYTES = 2000


class Call(Struct, eq=False):
    """One request to the model service, filled in as it passes each stage."""

    http: Request
    #: The format of its reply, or of its error.
    api: Api
    #: None if no provider has one for it.
    route: Route | None = None
    from_url: dict[str, str] = {}
    #: What its own headers say of it.
    session_id: str | None = None
    harness_connected: bool = True
    #: With the whole conversation, even if it named a stored one.
    request: ChatRequest | None = None
    answer: Answer | None = None
    delivery: Delivery | None = None
    #: The gateway's own.
    session: Session | None = None
    exchange: Exchange | None = None
    #: For a request that holds no conversation: what struck it, and the entry that answered it.
    fault: Fault | None = None
    recorded: str = ""


class Gateway:
    def __init__(self, simulation: Simulation, *, graded: bool) -> None:
        """A `graded` client cannot change sessions, or claim that no harness is connected."""
        self._simulation, self._graded = simulation, graded
        self.settings = simulation.settings
        self.dialect = simulation.scenario.dialect
        self.model = served_model(simulation.scenario, simulation.ready_at)
        self.is_replay = simulation.scenario.recorded is not None
        self._rules = DIALECTS[self.dialect]

    def control(self, request: Request) -> Delivery:
        return control(self._simulation, request, read_only=self._graded)

    def answer(self, call: Call, request: ChatRequest) -> Answer:
        """Raises ApiError, which then comes back through `refused`."""
        simulation, rules = self._simulation, self._rules
        call.session = session = simulation.default_session
        if call.session_id is not None:
            try:
                call.session = session = simulation.session(call.session_id)
            except ApiError:
                fit(request, simulation.scenario.context)  # an overflow is reported first
                raise
        # In a graded run this is left to a check, so that one slip does not end the run.
        if rules.checks_tool_rounds and not (self._graded or session.scenario.recorded):
            call.api.check_tool_rounds(request)
        call.harness_connected |= self._graded
        client = Client(call.harness_connected, call.api.call_id, rules.stops_at_full_window)
        call.exchange = exchange = simulation.answer(session, request, client)
        if exchange.answer is None:
            assert exchange.rejection is not None
            raise exchange.rejection.as_error()
        return exchange.answer

    def account(self, call: Call) -> Account | None:
        """Where an answer came from, for a scenario whose replies say so."""
        simulation, session, exchange = self._simulation, call.session, call.exchange
        if not (simulation.scenario.policy.annotates_replies and session and exchange):
            return None
        assert exchange.answer is not None
        scenario, timing = session.scenario, exchange.answer.timing
        is_shared = session is simulation.sessionless
        return Account(
            acceleration_factor=self.settings.acceleration,
            attempt_number=session.attempt,
            harness_connected=call.harness_connected,
            run_boundary=session.run_boundary,
            scenario_digest=scenario.digest,
            scenario_id=scenario.id,
            scenario_version=scenario.version,
            seed=exchange.before.seed,
            session_id=simulation.ticket(exchange) if is_shared else session.id,
            state_after=exchange.after.state,
            state_before=exchange.before.state,
            tokens_per_second=timing.tokens_per_second,
            transition_id=exchange.reply_id,
            ttft_ms=timing.ttft_ms,
        )

    def refused(self, call: Call, error: ApiError) -> str:
        """Returns the error's correlation id."""
        session = call.session = self._session(call)
        if call.exchange is None or call.exchange.rejection is None:
            call.exchange = self._simulation.unrouted(session, call.request, error)
            if call.request is None:
                call.exchange.unread_body = call.http.body[:_SHOWN_BYTES].decode(errors="replace")
                if self._simulation.observer:
                    call.exchange.part_at_fault = part_named(call.http.body, error.param or "")
        return self._simulation.rejected(session, call.exchange)

    def served(self, call: Call, served: Served) -> Delivery:
        """The response to a request that holds no conversation. This may raise ApiError."""
        simulation, http, delivery = self._simulation, call.http, served.delivery
        if http.method != "POST":
            return delivery
        session = self._session(call)
        record = ServiceCall(served.kind, served.texts, http.path, received=http.started)
        simulation.called(session, record)
        call.fault = simulation.embedding_fault(session) if served.kind == "embeddings" else None
        return spoiled(call.api, delivery, call.fault) if call.fault else delivery

    def replayed(self, call: Call, body: Body) -> Delivery | None:
        """For a recording: the response to a request that is known by its whole body.

        None leaves it to be served as usual. Raises ApiError if it ought to have been recorded.
        """
        session, path = self._session(call), call.http.path
        recorded = session.scenario.recorded
        if not (recorded and (path in recorded.routes or needs_a_model(path))):
            return None
        sent = body_fingerprint(path, body.fields)
        if reply := self._simulation.replay(session, sent):
            call.recorded, call.fault = reply.id, reply.fault
            if as_sent := recorded.as_sent[reply.id]:
                return _as_sent(as_sent)
            return spoiled(call.api, json_delivery(200, b"{}"), reply.fault or Fault("status"))
        with suppress(ApiError):
            if not needs_a_model(path):
                call.api.expand(call.api.decode(body))
                return None
        raise recorded.refusal(sent, session.cursors.replayed)

    def as_sent(self, call: Call) -> Delivery | None:
        """For a recording: the service's own response, if it held more than the reply."""
        recorded = self._session(call).scenario.recorded
        if not (recorded and call.exchange and call.request):
            return None
        if (as_sent := recorded.as_sent.get(call.exchange.reply_id)) is None:
            return None
        if as_sent.form != form_of(call.request):
            message = (
                f"This request was recorded as '{as_sent.form}', and its reply cannot be sent as "
                f"'{form_of(call.request)}'. Record it again."
            )
            raise ApiError(400, NOT_RECORDED, message)
        return _as_sent(as_sent)

    def send(self, call: Call, delivery: Delivery) -> None:
        """The outcome is decided. The response may go now or later."""
        simulation, http, exchange = self._simulation, call.http, call.exchange
        if exchange is None or call.session is None:
            http.respond(delivery)
            return
        finished = partial(simulation.delivered, call.session, exchange)
        # Any refused POST is most likely a model request, if only one sent to the wrong path.
        is_for_model = http.method == "POST" and not http.path.startswith("/sim/")
        if not (simulation.observer and is_for_model and delivery.status != 499):
            http.respond(delivery, finished)
            return
        exchange.session, exchange.size = call.session.id, len(http.body)
        exchange.internal = http.headers.get(b"x-cit-sim-internal") == b"user-simulator"
        exchange.received, exchange.answered = http.started, http.started + delivery.frames[-1].due
        simulation.observer.exchanged(exchange)
        simulation.observer.release(exchange, partial(http.respond, delivery, finished))

    def _session(self, call: Call) -> Session:
        named = self._simulation.sessions.get(call.session_id) if call.session_id else None
        return call.session or named or self._simulation.default_session


def _as_sent(sent: AsSent) -> Delivery:
    headers = [(b"content-type", sent.content_type), (b"content-length", b"%d" % len(sent.body))]
    return Delivery(200, headers, [Frame(0.0, sent.body)])


def served_model(scenario: Scenario, ready_at: float = 0.0) -> ServedModel:
    return ServedModel(
        name=scenario.model,
        context=scenario.context,
        other_names=None if scenario.any_model else scenario.other_names,
        scenario_id=scenario.id,
        scenario_version=scenario.version,
        ready_at=ready_at,
        meanings=scenario.meanings,
    )


def chat_api(scenario: Scenario) -> Api:
    """The Chat Completions format of its dialect, for a caller that needs no server."""
    return DIALECTS[scenario.dialect](served_model(scenario)).api
