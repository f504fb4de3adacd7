"""One running scenario: its sessions, and what each model request does to them. No HTTP here."""

import itertools
import os
import time
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest
from practicum.engine.choice import follow_history, has_memory
from practicum.engine.turns import Position, Turn, advance
from practicum.providers.api import Api
from practicum.providers.router import DIALECTS
from practicum.scenario.graph import Dialect, Scenario, Transition
from practicum.server.evidence import Recorder
from practicum.server.journal import SESSIONLESS, Journal, MemoryJournal
from practicum.server.sessions import Exchange, Session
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


class Simulation:
    def __init__(
        self,
        scenario: Scenario,
        settings: Settings,
        journal: Journal | None = None,
        observer: Callable[[Exchange], None] | None = None,
    ) -> None:
        self.settings = settings
        self.scenario = self._adjusted(scenario)
        self.journal = journal or MemoryJournal()
        self.recorder = Recorder(self.journal, settings.acceleration)
        #: Told of each model request once its outcome is decided, before the reply is sent.
        self.observer = observer
        self.sessions: Recent[str, Session] = Recent(MAX_SESSIONS)
        start = Position(self.scenario.initial_state, self.scenario.seed)
        name = f"{SESSIONLESS}-{os.urandom(4).hex()}"
        #: Holds the evidence of all requests without a session. Their place is their history.
        self.sessionless = Session(name, SESSIONLESS, self.scenario, start)
        #: The session of requests that name none.
        self.default_session = self.sessionless
        self.ready_at = time.monotonic() + settings.startup_delay_ms / 1000
        self._awaiting_retry: Recent[int, str] = Recent(MAX_SESSIONS)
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
        session = Session(session_id, session_id, scenario, position, attempt)
        self.sessions.put(session_id, session)
        self.recorder.created(session)
        return session

    def session(self, session_id: str) -> Session:
        if (session := self.sessions.get(session_id)) is not None:
            return session
        if (position := self._tickets.pop(session_id)) is not None:
            session = self.open_session()
            session.position = replace(position, identity=session.position.identity)
            self.sessions.put(session_id, session)
            return session
        message = (
            f"There is no session '{session_id}'. Sessions do not survive a restart, and only "
            f"the {MAX_SESSIONS:,} most recently used are kept. Create a new one."
        )
        raise ApiError(404, "session_not_found", message, "session_id")

    def ticket(self, turn: Turn) -> str:
        """An id that becomes a session, starting after `turn`, if a client ever sends it back."""
        ticket = f"anon-{next(self._ticket_numbers):08d}"
        self._tickets.put(ticket, turn.after)
        return ticket

    def reset(self, session: Session) -> None:
        before = session.position
        session.run_boundary += 1
        identity = f"{session.id}|{session.attempt}|{session.run_boundary}"
        session.position = Position(session.scenario.initial_state, before.seed, identity)
        session.assessments = session.draws = 0
        session.last_reply, session.awaits_results = None, False
        self.recorder.reset(session, before.state)

    def select(self, session: Session, transition: Transition) -> None:
        session.position = replace(session.position, pending=transition)
        self.recorder.selected(session)

    def answer(self, exchange: Exchange, request: ChatRequest, api: Api, connected: bool) -> Turn:
        """Moves the session on, or raises ApiError and leaves it where it was."""
        session = exchange.session
        exchange.request = request
        self.admit(exchange, request, api)
        sessionless = session is self.sessionless
        position = self._place(request, connected) if sessionless else session.position
        exchange.pending = position.pending
        session.draws += 1
        exchange.turn = turn = advance(
            session.scenario,
            position,
            request,
            harness_connected=connected,
            draw=session.draws,
            call_id=api.call_id,
        )
        answer = turn.answer
        lost = answer.fault is not None and answer.fault.loses_reply
        if not sessionless:
            session.position = turn.after
            session.assessments += position.pending is not None
            if not lost:
                session.last_reply = answer.reply.text
                session.awaits_results = bool(answer.reply.calls)
        elif lost:
            self._lost_any = True
            self._awaiting_retry.put(hash(tuple(request.messages)), turn.after.state)
        self.recorder.accepted(session, turn, connected)
        return turn

    def admit(self, exchange: Exchange, request: ChatRequest, api: Api) -> None:
        """The last word before the engine. A graded run overrides it to steer its session."""
        if DIALECTS[self.scenario.dialect].checks_tool_rounds:
            api.check_tool_rounds(request)

    def refuse(self, exchange: Exchange, refusal: ApiError) -> str:
        """Returns the error's correlation id."""
        exchange.refusal = refusal.with_traceback(None)
        exchange.session.assessments += refusal.status == 422
        return self.recorder.refused(exchange.session, refusal, exchange)

    def finish(self, exchange: Exchange, whole: bool) -> None:
        turn = exchange.turn
        if turn is not None and not (turn.answer.fault and turn.answer.fault.loses_reply):
            exchange.completed = whole
            self.recorder.delivered(exchange.session, turn, whole)

    def _place(self, request: ChatRequest, connected: bool) -> Position:
        """A fault leaves no mark in a history, so the retry after one is known by its messages."""
        scenario, messages = self.scenario, request.messages
        state = self._awaiting_retry.pop(hash(tuple(messages))) if self._lost_any else None
        if len(messages) == 1 and state is None:
            return self.sessionless.position
        if state is None and self._has_memory:
            state = follow_history(scenario, messages, connected)
        rounds = len([message for message in messages if message.tool_calls])
        return Position(state or scenario.initial_state, scenario.seed, call_rounds=rounds)

    def _adjusted(self, scenario: Scenario) -> Scenario:
        dialect, policy = self.settings.dialect, self.settings.context_policy
        if dialect is None and policy is None:
            return scenario
        context = replace(scenario.context, policy=policy or scenario.context.policy)
        return replace(scenario, dialect=dialect or scenario.dialect, context=context)
