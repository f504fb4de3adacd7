"""What a lab asks of a program: in a step, in one of its threads, or in one request."""

from typing import Any, Literal

from msgspec import Struct

from practicum.scenario.common import ArtifactRule, TurnText
from practicum.scenario.match import Match
from practicum.scenario.phrases import Phrase


class ExpectedRun(Struct, frozen=True):
    tool: str
    arguments: dict[str, Any] = {}
    times: int | None = None
    via: str | None = None


class Expect(Struct, frozen=True):
    system: bool = False
    system_phrases: tuple[Phrase, ...] = ()
    minimum_messages: int | None = None
    sequence: tuple[TurnText, ...] = ()
    response_format: str | None = None
    tools: tuple[str, ...] = ()
    stream: bool | None = None
    request: Match | None = None
    sends: tuple[Phrase, ...] = ()
    never_sends: tuple[Phrase, ...] = ()

    history: bool = False
    keeps: tuple[Phrase, ...] = ()
    max_requests: int | None = None
    backoff: float | None = None

    prints: tuple[Phrase, ...] = ()
    prints_anything: bool = False
    never_prints: tuple[Phrase, ...] = ()
    #: None asks for nothing, and no phrases for anything at all.
    embeds: tuple[Phrase, ...] | None = None
    searches: tuple[Phrase, ...] | None = None
    embeds_once: tuple[Phrase, ...] = ()
    max_tokens: int | None = None
    asks: bool | None = None
    #: The tools that need the question first. With none named, all do.
    asks_before: tuple[str, ...] = ()
    question: tuple[Phrase, ...] = ()
    runs: tuple[ExpectedRun, ...] = ()
    in_order: bool = False
    never_runs: tuple[ExpectedRun, ...] = ()
    together: tuple[str, ...] = ()
    log: Literal["success", "error"] | None = None
    status: Literal["completed", "failed"] | None = None
    carries_on: bool = False
    events: tuple[str, ...] = ()
    event_counts: tuple[tuple[str, int], ...] = ()
    artifacts: tuple[ArtifactRule, ...] = ()
    requirements: tuple[tuple[str, str], ...] = ()


NO_EXPECTATIONS = Expect()
