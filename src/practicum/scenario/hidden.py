"""Which of a lab's data files and tool cases are there only for its hidden steps."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from practicum.chat.text import normalise
from practicum.scenario.graph import Scenario, Step, Transition
from practicum.scenario.phrases import Phrase
from practicum.scenario.tools import LabTool, has_arguments


def hidden_points(scenario: Scenario) -> float:
    return sum(step.points for step in scenario.graded_steps if step.hidden)


def hidden_data(scenario: Scenario) -> set[str]:
    """Unless the author says, those in which hidden steps look for something and no others do."""
    secret, public = (
        {
            phrase
            for step in scenario.graded_steps
            if step.hidden is hidden
            for phrase in _sought(step)
        }
        for hidden in (True, False)
    )

    def is_hidden(name: str) -> bool:
        if (said := scenario.data_sources[name].hidden) is not None or not secret:
            return bool(said)
        text = normalise(f"{name} {scenario.data[name]}")
        return any(one.found_in(text) for one in secret) and not any(
            one.found_in(text) for one in public
        )

    return set(filter(is_hidden, scenario.data))


def hidden_cases(scenario: Scenario, tool: LabTool) -> set[int]:
    """Unless the author says, those that hidden steps call for and no others do."""

    def reached(hidden: bool) -> set[int]:
        steps = [step for step in scenario.steps if step.hidden is hidden]
        calls = [*_arguments(tool.name, steps, () if hidden else scenario.rules)]
        return {
            next(at for at, case in enumerate(tool.cases) if has_arguments(given, case.arguments))
            for given in calls
        }

    only_hidden = reached(True) - reached(False)
    return {
        at
        for at, case in enumerate(tool.cases[:-1])
        if case.hidden or (case.hidden is None and at in only_hidden)
    }


def _sought(step: Step) -> Iterator[Phrase]:
    yield from step.facts
    for call in step.server.calls if step.server else ():
        yield from (*call.contains, *call.never_contains)
        yield from map(Phrase.of, _values([call.arguments, call.result]))
    for expect in step.expectations:
        yield from (*expect.never_sends, *expect.never_prints, *(expect.embeds or ()))
        yield from expect.embeds_once
    yield from (phrase for item in step.replies for result in item.results for phrase in result)


def _arguments(
    tool: str, steps: list[Step], others: Iterable[Transition]
) -> Iterator[dict[str, Any]]:
    replies = (item for step in steps for item in step.replies)
    for call in (call for item in (*replies, *others) for call in item.reply.calls):
        with suppress(ValueError):  # they may be broken on purpose
            if call.name == tool and isinstance(given := json.loads(call.arguments), dict):
                yield given
    for step in steps:
        runs = (*step.expect.runs, *step.expect.never_runs)
        yield from (run.arguments for run in runs if run.tool == tool)


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif value:
        yield str(value)
