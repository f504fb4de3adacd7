"""Turns a version 1 document into the graph."""

import msgspec
from msgspec.structs import replace

from practicum.chat.reply import Reply, Timing
from practicum.chat.request import ToolCall
from practicum.chat.text import normalise
from practicum.chat.tokens import Context
from practicum.scenario import graph
from practicum.scenario.digest import scenario_digest
from practicum.scenario.expect import NO_EXPECTATIONS, Expect
from practicum.scenario.findings import Findings
from practicum.scenario.match import NEVER, Match
from practicum.scenario.phrases import Phrase
from practicum.scenario.v1 import spec
from practicum.scenario.v1.lint import lint
from practicum.support.shapes import check_shape
from practicum.support.yaml_document import plain


def compile_v1(found: Findings) -> graph.Scenario:
    data = check_shape(found.document, spec.ScenarioFile, found.file, found.errors, plain)
    lint(data, found)
    found.raise_errors()
    file = msgspec.convert(data, spec.ScenarioFile, strict=False)
    header, timing, context = file.scenario, file.defaults.timing, file.defaults.context
    replies = {name: _reply(response) for name, response in file.responses.items()}
    states = {name: _state(name, state, replies) for name, state in file.states.items()}
    hidden = file.hidden_points
    return graph.Scenario(
        format_version=1,
        id=header.id,
        version=header.version,
        title=header.title,
        digest=scenario_digest({key: data[key] for key in data if key != "hidden_points"}),
        seed=header.seed,
        model=header.model_alias,
        visibility=header.visibility,
        features=tuple(header.features),
        dialect="legacy",
        timing=Timing(timing.ttft_ms, timing.tokens_per_second, timing.chunk_tokens),
        context=Context(context.limit, context.reserved_completion, counts_calls=False),
        initial_state=header.initial_state,
        states=states,
        policy=graph.Policy(
            refuses_mismatches=True,
            calls_without_tools=True,
            annotates_replies=True,
            id_names_lab=False,
        ),
        steps=_steps(states, header.initial_state),
        suite=replace(_suite(file), hidden_points=hidden, submit_source=bool(hidden)),
        source=found.file,
        warnings=tuple(found.warnings),
    )


def _reply(response: spec.Response) -> Reply:
    calls = tuple(
        ToolCall(call.id, call.function.name, call.function.arguments)
        for call in response.tool_calls
    )
    return Reply(response.content, calls, response.finish_reason)


def _state(name: str, state: spec.State, replies: dict[str, Reply]) -> graph.State:
    ranked = sorted(state.transitions, key=lambda transition: -transition.priority)
    transitions = tuple(_transition(transition, replies) for transition in ranked)
    return graph.State(name, transitions, tuple(item for item in transitions if item.option))


def _transition(item: spec.Transition, replies: dict[str, Reply]) -> graph.Transition:
    option, detour = item.option, item.when_harness_unavailable
    match = _match(item.match, option)
    without_harness = None
    if detour is not None:
        name, reply = f"{item.id}:harness-unavailable", replies[detour.response]
        without_harness = graph.Transition(name, match, reply, detour.next_state)
    return graph.Transition(
        item.id,
        match,
        replies[item.response],
        item.next_state,
        option=None if option is None else graph.Option(option.id, option.label, option.prompt),
        expect=_expect(item.expect) if item.expect and option else NO_EXPECTATIONS,
        title=item.test.title or (option.label if option else ""),
        points=float(item.test.scored),
        without_harness=without_harness,
    )


def _match(match: spec.Match, option: spec.Option | None) -> Match:
    if match.fallback:
        return Match(match.role)
    written = Match(
        match.role,
        None if match.exact is None else normalise(match.exact),
        tuple(map(Phrase.literal, match.contains_any)),
        tuple(map(Phrase.literal, match.contains_all)),
    )
    if written.is_specific:
        return written
    is_option = option and match.role in (None, "user")
    return Match("user", normalise(option.prompt)) if option and is_option else NEVER


def _steps(states: dict[str, graph.State], start: str) -> tuple[graph.Step, ...]:
    """One for each option. Breadth first, so that each state is reached by its shortest path."""
    reached: dict[str | None, graph.Step | None] = {start: None}
    by_state: dict[str, list[graph.Step]] = {}
    queue = [start]
    for name in queue:
        for item in states[name].options:
            threads = (graph.Thread(graph.MAIN, (item,)),)
            step = graph.Step(
                item.id, item.title, item.points, False, reached[name], item, threads, item.expect
            )
            by_state.setdefault(name, []).append(step)
            if item.next_state is not None and item.next_state not in reached:
                reached[item.next_state] = step
                queue.append(item.next_state)
    return tuple(step for name in states for step in by_state.get(name, ()))


def _expect(expect: spec.Expect) -> Expect:
    return Expect(
        system=expect.system_required,
        system_phrases=tuple(map(Phrase.literal, expect.system_contains_all)),
        minimum_messages=expect.minimum_messages,
        sequence=tuple(expect.required_message_sequence),
        response_format=expect.response_format_type,
        tools=tuple(expect.required_tool_names),
        stream=expect.stream_required,
        log=expect.conversation_log_outcome or ("success" if expect.conversation_log else None),
        status=expect.expected_harness_status,
        events=tuple(expect.recorded_events),
        event_counts=tuple(expect.recorded_event_counts.items()),
        artifacts=tuple(expect.artifact_assertions),
        requirements=tuple(expect.check_requirements.items()),
    )


def _suite(file: spec.ScenarioFile) -> graph.Suite:
    expects_something = any(
        item.option and item.expect not in (None, spec.Expect())
        for state in file.states.values()
        for item in state.transitions
    )
    if (suite := file.test_suite) is None:
        return graph.Suite(
            file.scenario.title, requires_harness=expects_something, browser=file.browser_tests
        )
    declared = suite.requires_harness
    return graph.Suite(
        suite.title,
        suite.lab_id,
        requires_harness=expects_something if declared is None else declared,
        timeout_seconds=suite.timeout_seconds,
        minimum_version=suite.minimum_package_version,
        submission_artifacts=tuple(suite.submission_artifacts),
        search=tuple(suite.search_results),
        browser=file.browser_tests,
    )
