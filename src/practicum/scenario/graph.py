"""The compiled form of a scenario, which the simulator and the grader work from."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, Literal

from msgspec import Struct

from practicum.chat.reply import Fault, Reply, Timing, Usage
from practicum.chat.request import ChatRequest
from practicum.chat.tokens import Context
from practicum.scenario.common import (
    BrowserCase,
    BrowserTests,
    CheckKind,
    Criterion,
    SearchRule,
)
from practicum.scenario.expect import NO_EXPECTATIONS, Expect
from practicum.scenario.match import NEVER, Match
from practicum.scenario.mcp_server import ServerCase, ServerTests
from practicum.scenario.phrases import Phrase
from practicum.scenario.recorded import Recorded
from practicum.scenario.tools import LabTool
from practicum.support.errors import Problem
from practicum.support.yaml_document import Block

Dialect = Literal["legacy", "openai", "llama.cpp"]


class Option(Struct, frozen=True):
    """Something the User Simulator can say."""

    id: str
    label: str
    prompt: str


class Transition(Struct, frozen=True):
    id: str
    match: Match
    reply: Reply
    #: None stays in whichever state the conversation is in.
    next_state: str | None
    option: Option | None = None
    #: Checks on the request that gets this reply.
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
    results: tuple[tuple[Phrase, ...], ...] = ()
    #: The reply is a value that fits the schema in the request, if there is one.
    fills_schema: bool = False
    repeats_forever: bool = False
    #: The state in which this reply is the next one, for a request that puts it off.
    held_in: str | None = None
    usage: Usage | None = None
    #: Gives the transition that a request really takes, for a reply that is a Python function.
    computed: "Callable[[Transition, ChatRequest], Transition] | None" = None
    #: A real service gave this reply to this very request, so no setting of the request changes it.
    is_recorded: bool = False
    #: What its id is made from, in place of a seeded value.
    token: str = ""

    @property
    def trigger(self) -> str:
        """What takes this transition, in words."""
        if self.option:
            return f"option '{self.option.id}'"
        return "nothing" if self.match is NEVER else str(self.match)


class State(Struct, frozen=True):
    name: str
    #: By descending priority.
    transitions: tuple[Transition, ...] = ()
    options: tuple[Transition, ...] = ()
    #: Taken when no transition here, and no rule of the whole scenario, matches.
    default: Transition | None = None
    #: Between a step's replies: that step's normalised prompt.
    within: str | None = None


#: The id of the thread that a step's plain `reply` makes.
MAIN = "main"
#: The requests that a thread allows before giving up is due, unless the lab sets `max_requests`.
USUAL_ATTEMPTS, USUAL_TOOL_ROUNDS = 20, 50
#: A summary stays short by leaving out longer phrases, unless a step `keeps` them.
_LONGEST_FACT = 80


class Thread(Struct, frozen=True, eq=False):
    """One conversation within a step, and the model's successive replies in it."""

    id: str
    script: tuple[Transition, ...]
    #: Which requests begin it. None means those that hold the step's prompt.
    when: Match | None = None
    expect: Expect = NO_EXPECTATIONS
    hint: str = ""

    @property
    def ends_in_giving_up(self) -> bool:
        """No closing reply ever comes, so the right program stops trying."""
        last = self.script[-1]
        final_fault = last.fault is not None and last.fault.loses_reply
        hopeless = any(item.fault and not item.fault.worth_retrying for item in self.script)
        return final_fault or hopeless or (last.repeats_forever and bool(last.reply.calls))

    @property
    def ends_in_call(self) -> bool:
        """Its last word is a call that needs no result, such as a framework's `final_result`."""
        last = self.script[-1]
        return bool(last.reply.calls) and not (
            last.repeats_forever or last.fault or any(last.results)
        )


class Step(Struct, frozen=True, eq=False):
    """One prompt and the threads that follow from it, or one browser or server case."""

    id: str
    title: str
    points: float
    hidden: bool = False
    #: The step whose prompt comes just before this one's.
    parent: "Step | None" = None
    #: How the graph enters it. Unless that has an option, nothing is asked or graded.
    entry: Transition | None = None
    #: In the order in which they claim requests.
    threads: tuple[Thread, ...] = ()
    expect: Expect = NO_EXPECTATIONS
    browser: BrowserCase | None = None
    #: The step that the file has it follow, graded or not.
    after: str | None = None
    context_limit: int | None = None
    #: The user's answer to a question. None if the lab does not say.
    approve: bool | None = None
    #: The author's advice for a failed check of each kind. None stands for any kind.
    hints: dict[CheckKind | None, str] = {}
    required: tuple[CheckKind, ...] = ()
    server: ServerCase | None = None

    @property
    def case(self) -> BrowserCase | ServerCase | None:
        """None for a step of the conversation."""
        return self.browser or self.server

    @property
    def option(self) -> Option:
        assert self.entry is not None
        assert self.entry.option is not None
        return self.entry.option

    @property
    def prompt(self) -> str:
        return self.option.prompt.strip()

    @property
    def ends_in_giving_up(self) -> bool:
        return any(thread.ends_in_giving_up for thread in self.threads)

    @property
    def replies(self) -> list[Transition]:
        return [item for thread in self.threads for item in thread.script]

    @property
    def expectations(self) -> list[Expect]:
        """Its own, its threads' and those on single requests."""
        of_threads = (thread.expect for thread in self.threads)
        return [self.expect, *of_threads, *(item.expect for item in self.replies)]

    @property
    def conditions(self) -> list[Match]:
        """Each `when` of its threads and replies."""
        of_threads = (thread.when for thread in self.threads)
        return [*filter(None, (*of_threads, *(item.guard for item in self.replies)))]

    @property
    def facts(self) -> Iterator[Phrase]:
        """The phrases that have to travel through the program for this step to pass."""
        sought: list[Phrase] = []
        for expect in self.expectations:
            yield from expect.keeps
            sought += (*expect.sends, *expect.prints)
        sought += (phrase for match in self.conditions for phrase in match.anywhere)
        yield from (phrase for phrase in sought if len(str(phrase)) <= _LONGEST_FACT)

    def thread(self, name: str) -> Thread:
        return next(thread for thread in self.threads if thread.id == name)

    def request_allowance(self, thread: Thread) -> int:
        usual = USUAL_ATTEMPTS if thread.script[-1].fault else USUAL_TOOL_ROUNDS
        written = thread.expect.max_requests or self.expect.max_requests
        return written or usual + len(thread.script) - 1

    def path(self) -> list["Step"]:
        """From the start of the conversation to this step."""
        steps = [self]
        while parent := steps[-1].parent:
            steps.append(parent)
        return steps[::-1]


class Policy(Struct, frozen=True):
    """Where the formats differ in how they are played and marked."""

    #: A prompt waits for one request that passes its checks, and any other gets a 422. Each step
    #: is then played in a process of its own, since a refusal leaves the conversation where it is.
    refuses_mismatches: bool = False
    #: A scripted call is made even if the request offers no tool.
    calls_without_tools: bool = False
    #: Each reply says where in the graph it came from.
    annotates_replies: bool = False
    #: The file's `id` is also the name of the lab's folder.
    id_names_lab: bool = True
    #: The next step does not answer a request that has nothing like its prompt.
    needs_prompts: bool = False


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
    #: The student's file, by its path in project/. None if the lab does not name one.
    entry: str | None = None
    #: The lab's own files, by their paths in project/.
    provided: dict[str, bytes] = {}
    questions: tuple[str, ...] = ()
    write_up: str = ""
    #: In the students' copy, what the steps that were taken out are worth.
    hidden_points: float = 0.0
    server: ServerTests | None = None

    @property
    def is_only_a_server(self) -> bool:
        return self.server is not None and self.server.is_whole_program


class DataSource(Struct, frozen=True):
    #: None if the author does not say.
    hidden: bool | None
    #: As it is on disk. None if it is written in the lab's own file.
    content: bytes | None = None
    allows_templates: bool = False
    #: It has no template, so the program gets these very bytes.
    is_copied: bool = False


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
    timing: Timing
    context: Context
    initial_state: str
    states: dict[str, State]
    suite: Suite
    policy: Policy = Policy()
    steps: tuple[Step, ...] = ()
    #: The steps that have a prompt and are routed by their threads, by id.
    prompted: dict[str, Step] = {}
    #: Those of them that a request can belong to without holding the prompt.
    threaded: tuple[Step, ...] = ()
    #: What the lab looks for in requests and output. A summary keeps these.
    facts: tuple[Phrase, ...] = ()
    #: Every tool that the lab calls, expects or provides.
    tool_names: frozenset[str] = frozenset()
    tools: dict[str, LabTool] = {}
    #: The text of the files for the program to read, by their path in its data folder.
    data: dict[str, str] = {}
    data_sources: dict[str, DataSource] = {}
    #: For each word under `synonyms`, normalised, the first word of its group.
    meanings: dict[str, str] = {}
    #: All that it read beside its own file. With these, its text loads anywhere.
    files: dict[str, bytes] = {}
    #: Normalised prompts that start their step from anywhere in the graph.
    openers: dict[str, Transition] = {}
    unique_prompts: frozenset[str] = frozenset()
    rules: tuple[Transition, ...] = ()
    fallback: Transition | None = None
    random_faults: tuple[tuple[float, Fault], ...] = ()
    embedding_faults: tuple[Fault, ...] = ()
    recorded: Recorded | None = None
    variables: dict[str, Any] = {}
    source: str = ""
    #: For version 2, the file as it was written, with the line of each value.
    document: Block | None = None
    warnings: tuple[Problem, ...] = ()
    redraw: Callable[[int], "Scenario"] | None = None

    @property
    def data_files(self) -> dict[str, bytes]:
        sources = self.data_sources.items()
        copied = {name: one.content for name, one in sources if one.is_copied and one.content}
        return {name: copied.get(name) or text.encode() for name, text in self.data.items()}

    @property
    def graded_steps(self) -> list[Step]:
        """In the order of the report."""
        prompted = (step for step in self.steps if step.entry and step.entry.option)
        served = (
            Step(
                f"server.{case.id}",
                case.title,
                case.points,
                case.hidden,
                hints={None: case.hint},
                server=case,
            )
            for case in (self.suite.server.cases if self.suite.server else ())
        )
        return [*served, *prompted, *self._browser_steps()]

    def _browser_steps(self) -> Iterator[Step]:
        seen: Counter[str] = Counter()
        for case in self.suite.browser.cases if self.suite.browser else ():
            seen[case.id] += 1
            name = f"browser.{case.id}" + (f"-{seen[case.id]}" if seen[case.id] > 1 else "")
            yield Step(name, case.title, case.points * case.scored, case.hidden, browser=case)

    @property
    def needs_mcp(self) -> bool:
        """A step cannot be passed unless the lab's tools are served over MCP."""
        return any(run.via == "mcp" for step in self.steps for run in step.expect.runs)

    def with_seed(self, seed: int | None) -> "Scenario":
        """The same scenario with its variables drawn from `seed`."""
        if seed is None or seed == self.seed or self.redraw is None:
            return self
        return self.redraw(seed)
