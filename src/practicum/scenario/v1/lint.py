"""Faults in a version 1 graph. What the old tools loaded still loads, with a warning."""

from collections.abc import Iterator
from typing import Any

from practicum.chat.text import normalise
from practicum.scenario import findings
from practicum.scenario.findings import Data, Findings, Place, each

_TEXT_CONDITIONS = ("exact", "contains_any", "contains_all")
_LOG_CHECKS = ("jsonl", "appended", "request", "response", "error", "model", "status", "timestamp")


def lint(data: Data, found: Findings) -> None:
    states = {name: state or {} for name, state in data.get("states", {}).items()}
    initial = data.get("scenario", {}).get("initial_state")
    # After a fault, reachability would blame states for an edge that is merely misspelt.
    before = len(found.errors)
    if states:
        found.refer(("scenario", "initial_state"), initial, states, "state")
    ids: dict[Any, Place] = {}
    for name, state in states.items():
        for place, transition in each(state, "transitions", ("states", name)):
            found.once((*place, "id"), transition.get("id"), ids, "transition id")
            _check_references(found, place, transition, data)
    sound = len(found.errors) == before and initial in states
    for name, state in states.items():
        _check_state(found, name, state)
    if sound and all("next_state" in t for s in states.values() for t in _transitions(s)):
        _check_reach(found, states, initial)
    _check_settings(found, data)


def _transitions(state: Data) -> Iterator[Data]:
    return (transition or {} for transition in state.get("transitions", ()))


def _check_references(found: Findings, place: Place, transition: Data, data: Data) -> None:
    detour = "when_harness_unavailable"
    for at, edge in ((place, transition), ((*place, detour), transition.get(detour, {}))):
        if "responses" in data:
            found.refer((*at, "response"), edge.get("response"), data["responses"], "response")
        found.refer((*at, "next_state"), edge.get("next_state"), data["states"], "state")


def _check_state(found: Findings, name: str, state: Data) -> None:
    place: Place = ("states", name)
    transitions = list(each(state, "transitions", place))
    fallbacks = sum(bool(item.get("match", {}).get("fallback")) for _, item in transitions)
    if state.get("terminal"):
        if transitions:
            fix = "Remove them, or remove `terminal: true`."
            found.error(place, f"The terminal state '{name}' has transitions.", fix)
    elif fallbacks != 1:
        fix = "Give exactly one transition `match: {fallback: true}`, or set `terminal: true`."
        found.error(place, f"The state '{name}' has {fallbacks} fallbacks.", fix)
    priorities: dict[Any, Place] = {}
    options: dict[Any, Place] = {}
    for at, transition in transitions:
        found.once((*at, "priority"), transition.get("priority"), priorities, "priority")
        found.once((*at, "option"), transition.get("option", {}).get("id"), options, "option id")
        if transition.get("next_state") == name and not state.get("allow_self_loop"):
            fix = "Add `allow_self_loop: true` to the state."
            found.error((*at, "next_state"), f"This leads back to its own state, '{name}'.", fix)
        if "expect" in transition:
            _check_expect(found, at, transition)
    _check_rules(found, sorted(transitions, key=lambda pair: -pair[1].get("priority", 0)))


def _check_rules(found: Findings, ranked: list[tuple[Place, Data]]) -> None:
    fallback: Data | None = None
    earlier: dict[str, Place] = {}
    for place, transition in ranked:
        if (match := transition.get("match")) is None:
            continue
        at = (*place, "match")
        findings.check_phrases(found, at, match, *_TEXT_CONDITIONS)
        if fallback is not None and fallback.get("role") in (None, match.get("role")):
            message = "This rule can never match: the state's fallback has a higher priority."
            found.warn(at, message, "Give the fallback the lowest priority.")
        elif match.get("fallback"):
            fallback = match
        elif any(key in match for key in _TEXT_CONDITIONS):
            _check_conditions(found, at, match, earlier)
        elif "option" not in transition:
            message = "This rule can never match: it has no condition on the text."
            found.warn(at, message, "Add `exact`, `contains_any`, `contains_all` or an `option`.")


def _check_conditions(found: Findings, at: Place, match: Data, earlier: dict[str, Place]) -> None:
    first = earlier.setdefault(repr(match), at)
    if first != at:
        message = f"This rule can never match: the one on line {found.line(first)} comes first."
        found.warn(at, message, "Change its phrases.")
    if "exact" in match and any(
        normalise(phrase or "") not in normalise(match["exact"])
        for phrase in match.get("contains_all", ())
    ):
        message = "This rule can never match: `exact` lacks a phrase of `contains_all`."
        found.warn(at, message, "Keep one of the two conditions.")


def _check_expect(found: Findings, place: Place, transition: Data) -> None:
    expect, at = transition["expect"], (*place, "expect")
    if expect and "option" not in transition:
        found.warn(at, "`expect` has no effect without an `option`.", "Add one, or remove it.")
    if expect.get("required_tool_names") and "when_harness_unavailable" not in transition:
        fix = "Add `when_harness_unavailable: {response: ..., next_state: ...}`."
        found.error(at, "A step that needs tools must say what happens without a harness.", fix)
    findings.check_phrases(found, at, expect, "system_contains_all")
    findings.check_artifacts(found, at, expect, "artifact_assertions")
    for check in expect.get("check_requirements", ()):
        if not check.startswith(tuple(_check_prefixes(expect))):
            message = f"This step has no check '{check}', so its label is never shown."
            found.warn((*at, "check_requirements", check), message, "Use an id from the report.")


def _check_prefixes(expect: Data) -> Iterator[str]:
    yield from ("prompt.final-role", "prompt.preserved", "response.completed", "graph.transition")
    for key, check in (
        ("system_required", "system.present"),
        ("system_contains_all", "system.contains-"),
        ("minimum_messages", "messages.minimum"),
        ("required_message_sequence", "messages.sequence"),
        ("response_format_type", "request.response-format"),
        ("stream_required", "request.streaming"),
        ("expected_harness_status", "harness.status"),
        ("artifact_assertions", "artifact."),
    ):
        if key in expect:
            yield check
    yield from (f"tool.{name}" for name in expect.get("required_tool_names", ()))
    yield from (f"record.{name}" for name in expect.get("recorded_events", ()))
    yield from (f"record-count.{name}" for name in expect.get("recorded_event_counts", ()))
    if expect.get("conversation_log") or "conversation_log_outcome" in expect:
        yield from (f"log.{name}" for name in _LOG_CHECKS)


def _reachable(states: dict[str, Data], start: str, *, by_option: bool) -> set[str]:
    seen, queue = {start}, [start]
    for name in queue:
        for transition in _transitions(states[name]):
            target = transition["next_state"]
            if target not in seen and ("option" in transition or not by_option):
                seen.add(target)
                queue.append(target)
    return seen


def _check_reach(found: Findings, states: dict[str, Data], initial: str) -> None:
    reached = _reachable(states, initial, by_option=False)
    tested = _reachable(states, initial, by_option=True)
    for name, state in states.items():
        if name not in reached:
            fix = "Name it in some `next_state`, or remove it."
            found.error(("states", name), f"Nothing leads to the state '{name}'.", fix)
        elif name not in tested and any("option" in item for item in _transitions(state)):
            message = f"The options of '{name}' are never tested: no chain of options leads here."
            found.warn(("states", name), message, "Move them to a state that an option leads to.")


def _check_settings(found: Findings, data: Data) -> None:
    context = data.get("defaults", {}).get("context", {})
    if context.get("reserved_completion", 0) >= context.get("limit", float("inf")):
        place = ("defaults", "context", "reserved_completion")
        found.warn(place, "This leaves no room for any request.", "Make it smaller than `limit`.")
    submitted = data.get("test_suite", {}).get("submission_artifacts", [])
    findings.check_submitted_files(found, ("test_suite", "submission_artifacts"), submitted)
    findings.check_browser(found, "browser_tests", data.get("browser_tests", {}))
