"""The compiled form of a scenario, which the engine and the grader work from."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from practicum.chat.reply import Fault, Reply, Timing
from practicum.chat.text import normalise
from practicum.chat.tokens import Context
from practicum.scenario.common import ArtifactRule, BrowserTests, Criterion, SearchRule, TurnText
from practicum.support.errors import Problem

Dialect = Literal["legacy", "openai", "llama.cpp"]


class Match(Struct, frozen=True):
    """Conditions on a request's last message. Its phrases are normalised."""

    role: str | None = None
    exact: str | None = None
    any_of: tuple[str, ...] = ()
    all_of: tuple[str, ...] = ()
    always: bool = False

    @classmethod
    def of(
        cls, role: str | None, exact: str | None, any_of: list[str], all_of: list[str]
    ) -> "Match":
        wanted = None if exact is None else normalise(exact)
        return cls(role, wanted, tuple(map(normalise, any_of)), tuple(map(normalise, all_of)))

    @property
    def reads_text(self) -> bool:
        return self.exact is not None or bool(self.any_of or self.all_of)

    def accepts(self, role: str, normalised: str) -> bool:
        if self.role is not None and self.role != role:
            return False
        if self.always:
            return True
        if self.exact is not None and self.exact != normalised:
            return False
        # Plain loops: this runs for every rule on every request.
        for phrase in self.all_of:
            if phrase not in normalised:
                return False
        for phrase in self.any_of:
            if phrase in normalised:
                return True
        return not self.any_of and self.reads_text


ALWAYS = Match(always=True)


class Option(Struct, frozen=True):
    """Something the User Simulator can say."""

    id: str
    label: str
    prompt: str


class Expect(Struct, frozen=True):
    """What a step asks of a harness."""

    system: bool = False
    system_phrases: tuple[str, ...] = ()
    minimum_messages: int | None = None
    sequence: tuple[TurnText, ...] = ()
    response_format: str | None = None
    tools: tuple[str, ...] = ()
    stream: bool | None = None
    history: bool = False
    keeps: tuple[str, ...] = ()
    max_requests: int | None = None
    log: Literal["success", "error"] | None = None
    status: Literal["completed", "failed"] | None = None
    events: tuple[str, ...] = ()
    event_counts: tuple[tuple[str, int], ...] = ()
    artifacts: tuple[ArtifactRule, ...] = ()
    requirements: tuple[tuple[str, str], ...] = ()


NO_EXPECTATIONS = Expect()


class Transition(Struct, frozen=True):
    id: str
    match: Match
    reply: Reply
    #: None stays in whichever state the conversation is in.
    next_state: str | None
    option: Option | None = None
    expect: Expect = NO_EXPECTATIONS
    title: str = ""
    points: float = 1.0
    #: Taken instead when the client says that no harness is connected.
    without_harness: "Transition | None" = None
    #: A request that `guard` does not accept takes `otherwise` instead.
    guard: Match | None = None
    otherwise: "Transition | None" = None
    fault: Fault | None = None
    timing: Timing | None = None
    context_limit: int | None = None
    #: For each call in the reply, the phrases that its result must hold.
    results: tuple[tuple[str, ...], ...] = ()
    #: The reply is a value that fits the schema in the request, if there is one.
    fills_schema: bool = False
    repeats_forever: bool = False
    #: The state in which this reply is the next one, for a request that puts it off.
    held_in: str | None = None

    @property
    def trigger(self) -> str:
        """What takes this transition, in words."""
        if self.option:
            return f"option '{self.option.id}'"
        match = self.match
        conditions = [f"role {match.role}"] if match.role else []
        conditions += [f"exactly {match.exact!r}"] if match.exact is not None else []
        conditions += [f"any of {list(match.any_of)}"] if match.any_of else []
        conditions += [f"all of {list(match.all_of)}"] if match.all_of else []
        return ", ".join(conditions) or ("anything else" if match.always else "nothing")


class State(Struct, frozen=True):
    name: str
    #: By descending priority.
    transitions: tuple[Transition, ...] = ()
    options: tuple[Transition, ...] = ()
    #: Taken when no transition here, and no rule of the whole scenario, matches.
    default: Transition | None = None
    #: Between a step's replies: that step's normalised prompt.
    within: str | None = None


class ScriptedStep(Struct, frozen=True):
    """A version 2 step: one prompt, and the model's successive replies to it."""

    id: str
    #: The step that this one follows, or None at the start of a conversation.
    parent: str | None
    script: tuple[Transition, ...]
    hidden: bool
    line: int | None


class Suite(Struct, frozen=True):
    """How a scenario is graded and handed in."""

    title: str
    lab_id: str | None = None
    requires_harness: bool = True
    timeout_seconds: float = 30.0
    minimum_version: str | None = None
    command: tuple[str, ...] = ()
    submission_artifacts: tuple[str, ...] = ()
    submit_source: bool = False
    search: tuple[SearchRule, ...] = ()
    browser: BrowserTests | None = None
    rubric: tuple[Criterion, ...] = ()


class Scenario(Struct, kw_only=True):
    format_version: int
    id: str
    version: str
    title: str
    digest: str
    seed: int
    model: str
    #: Further names that are accepted for the model.
    other_names: tuple[str, ...] = ()
    any_model: bool = False
    visibility: str = "practice"
    features: tuple[str, ...] = ()
    dialect: Dialect
    #: Each reply says where in the graph it came from.
    annotates_replies: bool = False
    timing: Timing
    context: Context
    initial_state: str
    states: dict[str, State]
    suite: Suite
    steps: tuple[ScriptedStep, ...] = ()
    #: Normalised prompts that start their step from anywhere in the graph.
    openers: dict[str, Transition] = {}
    unique_prompts: frozenset[str] = frozenset()
    rules: tuple[Transition, ...] = ()
    fallback: Transition | None = None
    random_faults: tuple[tuple[float, Fault], ...] = ()
    variables: dict[str, Any] = {}
    source: str = ""
    warnings: tuple[Problem, ...] = ()
    redraw: Callable[[int], "Scenario"] | None = None

    def with_seed(self, seed: int | None) -> "Scenario":
        """The same scenario with its variables drawn from `seed`."""
        if seed is None or seed == self.seed or self.redraw is None:
            return self
        return self.redraw(seed)
