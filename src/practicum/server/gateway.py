"""All that the model service asks of the simulation, and tells it."""

from functools import partial
from typing import Any

from msgspec import Struct

from practicum.chat.reply import Answer, ApiError
from practicum.chat.request import ChatRequest
from practicum.chat.tokens import fit
from practicum.providers.api import Api
from practicum.providers.delivery import Delivery
from practicum.providers.legacy.annotation import Account
from practicum.providers.provider import Route, Served, ServedModel
from practicum.providers.router import DIALECTS
from practicum.scenario.graph import Scenario
from practicum.server.control import control
from practicum.server.http import Request
from practicum.server.sessions import Exchange
from practicum.server.simulation import Simulation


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
    exchange: Any = None


class Gateway:
    def __init__(self, simulation: Simulation, *, graded: bool) -> None:
        """A `graded` client cannot change sessions, or claim that no harness is connected."""
        self._simulation, self._graded = simulation, graded
        self.settings = simulation.settings
        self.dialect = simulation.scenario.dialect
        self.model = served_model(simulation.scenario, simulation.ready_at)

    def control(self, request: Request) -> Delivery:
        return control(self._simulation, request, read_only=self._graded)

    def answer(self, call: Call, request: ChatRequest) -> Answer:
        """Raises ApiError, which then comes back through `refused`."""
        simulation = self._simulation
        call.exchange = exchange = self._exchange(call)
        if call.session_id is not None:
            try:
                exchange.session = simulation.session(call.session_id)
            except ApiError:
                fit(request, simulation.scenario.context)  # an overflow is reported first
                raise
        call.harness_connected |= self._graded
        return simulation.answer(exchange, request, call.api, call.harness_connected).answer

    def account(self, call: Call) -> Account | None:
        """Where an answer came from, for a scenario whose replies say so."""
        simulation = self._simulation
        if not simulation.scenario.annotates_replies:
            return None
        session, turn = call.exchange.session, call.exchange.turn
        scenario, timing = session.scenario, turn.answer.timing
        return Account(
            acceleration_factor=self.settings.acceleration,
            attempt_number=session.attempt,
            harness_connected=call.harness_connected,
            run_boundary=session.run_boundary,
            scenario_digest=scenario.digest,
            scenario_id=scenario.id,
            scenario_version=scenario.version,
            seed=turn.before.seed,
            session_id=simulation.ticket(turn) if session is simulation.sessionless else session.id,
            state_after=turn.after.state,
            state_before=turn.before.state,
            tokens_per_second=timing.tokens_per_second,
            transition_id=turn.transition.id,
            ttft_ms=timing.ttft_ms,
        )

    def refused(self, call: Call, error: ApiError) -> str:
        """Returns the error's correlation id."""
        if call.exchange is None:
            call.exchange = self._exchange(call)
            call.exchange.request = call.request
            if call.session_id and (named := self._simulation.sessions.get(call.session_id)):
                call.exchange.session = named
        return self._simulation.refuse(call.exchange, error)

    def served(self, call: Call, served: Served) -> None:
        """A request that holds no conversation, before it is sent. This may raise ApiError."""

    def send(self, call: Call, delivery: Delivery) -> None:
        """The outcome is decided. The response may go now or later."""
        simulation, http, exchange = self._simulation, call.http, call.exchange
        if exchange is None:
            http.respond(delivery)
            return
        # Any refused POST is most likely a model request, if only one sent to the wrong path.
        is_for_model = http.method == "POST" and not http.path.startswith("/sim/")
        if simulation.observer and is_for_model and delivery.status != 499:
            exchange.answered = http.started + delivery.frames[-1].due
            simulation.observer(exchange)
        http.respond(delivery, partial(simulation.finish, exchange))

    def _exchange(self, call: Call) -> Exchange:
        http = call.http
        exchange = Exchange(self._simulation.default_session, http.body, http.started)
        exchange.internal = http.headers.get(b"x-cit-sim-internal") == b"user-simulator"
        return exchange


def served_model(scenario: Scenario, ready_at: float = 0.0) -> ServedModel:
    return ServedModel(
        name=scenario.model,
        context=scenario.context,
        other_names=None if scenario.any_model else scenario.other_names,
        scenario_id=scenario.id,
        scenario_version=scenario.version,
        ready_at=ready_at,
    )


def chat_api(simulation: Simulation) -> Api:
    """The Chat Completions format of its dialect, for a caller that needs no server."""
    scenario = simulation.scenario
    return DIALECTS[scenario.dialect](served_model(scenario)).api
