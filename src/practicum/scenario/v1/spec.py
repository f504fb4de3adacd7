"""The shape of a version 1 file."""

from typing import Annotated, Literal

from msgspec import Meta, field

from practicum.scenario import common
from practicum.scenario.common import Count, Id, Phrases, Section, ShortName, Title, UniqueTexts

_ScenarioId = Annotated[
    str,
    Meta(
        pattern=r"^[a-z0-9][a-z0-9._-]*$",
        min_length=3,
        max_length=128,
        extra={"fix": "Use lower-case letters, digits, '.', '_' and '-'."},
    ),
]


class Header(Section, frozen=True):
    id: _ScenarioId
    version: common.Version
    title: Title
    seed: Annotated[int, Meta(ge=0)]
    model_alias: Annotated[Id, Meta(min_length=2)]
    visibility: Literal["practice", "student-assessment", "instructor-assessment"]
    initial_state: str
    features: UniqueTexts = field(default_factory=list)


class Timing(Section, frozen=True):
    ttft_ms: common.FirstTokenMs
    tokens_per_second: common.TokensPerSecond
    chunk_tokens: common.ChunkWords


class Context(Section, frozen=True):
    limit: Annotated[int, Meta(ge=128)]
    reserved_completion: Count
    accounting: Literal["approximate"]
    overflow_policy: Literal["reject"]


class Defaults(Section, frozen=True):
    timing: Timing
    context: Context


class Function(Section, frozen=True):
    name: str
    arguments: str


class Call(Section, frozen=True):
    id: str
    type: Literal["function"]
    function: Function


class Response(Section, frozen=True):
    content: str
    finish_reason: Literal["stop", "length", "tool_calls"]
    tool_calls: Annotated[list[Call], Meta(min_length=1)] = field(default_factory=list)


class Match(Section, frozen=True):
    role: common.Role | None = None
    exact: str | None = None
    contains_any: Phrases = field(default_factory=list)
    contains_all: Phrases = field(default_factory=list)
    fallback: bool = False


class Option(Section, frozen=True):
    id: Id
    label: Annotated[str, Meta(min_length=1, max_length=160)]
    prompt: Annotated[str, Meta(min_length=1, max_length=16_000)]


class Expect(Section, frozen=True):
    system_required: bool = False
    system_contains_all: UniqueTexts = field(default_factory=list)
    required_tool_names: UniqueTexts = field(default_factory=list)
    minimum_messages: Annotated[int, Meta(ge=1, le=512)] | None = None
    required_message_sequence: Annotated[list[common.TurnText], Meta(min_length=1)] = field(
        default_factory=list
    )
    response_format_type: Literal["json_object"] | None = None
    stream_required: bool | None = None
    conversation_log: bool = False
    conversation_log_outcome: Literal["success", "error"] | None = None
    expected_harness_status: Literal["completed", "failed"] | None = None
    recorded_events: Annotated[list[ShortName], Meta(extra={"unique": True})] = field(
        default_factory=list
    )
    recorded_event_counts: dict[ShortName, Count] = field(default_factory=dict)
    artifact_assertions: list[common.ArtifactRule] = field(default_factory=list)
    check_requirements: dict[ShortName, common.Requirement] = field(default_factory=dict)


class Detour(Section, frozen=True):
    response: str
    next_state: str


class Test(Section, frozen=True):
    scored: bool = True
    title: Title | None = None


class Transition(Section, frozen=True):
    id: Annotated[str, Meta(min_length=1)]
    priority: int
    match: Match
    response: str
    next_state: str
    option: Option | None = None
    expect: Expect | None = None
    when_harness_unavailable: Detour | None = None
    test: Test = Test()


class State(Section, frozen=True):
    terminal: bool = False
    allow_self_loop: bool = False
    transitions: list[Transition] = field(default_factory=list)


class TestSuite(Section, frozen=True):
    lab_id: Annotated[
        str, Meta(pattern=common.NAME, max_length=64, extra={"fix": "Use the lab's folder name."})
    ]
    title: Title
    requires_harness: bool | None = None
    timeout_seconds: common.TimeoutSeconds = 30.0
    minimum_package_version: common.ToolVersion | None = None
    submission_artifacts: common.SubmittedFiles = field(default_factory=list)
    search_results: list[common.SearchRule] = field(default_factory=list)


class ScenarioFile(Section, frozen=True):
    """A Practicum scenario, version 1."""

    schema_version: Literal[1]
    scenario: Header
    defaults: Defaults
    responses: Annotated[dict[str, Response], Meta(min_length=1)]
    states: Annotated[dict[str, State], Meta(min_length=1)]
    test_suite: TestSuite | None = None
    browser_tests: common.BrowserTests | None = None
    hidden_points: Annotated[float, Meta(ge=0)] = 0.0
