"""One running scenario: its sessions, and what each model request does to them. No HTTP here."""

import itertools
import os
import time
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from practicum.chat.fingerprint import Fingerprint
from practicum.chat.reply import ApiError, Fault
from practicum.chat.request import ChatRequest
from practicum.scenario.graph import Dialect, Scenario, Step, Transition
from practicum.simulator.cursors import Cursors
from practicum.simulator.evidence import Recorder
from practicum.simulator.exchange import Exchange, Position, Rejection, ServiceCall
from practicum.simulator.journal import SESSIONLESS, Journal, MemoryJournal
from practicum.simulator.route import HARNESS, Client, drawn_fault, route
from practicum.simulator.sessions import Session
from practicum.simulator.states import follow_history, has_memory
from practicum.support.errors import InvalidFile
from practicum.support.files import MIB
from practicum.support.recent import Recent

MAX_SESSIONS = 10_000
#: An acceleration at which no scripted delay is long enough to wait for.
NO_DELAY = 1e9


class Settings(Struct, frozen=True):
    acceleration: float = 20.0
    #: Instead of the scenario's own.
    dialect: Dialect | None = None
    context_policy: str | None = None
    startup_delay_ms: int = 0
    max_request_bytes: int = MIB
    any_host: bool = False


class Observer:
    """Follows a simulation. Its methods are called on the server's thread."""

    def exchanged(self, exchange: Exchange) -> None:
        """The outcome of a request to the chat model is decided, and not yet sent."""

    def called(self, call: ServiceCall) -> None:
        """Another service has had a request."""

    def release(self, exchange: Exchange, send: Callable[[], None]) -> None:
        """Sends the outcome, now or later."""
        send()


class Simulation:
    def __init__(
        self,
        scenario: Scenario,
        settings: Settings,
        journal: Journal | None = None,
        observer: Observer | None = None,
    ) -> None:
        self.settings = settings
        self.scenario = self._adjusted(scenario)
        self.journal = journal or MemoryJournal()
        self.recorder = Recorder(self.journal, settings.acceleration)
        self.observer = observer
        self.sessions: Recent[str, Session] = Recent(MAX_SESSIONS)
        self._start = Position(self.scenario.initial_state, self.scenario.seed)
        name = f"{SESSIONLESS}-{os.urandom(4).hex()}"
        #: Holds the evidence of all requests without a session. Their place is their history.
        self.sessionless = Session(name, SESSIONLESS, self.scenario, Cursors(self._start))
        #: The session of requests that name none.
        self.default_session = self.sessionless
        self.ready_at = time.monotonic() + settings.startup_delay_ms / 1000
        self._awaiting_retry: Recent[int, str] = Recent(MAX_SESSIONS)
        self._reached: Recent[int, str] = Recent(MAX_SESSIONS)
        self._lost_any = False
        self._has_memory = has_memory(self.scenario)
        self._tickets: Recent[str, Position] = Recent(MAX_SESSIONS)
        self._ticket_numbers = itertools.count(1)

    @property
    def ready(self) -> bool:
        return time.monotonic() >= self.ready_at

    def open_session(self, seed: int | None = None, attempt: int = 1) -> Session:
        try:
            scenario = self._adjusted(self.scenario.with_seed(seed))
        except InvalidFile as error:
            raise ApiError(400, "invalid_seed", f"With this seed: {error}", "seed") from None
        session_id = self.journal.new_session_id()
        seed = scenario.seed if seed is None else seed
        position = Position(scenario.initial_state, seed, f"{session_id}|{attempt}|1")
        session = Session(session_id, session_id, scenario, Cursors(position), attempt)
        self.sessions.put(session_id, session)
        self.recorder.created(session)
        return session

    def session(self, session_id: str) -> Session:
        if (session := self.sessions.get(session_id)) is not None:
            return session
        if (position := self._tickets.pop(session_id)) is not None:
            session = self.open_session()
            identity = session.cursors.position.identity
            session.cursors = Cursors(replace(position, identity=identity))
            self.sessions.put(session_id, session)
            return session
        message = (
            f"There is no session '{session_id}'. Sessions do not survive a restart, and only "
            f"the {MAX_SESSIONS:,} most recently used are kept. Create a new one."
        )
        raise ApiError(404, "session_not_found", message, "session_id")

    def ticket(self, exchange: Exchange) -> str:
        """An id that becomes a session, starting from there, if a client ever sends it back."""
        ticket = f"anon-{next(self._ticket_numbers):08d}"
        self._tickets.put(ticket, exchange.after)
        return ticket

    def reset(self, session: Session) -> None:
        before = session.cursors.position
        session.run_boundary += 1
        identity = f"{session.id}|{session.attempt}|{session.run_boundary}"
        session.cursors = Cursors(Position(session.scenario.initial_state, before.seed, identity))
        session.assessments = session.embeddings = 0
        session.last_reply, session.awaits_results = None, False
        self.recorder.reset(session, before.state)

    def select(self, session: Session, entry: Transition, step: Step | None) -> None:
        """With a `step`, its threads share out the requests. Otherwise `entry` takes the next."""
        session.cursors = session.cursors.begin(entry, step)
        self.recorder.selected(session)

    def answer(self, session: Session, request: ChatRequest, client: Client = HARNESS) -> Exchange:
        """If the exchange has a rejection, `rejected` gives it its evidence."""
        cursors, is_shared = session.cursors, session is self.sessionless
        if is_shared:
            cursors = replace(cursors, position=self._place(request, client))
        session.cursors, exchange = route(session.scenario, cursors, request, client)
        if (answer := exchange.answer) is None:
            return exchange
        lost = answer.fault is not None and answer.fault.loses_reply
        if not is_shared:
            session.assessments += cursors.pending is not None and exchange.thread is not None
            if not lost and (exchange.thread or not exchange.step):
                session.last_reply = answer.reply.text
                session.awaits_results = bool(answer.reply.calls)
        elif lost:
            self._lost_any = True
            self._awaiting_retry.put(hash(tuple(request.messages)), exchange.after.state)
        self.recorder.accepted(session, exchange, client.is_harness)
        return exchange

    def unrouted(self, session: Session, request: ChatRequest | None, error: ApiError) -> Exchange:
        """The exchange of a request that was refused before it could be routed."""
        position = self._start if session is self.sessionless else session.cursors.position
        return Exchange(request, position, position, rejection=Rejection.of(error))

    def rejected(self, session: Session, exchange: Exchange) -> str:
        """Returns the error's correlation id."""
        assert exchange.rejection is not None
        session.assessments += exchange.rejection.status == 422
        return self.recorder.refused(session, exchange)

    def delivered(self, session: Session, exchange: Exchange, whole: bool) -> None:
        if exchange.answer is not None and exchange.lost_to is None:
            exchange.completed = whole
            self.recorder.delivered(session, exchange, whole)

    def called(self, session: Session, call: ServiceCall) -> None:
        self.recorder.served(session, call)
        if self.observer:
            self.observer.called(call)

    def embedding_fault(self, session: Session) -> Fault | None:
        """The fault that strikes the session's next request to embed."""
        scenario, number = session.scenario, session.embeddings
        session.embeddings += 1
        if number < len(scenario.embedding_faults):
            return scenario.embedding_faults[number]
        # A mark must not depend on how a program batches its texts.
        if not scenario.random_faults or session.cursors.graded:
            return None
        return drawn_fault(scenario, f"{session.cursors.position.seed}|embeddings|{number}")

    def replay(self, session: Session, sent: Fingerprint) -> Transition | None:
        """What a recording holds for a request that is known by its whole body."""
        assert session.scenario.recorded is not None
        if (taken := session.scenario.recorded.take(sent, session.cursors.replayed)) is None:
            return None
        session.cursors = replace(session.cursors, replayed=taken[1])
        return taken[0].transition

    def extend(self, scenario: Scenario) -> None:
        """Goes on with a scenario that has every state of the present one."""
        self.scenario = self._adjusted(scenario)
        self._has_memory = has_memory(self.scenario)
        self.sessionless.scenario = self.default_session.scenario = self.scenario

    def _place(self, request: ChatRequest, client: Client) -> Position:
        """A fault leaves no mark in a history, so the retry after one is known by its messages."""
        scenario, messages = self.scenario, request.messages
        state = self._awaiting_retry.pop(hash(tuple(messages))) if self._lost_any else None
        if len(messages) == 1 and state is None:
            return self._start
        if state is None and self._has_memory:
            state = follow_history(scenario, request, client.is_harness, self._reached)
        rounds = len([message for message in messages if message.tool_calls])
        return Position(state or scenario.initial_state, scenario.seed, call_rounds=rounds)

    def _adjusted(self, scenario: Scenario) -> Scenario:
        dialect, policy = self.settings.dialect, self.settings.context_policy
        if dialect is None and policy is None:
            return scenario
        context = replace(scenario.context, policy=policy or scenario.context.policy)
        return replace(scenario, dialect=dialect or scenario.dialect, context=context)
