"""The shape of a version 2 file. Its descriptions are what an editor shows."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from practicum.chat.reply import FaultKind
from practicum.scenario import common
from practicum.scenario.common import Count, Id, Phrases, Section, ShortName, Title, UniqueTexts

UNNAMED = "scenario"
Status = Annotated[int, Meta(ge=400, le=599)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]
FreeMapping = dict[str, Any]
Text = Annotated[str, Meta(min_length=1)]
ToolName = Annotated[
    str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}$", extra={"fix": "Use letters, digits, _ and -."})
]
Function = Annotated[Any, Meta(description="A function of the request, from Python only.")]
Tokens = Annotated[int, Meta(ge=0, le=10**12)]
Names = ShortName | Annotated[list[ShortName], Meta(min_length=1)]


class Variable(Section, frozen=True):
    """One way to draw a value from the seed."""

    choice: Annotated[list[Any], Meta(min_length=1)] | None = None
    integer: Annotated[list[int], Meta(min_length=2, max_length=2)] | None = None
    decimal: Annotated[list[float], Meta(min_length=2, max_length=2)] | None = None
    code: Annotated[int, Meta(ge=2, le=32, description="Length of a random code.")] | None = None
    value: Annotated[Any, Meta(description="Fixed, or worked out from earlier variables.")] = None


class Variables(Section, frozen=True):
    variables: dict[
        Annotated[
            str,
            Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", extra={"fix": "Use letters, digits and _."}),
        ],
        Variable,
    ] = field(default_factory=dict)
    seed: Annotated[int, Meta(ge=0)] = 1
    templates: Annotated[bool, Meta(description="false leaves {{ }} as it is written.")] = True


class Timing(Section, frozen=True):
    """Simulated time, which the server's acceleration divides."""

    ttft_ms: common.FirstTokenMs | None = None
    tokens_per_second: common.TokensPerSecond | None = None
    chunk_words: common.ChunkWords | None = None


class Context(Section, frozen=True):
    """A longer request is refused, or with `shift` loses its oldest turns."""

    limit: Count = 128_000
    policy: Literal["reject", "shift"] = "reject"


class Fault(Section, frozen=True):
    """Something that goes wrong. `status` alone is an HTTP error."""

    kind: FaultKind = "status"
    status: Status | None = None
    retry_after: Annotated[Seconds, Meta(description="Real seconds to wait.")] | None = None
    message: str = ""
    code: ShortName | None = None
    seconds: Annotated[Seconds, Meta(description="How long a stall lasts.")] = 5.0
    after: Annotated[int, Meta(ge=0, description="Stream events sent first.")] | None = None
    clean: Annotated[bool, Meta(description="A cut stream ends as valid HTTP.")] = False


class RandomFault(Fault, frozen=True, kw_only=True):
    """A fault that strikes a seeded share of all requests."""

    rate: Annotated[float, Meta(ge=0, le=1)]


class AnyOf(Section, frozen=True):
    """A phrase with alternatives, any one of which is enough."""

    any_of: Annotated[list[Text], Meta(min_length=1)]


Phrase = Text | AnyOf
PhraseList = Text | Annotated[list[Phrase], Meta(min_length=1)]


class When(Section, frozen=True):
    """Conditions on a request, all of which must hold. Letter case and spacing do not count."""

    role: Annotated[common.Role, Meta(description="Of the last message.")] | None = None
    exact: Annotated[str, Meta(description="The whole of the last message.")] | None = None
    contains_any: Phrases = field(default_factory=list)
    contains_all: Annotated[list[str | AnyOf], Meta(min_length=1)] = field(default_factory=list)
    regex: Annotated[Text, Meta(description="Searched for in the last message.")] | None = None
    system: PhraseList = field(default_factory=list)
    anywhere: PhraseList = field(default_factory=list)
    tools: Annotated[Names, Meta(description="All are offered.")] = field(default_factory=list)
    model: Text | None = None
    json: Annotated[bool, Meta(description="The request asks for JSON output.")] | None = None
    unless: "When | None" = field(default=None, name="not")
    function: Function = None


class RequestExpect(Section, frozen=True):
    """Checks on one request."""

    system: Annotated[
        bool | list[str | AnyOf],
        Meta(description="A system message, or phrases that it must hold."),
    ] = False
    stream: bool | None = None
    tools: UniqueTexts = field(default_factory=list)
    response_format: Literal["json", "json_object", "json_schema"] | None = None
    min_messages: Count | None = None
    messages: list[common.TurnText] = field(default_factory=list)
    request: Annotated[When, Meta(description="Conditions, as in `when`.")] | None = None
    sends: PhraseList = field(default_factory=list)
    never_sends: PhraseList = field(default_factory=list)


class Call(Section, frozen=True):
    """A tool call, with an id drawn from the seed."""

    call: ShortName | None = None
    arguments: FreeMapping | str = field(default_factory=dict)
    result_contains: str | list[str | AnyOf] = field(default_factory=list)
    call_id: Annotated[str, Meta(description="Instead of the seeded id.")] = ""


class Usage(Section, frozen=True):
    """Token counts to report in place of the simulated ones."""

    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None


class Reply(Call, frozen=True):
    """One reply of the model."""

    text: str = ""
    json: Annotated[Any, Meta(description="A value to send as JSON text.")] = None
    schema: Annotated[
        FreeMapping | Literal["request"] | None,
        Meta(description="Send a seeded value that fits this JSON Schema, or the request's."),
    ] = None
    refusal: str = ""
    reasoning: str = ""
    calls: Annotated[list[Call], Meta(description="Parallel calls.")] = field(default_factory=list)
    finish: Annotated[
        ShortName | None,
        Meta(description="stop, length, tool_calls, content_filter, or a provider's own reason."),
    ] = None
    usage: Usage | None = None
    function: Function = None
    fault: Status | FaultKind | Fault | None = None
    repeat: Annotated[int, Meta(ge=1, le=100)] | Literal["forever"] = 1
    timing: Timing | None = None
    when: When | None = None
    otherwise: Annotated[str, Meta(description="Said until a request meets `when`.")] = ""
    expect: RequestExpect = field(default_factory=RequestExpect)


Replies = str | Reply | Annotated[list[str | Reply], Meta(min_length=1)]


class ThreadExpect(RequestExpect, frozen=True):
    """Checks on one conversation."""

    history: Annotated[bool, Meta(description="Earlier turns, in order and exact.")] = False
    keeps: Annotated[
        list[str | AnyOf], Meta(description="Phrases that the request must still hold.")
    ] = field(default_factory=list)
    max_requests: Annotated[int, Meta(ge=1, le=150)] | None = None
    backoff: (
        Annotated[float, Meta(gt=0, le=60, description="The first wait, in seconds. It doubles.")]
        | None
    ) = None


class Thread(Section, frozen=True):
    """A conversation within a step. Without `when`, it takes requests that hold the prompt."""

    reply: Replies
    when: When | None = None
    expect: ThreadExpect = field(default_factory=ThreadExpect)
    hint: str = ""


class ToolRun(Section, frozen=True):
    """A run of one of the lab's tools."""

    tool: ShortName
    arguments: Annotated[FreeMapping, Meta(description="It may have others too.")] = field(
        default_factory=dict
    )
    times: Annotated[Count, Meta(description="Exactly so often.")] | None = None
    via: Literal["function", "mcp"] | None = None


ToolRuns = ShortName | Annotated[list[ShortName | ToolRun], Meta(min_length=1)]


class Expect(ThreadExpect, frozen=True):
    """The checks of a step, besides those that its replies imply."""

    prints: Annotated[bool | PhraseList, Meta(description="Anything, or these phrases.")] = False
    never_prints: PhraseList = field(default_factory=list)
    embeds: Annotated[bool | list[Phrase], Meta(description="Anything, or these phrases.")] = False
    embeds_once: PhraseList = field(default_factory=list)
    searches: Annotated[bool | list[Phrase], Meta(description="Anything, or these phrases.")] = (
        False
    )
    max_tokens: Annotated[Count, Meta(description="For all of the step's requests.")] | None = None
    asks: Annotated[
        bool | list[ShortName] | None,
        Meta(description="The user is asked before any tool runs, or before these do."),
    ] = None
    question: Annotated[PhraseList, Meta(description="What the user is asked holds these.")] = (
        field(default_factory=list)
    )
    runs: ToolRuns = field(default_factory=list)
    in_order: Annotated[bool, Meta(description="`runs` gives their order too.")] = False
    never_runs: ToolRuns = field(default_factory=list)
    together: Annotated[UniqueTexts, Meta(description="Threads that are under way at once.")] = (
        field(default_factory=list)
    )
    log: Literal["success", "error"] | None = None
    artifacts: list[common.ArtifactRule] = field(default_factory=list)
    events: dict[ShortName, Count] = field(default_factory=dict)
    status: Literal["completed", "failed"] | None = None
    carries_on: Annotated[bool, Meta(description="It goes on to the next prompt.")] = False
    requirements: dict[ShortName, common.Requirement] = field(default_factory=dict)


class Step(Section, frozen=True):
    """One thing that the user says, and the model's successive replies."""

    reply: Replies | None = None
    threads: Annotated[dict[Id, Thread], Meta(max_length=100)] = field(default_factory=dict)
    id: Id | None = None
    user: Annotated[str, Meta(min_length=1, max_length=200_000)] | None = None
    title: Title | None = None
    points: common.Points = 1.0
    hidden: Annotated[bool, Meta(description="Left out of the students' copy.")] = False
    after: Annotated[Id, Meta(description="An earlier step to branch from, or start.")] | None = (
        None
    )
    then: Annotated[Id, Meta(description="The step after which a menu carries on.")] | None = None
    context_limit: Count | None = None
    approve: Annotated[bool, Meta(description="The user's answer to a question.")] | None = None
    expect: Expect = field(default_factory=Expect)
    hint: Annotated[
        str | dict[common.CheckKind, str], Meta(description="Shown with a failed check.")
    ] = ""
    required: Annotated[
        list[common.CheckKind], Meta(description="Without these checks, the step earns nothing.")
    ] = field(default_factory=list)


class Rule(Section, frozen=True):
    """An ungraded reply to whatever meets `when`."""

    when: When
    reply: Replies
    after: Annotated[Id, Meta(description="Applies only straight after this step.")] | None = None
    then: Annotated[Id, Meta(description="The step after which to carry on.")] | None = None


Hidden = Annotated[
    bool,
    Meta(description="Not for students. By default, if only hidden steps use it."),
]


class AsSent(Section, frozen=True):
    """A response that holds more than a reply can. It is sent in place of the reply."""

    body: str
    content_type: Annotated[str, Meta(pattern=r"^[ -~]{1,200}$")] = "application/json"
    form: Annotated[str, Meta(description="The API that it is for, and whether streamed.")] = ""


class Recorded(Section, frozen=True):
    """A request that `practicum record` saw, and what the service answered."""

    reply: str | Reply = ""
    as_sent: AsSent | None = None
    user: Annotated[str, Meta(description="The last message, if it was the user's.")] = ""
    route: Annotated[str, Meta(description="For a request known by its whole body.")] = ""
    model: str = ""
    digests: Annotated[
        dict[str, str], Meta(description="Of the request's other parts. `any` accepts all.")
    ] = field(default_factory=dict)
    reply_id: Annotated[str, Meta(description="Of a reply that the service stored.")] = ""


class DataFile(Section, frozen=True):
    text: str
    hidden: Hidden | None = None


class DataFolder(Section, frozen=True):
    """A folder beside the lab's file."""

    folder: Text
    hidden: Hidden | None = None
    templates: Annotated[bool, Meta(description="false leaves {{ }} as it is written.")] = True


class ToolOutcome(Section, frozen=True):
    """A template here can use `arguments`."""

    result: Any = None
    error: str | None = None


class ToolCase(ToolOutcome, frozen=True, kw_only=True):
    """The outcome for calls that have these arguments."""

    arguments: FreeMapping
    hidden: Hidden | None = None


class Tool(ToolOutcome, frozen=True):
    """A tool that the grader runs."""

    description: str = ""
    parameters: Annotated[FreeMapping, Meta(description="A JSON Schema.")] | None = None
    cases: list[ToolCase] = field(default_factory=list)
    hidden: Annotated[bool, Meta(description="Left out of the students' copy.")] = False


class ServerTool(Section, frozen=True):
    """What the server's list must say of a tool."""

    description: Annotated[bool | PhraseList, Meta(description="Any, or these phrases.")] = False
    parameters: Annotated[FreeMapping, Meta(description="Part of a JSON Schema.")] = field(
        default_factory=dict
    )


class ServerCall(Section, frozen=True):
    """One request to the server."""

    call: Annotated[ShortName, Meta(description="A tool.")] | None = None
    read: Annotated[Text, Meta(description="A resource's address.")] | None = None
    prompt: ShortName | None = None
    arguments: FreeMapping = field(default_factory=dict)
    result: Annotated[Any, Meta(description="The value. An object may have more keys.")] = None
    result_contains: PhraseList = field(default_factory=list)
    never_contains: PhraseList = field(default_factory=list)
    error: Annotated[bool | PhraseList, Meta(description="Any, or these phrases.")] = False


class ServerCase(Section, frozen=True):
    """Checks on a newly started server."""

    id: Id
    title: Title | None = None
    points: common.Points = 1.0
    hidden: Annotated[bool, Meta(description="Left out of the students' copy.")] = False
    hint: str = ""
    required: Annotated[bool, Meta(description="Without every check, it earns nothing.")] = False
    only_messages: Annotated[
        bool, Meta(description="Any other line on standard output scores the case 0.")
    ] = False
    tools: dict[ShortName, ServerTool] | list[ShortName] = field(default_factory=dict)
    calls: Annotated[list[ServerCall], Meta(max_length=200)] = field(default_factory=list)


class McpServer(Section, frozen=True):
    """The student writes an MCP server, and the grader is its client."""

    cases: Annotated[list[ServerCase], Meta(min_length=1, max_length=200)]
    entry: Annotated[Text, Meta(description="Its file in project/.")] | None = None
    command: Annotated[str | Phrases, Meta(description="For another language.")] | None = None


class Submit(Section, frozen=True):
    """What goes into the student's ZIP besides the results."""

    source: Annotated[bool, Meta(description="By default, if any points are hidden.")] | None = None
    files: common.SubmittedFiles = field(default_factory=list)


class ScenarioFile(Variables, frozen=True, kw_only=True):
    """A Practicum scenario or lab, version 2."""

    schema_version: Literal[2]
    id: Id = UNNAMED
    title: Title | None = None
    version: common.Version = "1.0.0"
    model: Annotated[str, Meta(min_length=1, description="The only name accepted.")] | None = None
    dialect: Literal["openai", "llama.cpp"] = "openai"
    timing: Timing = Timing()
    context: Context = Context()
    steps: list[Step] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    fallback: str | Reply | None = None
    faults: list[RandomFault] = field(default_factory=list)
    data: (
        Annotated[dict[str, str | DataFile], Meta(max_length=2000)] | Text | list[Text | DataFolder]
    ) = field(default_factory=dict)
    provides: Annotated[
        list[Text] | dict[str, Text] | Text,
        Meta(description="Files that are put into project/, and put back before every run."),
    ] = field(default_factory=list)
    entry: Annotated[Text, Meta(description="The student's file, in project/.")] | None = None
    synonyms: Annotated[
        list[Annotated[list[Text], Meta(min_length=2)]],
        Meta(description="Groups of words that get the same embedding."),
    ] = field(default_factory=list)
    embedding_faults: Annotated[
        list[Status | FaultKind | Fault], Meta(description="For the first requests to embed.")
    ] = field(default_factory=list)
    recorded: list[Recorded] = field(default_factory=list)
    tools: dict[ToolName, Tool] = field(default_factory=dict)
    search: list[common.SearchRule] = field(default_factory=list)
    mcp_server: McpServer | None = None
    browser: common.BrowserTests | None = None
    command: Annotated[
        str | Phrases | None, Meta(description="The program to grade, instead of a Python harness.")
    ] = None
    timeout: Annotated[common.TimeoutSeconds, Meta(description="Seconds for each step.")] = 30.0
    submit: Submit = field(default_factory=Submit)
    questions: Annotated[
        list[Text], Meta(max_length=50, description="Asked in evaluation.md, for the usual ones.")
    ] = field(default_factory=list)
    write_up: Annotated[str, Meta(description="What to write about, in evaluation.md.")] = ""
    hidden_points: Annotated[float, Meta(ge=0, description="`lab release` writes this.")] = 0.0
    rubric: Annotated[list[common.Criterion], Meta(max_length=50)] = field(default_factory=list)
    requires: Annotated[common.ToolVersion, Meta(description="Oldest Practicum.")] | None = None
