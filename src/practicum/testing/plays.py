"""Sorts a test's exchanges into plays: the times that a conversation went through a step.

Under `test`, the user gives each prompt, and the router says which step a request is in. Here
nobody does, so that is worked out from the replies that were sent.
"""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from practicum.scenario.graph import Scenario, Step
from practicum.simulator.exchange import Exchange


class Play(NamedTuple):
    step: Step
    #: Its own, and those outside any step that came while it was the latest.
    exchanges: list[Exchange]


def plays(scenario: Scenario, exchanges: list[Exchange]) -> list[Play]:
    steps = {step.id: step for step in scenario.steps}
    owners = {
        reply.id: (step, thread.id)
        for step in scenario.steps
        for thread in step.threads
        for item in thread.script
        for reply in filter(None, (item, item.otherwise))
    }
    found: list[Play] = []
    early: list[Exchange] = []
    threaded: dict[tuple[str, str], Play] = {}
    #: By the state in which they wait for their next request.
    waiting: dict[str, list[tuple[Play, Exchange]]] = defaultdict(list)
    for number, item in enumerate(exchanges, 1):
        if item.step in steps and item.caller:
            if (key := (item.session, item.step)) not in threaded:
                found.append(threaded.setdefault(key, Play(steps[item.step], [])))
            threaded[key].exchanges.append(item)
            continue
        if item.by_chance or item.rejection or item.reply_id not in owners:
            (found[-1].exchanges if found else early).append(replace(item, thread=None))
            continue
        step, thread = owners[item.reply_id]
        candidates = [pair for pair in waiting[item.before.state] if pair[0].step is step]
        pair = next((pair for pair in candidates[::-1] if _goes_on(pair[1], item)), None)
        if pair := pair or (candidates[-1] if candidates else None):
            waiting[item.before.state].remove(pair)
        else:
            found.append(Play(step, []))
        play, follows = (pair[0], pair[1].number) if pair else (found[-1], None)
        # Below zero, these are apart from the numbers that the router gave.
        own = replace(item, step=step.id, thread=thread, number=-number, follows=follows)
        play.exchanges.append(own)
        if scenario.states[item.after.state].within is not None:
            waiting[item.after.state].append((play, own))
    if found:
        found[0].exchanges[:0] = early
    return found


def _goes_on(earlier: Exchange, later: Exchange) -> bool:
    assert earlier.request is not None
    assert later.request is not None
    start = earlier.request.messages
    return later.request.messages[: len(start)] == start
