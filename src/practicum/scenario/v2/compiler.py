"""Turns a version 2 document and a seed into the graph."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import starmap

import msgspec
from msgspec.structs import replace

from practicum.chat.fingerprint import Fingerprint
from practicum.chat.reply import Reply, Timing
from practicum.chat.schema_sample import UnusableSchema
from practicum.chat.text import normalise
from practicum.chat.tokens import Context
from practicum.scenario import graph
from practicum.scenario.digest import scenario_digest
from practicum.scenario.findings import Findings, Place
from practicum.scenario.lab_files import LabFiles
from practicum.scenario.match import ALWAYS, Match
from practicum.scenario.recorded import AsSent, Entry, Recorded
from practicum.scenario.tools import LabTool, ToolCase
from practicum.scenario.v2 import scripts, spec
from practicum.scenario.v2.conditions import expect_of, match_of
from practicum.scenario.v2.files import in_project, read_data, read_provided
from practicum.scenario.v2.lint import START, lint, step_id
from practicum.scenario.v2.mcp_server import server_tests, words_of
from practicum.scenario.v2.variables import Filler, as_json
from practicum.support.shapes import check_shape
from practicum.support.yaml_document import Block

DEFAULT_MODEL = "practicum-simulator"
DEFAULT_TIMING = Timing(ttft_ms=200, tokens_per_second=50.0, chunk_words=1)
SCRIPT_ENDED = graph.Transition(
    "fallback",
    ALWAYS,
    Reply("The scenario has no reply scripted for this."),
    None,
    fills_schema=True,
)


#: No run depends on these, so they can be changed after students have tested their work.
_NOT_IN_DIGEST = ("rubric", "questions", "write_up", "hidden_points")


def compile_v2(
    found: Findings, document: Block, seed: int | None, files: LabFiles
) -> graph.Scenario:
    @cache
    def digest() -> str:
        """Once the lab's files have been read."""
        counted = {k: v for k, v in as_json(document).items() if k not in _NOT_IN_DIGEST}
        return scenario_digest(counted | ({"(files)": files.hashes()} if files.read else {}))

    @lru_cache(maxsize=16)
    def redraw(seed: int) -> graph.Scenario:
        return draw(Findings(document, found.file, []), seed)

    def draw(found: Findings, seed: int | None) -> graph.Scenario:
        filler = Filler(found, document, seed)
        filled = filler.fill_document(document)
        data = check_shape(filled, spec.ScenarioFile, found.file, found.errors, as_json)
        lint(data, found)
        found.raise_errors()
        file = msgspec.convert(data, spec.ScenarioFile, strict=False)
        texts, sources = read_data(file, files, filler)
        suite = _suite(file, read_provided(file, files, found))
        scenario = _Graph(file, found, filler.seed).scenario(digest(), suite)
        found.raise_errors()
        scenario.data, scenario.data_sources, scenario.files = texts, sources, files.read
        return replace(scenario, variables=filler.values, document=document, redraw=redraw)

    return draw(found, seed)


class _Graph:
    """States are the start, one after each step, and one before each of a step's replies."""

    def __init__(self, file: spec.ScenarioFile, found: Findings, seed: int) -> None:
        self.file = file
        self.found = found
        self.seed = seed
        self.timing = scripts.timing_of(file.timing, DEFAULT_TIMING)
        self.states: dict[str, graph.State] = {}
        self.following: dict[str, list[graph.Transition]] = defaultdict(list)
        self.local_rules: dict[str | None, list[graph.Transition]] = defaultdict(list)
        #: For each step, the nearest one with a prompt on the way to it, itself included.
        self.nearest: dict[str, graph.Step | None] = {START: None}
        self.openers: dict[str, list[graph.Transition]] = defaultdict(list)

    def scenario(self, digest: str, suite: graph.Suite) -> graph.Scenario:
        file = self.file
        steps: list[graph.Step] = []
        for index, step in enumerate(file.steps):
            steps.append(self.add_step(step, index, steps[-1].id if steps else START))
        prompted = {step.id: step for step in steps if step.entry and step.entry.option}
        for index, rule in enumerate(file.rules):
            self.add_rule(rule, index)
        resting = {name: self.resting_state(name) for name in (START, *(s.id for s in steps))}
        fallback = None if file.recorded else SCRIPT_ENDED
        if file.fallback is not None:
            [fallback] = self.script(("fallback",), "(fallback)", file.fallback, None)[:1]
            fallback = replace(fallback, id="fallback", next_state=None)
        return graph.Scenario(
            format_version=2,
            id=file.id,
            version=file.version,
            title=file.title or file.id,
            digest=digest,
            seed=self.seed,
            model=file.model or DEFAULT_MODEL,
            any_model=file.model is None,
            dialect=file.dialect,
            timing=self.timing,
            context=Context(file.context.limit, policy=file.context.policy),
            initial_state=START,
            states=resting | self.states,
            suite=suite,
            steps=tuple(steps),
            prompted=prompted,
            threaded=tuple(filter(_has_unprompted_requests, prompted.values())),
            facts=tuple(dict.fromkeys(fact for step in prompted.values() for fact in step.facts)),
            tool_names=frozenset([*file.tools, *_tools_named(steps)]),
            tools={name: _tool(name, tool, file.templates) for name, tool in file.tools.items()},
            meanings={normalise(w): normalise(group[0]) for group in file.synonyms for w in group},
            openers={prompt: entries[0] for prompt, entries in self.openers.items()},
            unique_prompts=frozenset(
                prompt for prompt, entries in self.openers.items() if len(entries) == 1
            ),
            rules=tuple(self.local_rules[None]),
            fallback=fallback,
            random_faults=tuple((fault.rate, scripts.fault_of(fault)) for fault in file.faults),
            embedding_faults=tuple(map(scripts.fault_of, file.embedding_faults)),
            recorded=Recorded(starmap(self.entry, enumerate(file.recorded, 1)))
            if file.recorded
            else None,
            source=self.found.file,
            warnings=tuple(self.found.warnings),
        )

    def script(
        self,
        place: Place,
        name: str,
        replies: spec.Replies,
        end: str | None,
        step: spec.Step | None = None,
    ) -> list[graph.Transition]:
        try:
            script = scripts.chain(name, replies, end, self.timing, self.seed)
        except UnusableSchema as error:
            self.found.error(place, f"No reply can be drawn from this schema: {error}.")
            return [SCRIPT_ENDED]
        if step and step.context_limit:
            script = [replace(item, context_limit=step.context_limit) for item in script]
        prompt = normalise(step.user or "") if step else ""
        for position, item in enumerate(script):
            state = scripts.state_name(name, position)
            self.states[state] = graph.State(state, (item,), within=prompt)
        return script

    def add_step(self, step: spec.Step, index: int, previous: str) -> graph.Step:
        name, after = step_id({"id": step.id}, index), step.after or previous
        end = step.then or name
        threads = tuple(self.threads(("steps", index), name, step, end))
        short_cut = _short_cut(name, threads[-1].script[-1], end)
        is_plain = step.reply is not None
        entry = threads[-1].script[0] if is_plain else replace(short_cut, id=name)
        words = " ".join((step.user or "").split())
        title = step.title or (words if len(words) <= 70 else words[:67] + "...")
        if step.user is not None:
            entry = replace(
                entry,
                match=Match("user", normalise(step.user)),
                option=graph.Option(name, title, step.user),
                title=title,
                points=step.points,
                without_harness=short_cut,
            )
            self.openers[normalise(step.user)].append(entry)
        self.following[after].append(entry)
        compiled = graph.Step(
            name,
            title,
            step.points,
            step.hidden,
            self.nearest[after],
            entry,
            threads,
            expect_of(step.expect),
            after=None if after == START else after,
            context_limit=step.context_limit,
            approve=step.approve,
            hints={None: step.hint} if isinstance(step.hint, str) else dict(step.hint.items()),
            required=tuple(step.required),
        )
        self.nearest[name] = compiled if entry.option else compiled.parent
        return compiled

    def threads(self, place: Place, name: str, step: spec.Step, end: str) -> Iterator[graph.Thread]:
        """The plain `reply` comes last, and so takes what no other thread claims."""
        for own, thread in step.threads.items():
            at = (*place, "threads", own, "reply")
            script = self.script(at, f"{name}/{own}", thread.reply, end, step)
            when = match_of(thread.when) if thread.when else None
            yield graph.Thread(own, tuple(script), when, expect_of(thread.expect), thread.hint)
        if step.reply is not None:
            script = self.script((*place, "reply"), name, step.reply, end, step)
            yield graph.Thread(graph.MAIN, tuple(script))

    def add_rule(self, rule: spec.Rule, index: int) -> None:
        name, place = f"rule:{index + 1}", ("rules", index, "reply")
        script = self.script(place, name, rule.reply, rule.then)
        if rule.then is None and (len(script) > 1 or script[0].guard):
            # Between its replies the rule has left the state that it would otherwise stay in.
            script = self.script(place, name, rule.reply, rule.after or START)
        self.local_rules[rule.after].append(replace(script[0], match=match_of(rule.when)))

    def entry(self, number: int, item: spec.Recorded) -> Entry:
        name, parts = f"recorded:{number}", dict(item.digests)
        first = self.script(("recorded", number - 1, "reply"), name, item.reply, None)[0]
        reply = replace(first, next_state=None, is_recorded=True, token=item.reply_id)
        exact, said = parts.pop("exact", ""), parts.pop("said", "")
        asked, as_sent = Fingerprint(item.user, item.model, parts, exact, item.route), None
        if sent := item.as_sent:
            as_sent = AsSent(sent.body.encode(), sent.content_type.encode(), sent.form)
        return Entry(number, asked, reply, said, as_sent)

    def resting_state(self, name: str) -> graph.State:
        following = self.following[name]
        options = tuple(item for item in following if item.option)
        unprompted = [item for item in following if not item.option]
        # Unless the author wrote a fallback, an unexpected message gets the next step's reply.
        candidates = unprompted or (following if self.file.fallback is None else [])
        default = candidates[0] if candidates else None
        return graph.State(name, (*options, *self.local_rules[name]), options, default)


def _short_cut(name: str, last: graph.Transition, end: str) -> graph.Transition:
    """The step's closing words alone, for a client that runs no tools and does not retry."""
    closes = last.reply.text and not last.reply.calls and not last.fault
    reply = last.reply if closes else Reply("Only a harness can carry out this step.")
    return graph.Transition(f"{name}:harness-unavailable", ALWAYS, reply, end)


def _has_unprompted_requests(step: graph.Step) -> bool:
    return any(
        thread.id != graph.MAIN or any(item.guard for item in thread.script[1:])
        for thread in step.threads
    )


def _tools_named(steps: list[graph.Step]) -> Iterator[str]:
    for step in steps:
        yield from step.expect.tools
        for thread in step.threads:
            yield from thread.expect.tools
            yield from (call.name for item in thread.script for call in item.reply.calls)


def _tool(name: str, tool: spec.Tool, templates: bool) -> LabTool:
    cases = [ToolCase(case.arguments, case.result, case.error, case.hidden) for case in tool.cases]
    parameters = tool.parameters or {"type": "object", "properties": {}}
    usual = ToolCase({}, tool.result, tool.error)
    return LabTool(name, tool.description, parameters, (*cases, usual), templates)


def _suite(file: spec.ScenarioFile, provided: dict[str, bytes]) -> graph.Suite:
    command, entry = words_of(file.command), file.entry and in_project(file.entry)
    has_program = any(step.user for step in file.steps)
    if (server := server_tests(file)) and server.is_whole_program:
        command, entry, has_program = server.command, server.entry, True
    return graph.Suite(
        file.title or file.id,
        requires_harness=has_program and not command,
        timeout_seconds=file.timeout,
        minimum_version=file.requires,
        command=command,
        submission_artifacts=tuple(file.submit.files),
        submit_source=bool(file.hidden_points)
        if file.submit.source is None
        else file.submit.source,
        search=tuple(file.search),
        browser=file.browser,
        rubric=tuple(file.rubric),
        entry=entry,
        server=server,
        provided=provided,
        questions=tuple(file.questions),
        write_up=file.write_up,
        hidden_points=file.hidden_points,
    )
