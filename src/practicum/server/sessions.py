"""A session, and one request's passage through it."""

from msgspec import Struct

from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest
from practicum.engine.turns import Position, Turn
from practicum.scenario.graph import Scenario, Transition


class Session(Struct, eq=False):
    id: str
    #: The journal log that its evidence goes to.
    log: str
    scenario: Scenario
    position: Position
    attempt: int = 1
    run_boundary: int = 1
    events: int = 0
    #: Requests checked against a pending option, accepted or not.
    assessments: int = 0
    #: Requests that reached the engine, which number the seeded faults.
    draws: int = 0
    last_reply: str | None = None
    #: The last reply asked for tools.
    awaits_results: bool = False

    @property
    def mid_step(self) -> bool:
        """The model has more to say before the user speaks again."""
        state = self.scenario.states[self.position.state]
        return state.within is not None or (self.awaits_results and bool(state.transitions))


class Exchange(Struct, eq=False, gc=False):
    """What the server saw of one model request, and what it did."""

    session: Session
    body: bytes
    #: On the monotonic clock.
    received: float
    #: None if the body could not be read as a request.
    request: ChatRequest | None = None
    #: The option that the request was checked against.
    pending: Transition | None = None
    turn: Turn | None = None
    refusal: ApiError | None = None
    #: When the last byte was due.
    answered: float = 0.0
    #: The whole reply reached the client.
    completed: bool = False
    #: Sent by the User Simulator on a person's behalf.
    internal: bool = False
