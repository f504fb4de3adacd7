"""What went otherwise than a test's script says. The grader is loaded only if there is a check."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from practicum.chat.reply import Reply
from practicum.scenario.expect import NO_EXPECTATIONS
from practicum.scenario.graph import Scenario, Transition
from practicum.simulator.choice import SIDE_CALL
from practicum.simulator.exchange import Exchange
from practicum.simulator.threads import AGAIN
from practicum.testing.script import Script
from practicum.testing.traffic import Traffic

_SHOWN_CHARACTERS = 200


def problems(
    script: Script,
    traffic: Traffic,
    strict: bool,
    between_requests: Callable[[Callable[[], Any]], Any],
) -> list[str]:
    scenario = script.scenario
    # Version 1 has its own way to enforce `expect`: a 422, once a prompt has been selected.
    is_checked = strict or not scenario.policy.refuses_mismatches
    has_checks = (is_checked and _has_checks(scenario)) or (strict and bool(scenario.prompted))
    if not (has_checks or strict):
        return []
    exchanges, calls, used = between_requests(
        lambda: ([*traffic.routed], [*traffic.calls], {*traffic.used})
    )
    unmatched = [item for item in exchanges if strict and _is_unmatched(script, item)]
    found: list[str] = []
    if has_checks:
        from practicum.testing.findings import failed_checks

        found += failed_checks(scenario, exchanges, calls, strict, unmatched)
    found += map(_no_reply, unmatched)
    if strict:
        found += _unused(scenario, used)
    return [*dict.fromkeys(found)]


def unanswered(script: Script, exchanges: Iterable[Exchange]) -> list[str]:
    return [_no_reply(item) for item in exchanges if _is_unmatched(script, item)]


def _has_checks(scenario: Scenario) -> bool:
    replies = [item for state in scenario.states.values() for item in state.transitions]
    expected = [item.expect for item in replies] + [step.expect for step in scenario.steps]
    expected += [thread.expect for step in scenario.steps for thread in step.threads]
    asks_for_results = any(any(item.results) for item in replies)
    return asks_for_results or any(expect != NO_EXPECTATIONS for expect in expected)


def _is_unmatched(script: Script, exchange: Exchange) -> bool:
    if rejection := exchange.rejection:
        return not exchange.overflowed and rejection.code != "function_failed"
    fallback = script.scenario.fallback
    if fallback and exchange.reply_id == fallback.id:
        return not script.has_own_fallback
    return exchange.reply_id == SIDE_CALL or exchange.reply_id.endswith(AGAIN)


def _no_reply(exchange: Exchange) -> str:
    messages = exchange.request.messages if exchange.request else []
    last = f"{messages[-1].role}: {messages[-1].content[:_SHOWN_CHARACTERS]!r}" if messages else ""
    lines = [f"Its last message: {last}"] * bool(last)
    if rejection := exchange.rejection:
        lines += rejection.message.splitlines()
        return "\n  ".join([f"A request was refused ({rejection.status}).", *lines])
    return "\n  ".join(["A request had no scripted reply.", *lines])


def _unused(scenario: Scenario, used: set[str]) -> Iterator[str]:
    scripted = (s.transitions[0] for s in scenario.states.values() if s.within is not None)
    fallback = scenario.fallback and scenario.fallback.held_in
    for item in scripted:
        if item.id not in used and item.held_in != fallback:
            yield f"A reply was never used ({item.id}): {_described(item)[:_SHOWN_CHARACTERS]}"


def _described(item: Transition) -> str:
    reply = item.reply
    if fault := item.fault:
        return f"the fault {fault.status if fault.kind == 'status' else fault.kind}"
    if reply.calls:
        return ", ".join(f"{call.name}({call.arguments})" for call in reply.calls)
    is_made = reply == Reply() and (item.computed or item.fills_schema)
    return "one made from the request" if is_made else repr(reply.text or reply.refusal)
