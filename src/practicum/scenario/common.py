"""The parts of a scenario file that versions 1 and 2 write alike."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

_NAME_FIX = "Use letters, digits, '.', '_' and '-', starting with a letter or digit."
NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"

Id = Annotated[str, Meta(pattern=NAME, max_length=128, extra={"fix": _NAME_FIX})]
Title = Annotated[str, Meta(min_length=1, max_length=200)]
Version = Annotated[str, Meta(pattern=r"^\d+\.\d+\.\d+$", extra={"fix": "Write it like 1.0.0."})]
ToolVersion = Annotated[
    str, Meta(pattern=r"^\d+\.\d+\.\d+((a|b|rc)\d+)?$", extra={"fix": "Write it like 0.3.2."})
]
Requirement = Annotated[
    str, Meta(pattern=r"^(FR|TR)-[0-9]{2}$", extra={"fix": "Write it like FR-01 or TR-02."})
]
ShortName = Annotated[str, Meta(min_length=1, max_length=128)]
UniqueTexts = Annotated[list[str], Meta(extra={"unique": True})]
Phrases = Annotated[list[str], Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1)]
Points = Annotated[float, Meta(ge=0, le=1000)]
Role = Literal["system", "user", "assistant", "tool"]
FirstTokenMs = Annotated[int, Meta(ge=0, le=60_000)]
TokensPerSecond = Annotated[float, Meta(gt=0, le=10_000)]
ChunkWords = Annotated[int, Meta(ge=1, le=256)]
TimeoutSeconds = Annotated[float, Meta(ge=1, le=600)]
SubmittedFile = Annotated[
    str,
    Meta(
        pattern=r"^[A-Za-z0-9_-][A-Za-z0-9_./-]*$",
        max_length=256,
        extra={"fix": "Name a file under the lab's logs folder, like metrics/run.jsonl."},
    ),
]
SubmittedFiles = Annotated[list[SubmittedFile], Meta(max_length=20)]
#: What a check is about: a key of `expect`, or something that a step's replies imply.
CheckKind = Literal[
    "prompt",
    "reply",
    "threads",
    "when",
    "tool_calls",
    "tool_results",
    "retry",
    "follow_up",
    "context_limit",
    "system",
    "stream",
    "tools",
    "response_format",
    "min_messages",
    "messages",
    "request",
    "history",
    "keeps",
    "max_requests",
    "backoff",
    "carries_on",
    "max_tokens",
    "sends",
    "never_sends",
    "prints",
    "never_prints",
    "embeds",
    "embeds_once",
    "searches",
    "asks",
    "question",
    "runs",
    "never_runs",
    "together",
    "log",
    "artifacts",
    "events",
    "status",
]


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text


def leaves(value: Any) -> Iterator[str]:
    """Every value in nested mappings and lists, as text."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not None:
        yield str(value)


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class TurnText(Section, frozen=True):
    role: Role
    content: str


class RecordCount(Section, frozen=True):
    """Exactly so many of the new records have these values."""

    count: Annotated[int, Meta(ge=0)]
    where: dict[str, Any] = field(default_factory=dict)


class ArtifactRule(Section, frozen=True):
    """A file that the harness must write under the lab's logs folder."""

    path: Annotated[str, Meta(min_length=1, max_length=256)]
    format: Literal["text", "jsonl"] = "text"
    minimum_records: Count | None = None
    required_keys: UniqueTexts = field(default_factory=list)
    record_matches: Annotated[
        list[Annotated[dict[str, Any], Meta(min_length=1)]], Meta(min_length=1, max_length=50)
    ] = field(default_factory=list)
    record_counts: Annotated[list[RecordCount], Meta(max_length=50)] = field(default_factory=list)
    contains: list[str] = field(default_factory=list)
    not_contains: list[str] = field(default_factory=list)


class Criterion(Section, frozen=True):
    """A part of the lab that is marked by hand."""

    id: Id
    points: Points
    title: Title | None = None
    description: Annotated[str, Meta(description="What earns the points.")] = ""


class SearchResult(Section, frozen=True):
    title: str
    url: str
    content: str = ""


class SearchRule(Section, frozen=True):
    """What the search mock returns for queries that hold `query`, or for all if it is left out."""

    results: list[SearchResult]
    query: str = ""


class Viewport(Section, frozen=True):
    width: Annotated[int, Meta(ge=320, le=3840)]
    height: Annotated[int, Meta(ge=240, le=2160)]


BrowserAction = Literal["open", "click", "fill", "press"]
BrowserAssertion = Literal[
    "visible",
    "enabled",
    "text",
    "count",
    "download",
    "requests_only_to_harness",
    "no_console_errors",
]
#: For each action and assertion, the fields that it needs.
BROWSER_FIELDS: dict[str, tuple[str, ...]] = {
    "open": ("path",),
    "click": ("selector",),
    "fill": ("selector", "value"),
    "press": ("selector", "key"),
    "visible": ("selector",),
    "enabled": ("selector",),
    "text": ("selector", "contains"),
    "count": ("selector", "equals"),
    "download": ("selector",),
    "requests_only_to_harness": (),
    "no_console_errors": (),
}
_PagePath = Annotated[str, Meta(pattern=r"^/[^\r\n]*$", extra={"fix": "Start it with '/'."})]


class BrowserStep(Section, frozen=True):
    action: BrowserAction | None = None
    assertion: BrowserAssertion | None = field(default=None, name="assert")
    path: _PagePath = "/"
    selector: Annotated[str, Meta(min_length=1, max_length=512)] = "body"
    value: Annotated[str, Meta(max_length=16_000)] = ""
    key: Literal["Enter", "Escape", "Tab", "ArrowDown", "ArrowUp"] = "Enter"
    contains: Annotated[str, Meta(max_length=16_000)] = ""
    equals: Annotated[int, Meta(ge=0, le=10_000)] = 0
    filename_contains: Annotated[str, Meta(max_length=128)] = ""
    required: Annotated[bool, Meta(description="Without it, the case earns nothing.")] = False
    requirement_id: Requirement | None = None


class BrowserCase(Section, frozen=True):
    id: Id
    title: Title
    steps: Annotated[list[BrowserStep], Meta(min_length=1)]
    scored: bool = True
    points: Points = 1.0
    hidden: bool = False
    viewport: Viewport | None = None


class BrowserTests(Section, frozen=True):
    """Cases that drive the student's web client in a real browser."""

    client_directory: Annotated[str, Meta(min_length=1, max_length=256)]
    cases: Annotated[list[BrowserCase], Meta(min_length=1)]
    viewport: Viewport = Viewport(1280, 800)
