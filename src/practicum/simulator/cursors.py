"""All that the next reply depends on, besides the scenario and the request."""

from msgspec import Struct
from msgspec.structs import replace

from practicum.chat.reply import Reply
from practicum.scenario.graph import Step, Thread, Transition
from practicum.simulator.exchange import Caller, Position


class Asking(Struct, frozen=True, gc=False):
    """Enough of a request to know it again."""

    #: A hash of its tools' names and of all its messages but the system's.
    digest: int
    #: Normalised.
    system: str
    has_format: bool


class Turn(Struct, frozen=True, eq=False):
    """A reply that was given. Turns form trees, and each path down one is a conversation."""

    number: int
    parent: "Turn | None"
    step: Step
    #: None in a conversation that a rule began.
    thread: Thread | None
    caller: Caller
    asking: Asking
    #: The message that began the conversation.
    opening: str
    transition: Transition
    reply: Reply
    #: The reply never arrived whole.
    lost: bool
    #: The script's next reply, or None at its end.
    upcoming: Transition | None
    depth: int = 1

    @property
    def root(self) -> "Turn":
        turn = self
        while turn.parent:
            turn = turn.parent
        return turn

    def descends_from(self, other: "Turn") -> bool:
        turn: Turn | None = self
        while turn and turn.depth > other.depth:
            turn = turn.parent
        return turn is other


class SideAnswer(Struct, frozen=True):
    #: Normalised. The requests that hold them get the answer.
    words: str
    #: None for a search query as good as the step's prompt.
    text: str | None


class SideCalls(Struct, frozen=True):
    """What an earlier run of the same program showed about its side calls."""

    #: These hold the prompt, and still are not the conversation that the step is about.
    callers: frozenset[Caller] = frozenset()
    #: Made-up values are true, last and highest, and not false, first and lowest.
    leans_high: bool = False
    answers: tuple[SideAnswer, ...] = ()
    #: How many times it sends a request, to have several replies to choose from.
    samples: int = 1


class Cursors(Struct, frozen=True, gc=False):
    position: Position
    #: The user has chosen this prompt, and no request for it has been accepted yet.
    pending: Transition | None = None
    #: The step whose prompt the user gave last.
    step: Step | None = None
    turns: tuple[Turn, ...] = ()
    #: Requests that were routed so far.
    count: int = 0
    #: Only the user begins a step, so no request can reach one that it was not given.
    graded: bool = False
    #: Prompts that the program was given ahead. Its requests tell when it comes to them.
    given_ahead: tuple[Step, ...] = ()
    side_calls: SideCalls = SideCalls()
    #: A bit for each entry of a recording that has been used.
    replayed: int = 0

    def begin(self, entry: Transition, step: Step | None) -> "Cursors":
        return replace(self, pending=entry, step=step, turns=())

    @property
    def step_is_over(self) -> bool:
        """Each thread of the step has come to its last reply, and that needs no answer."""
        ended = {
            turn.thread
            for turn in self.turns
            if not (turn.upcoming or turn.lost or any(turn.transition.results))
        }
        return self.step is not None and ended.issuperset(self.step.threads)


class Choice(Struct, gc=False):
    """The reply that a request gets, and the conversation that it is part of."""

    transition: Transition
    step: Step | None = None
    thread: Thread | None = None
    parent: Turn | None = None
    caller: Caller | None = None
    #: It leaves the session where it is.
    is_side_call: bool = False
