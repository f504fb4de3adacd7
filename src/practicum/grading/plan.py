"""A scenario's graded steps, in the order of the report."""

from collections.abc import Iterator

from msgspec import Struct

from practicum.scenario.common import BrowserCase
from practicum.scenario.graph import NO_EXPECTATIONS, Expect, Option, Scenario, Transition


class Step(Struct, frozen=True, eq=False):
    id: str
    title: str
    points: float
    hidden: bool = False
    #: The step whose prompt comes just before this one's.
    parent: "Step | None" = None
    #: The model's replies. Version 1 has one; a browser case has none.
    script: tuple[Transition, ...] = ()
    browser: BrowserCase | None = None

    @property
    def option(self) -> Option:
        option = self.script[0].option
        assert option is not None
        return option

    @property
    def expect(self) -> Expect:
        return self.script[0].expect if self.script else NO_EXPECTATIONS

    @property
    def ends_in_giving_up(self) -> bool:
        """No closing reply ever comes, so the right harness stops trying."""
        last = self.script[-1]
        final_fault = last.fault is not None and last.fault.loses_reply
        hopeless = any(item.fault and not item.fault.worth_retrying for item in self.script)
        return final_fault or hopeless or (last.repeats_forever and bool(last.reply.calls))

    def path(self) -> list["Step"]:
        """From the start of the conversation to this step."""
        steps = [self]
        while parent := steps[-1].parent:
            steps.append(parent)
        return steps[::-1]


def plan(scenario: Scenario) -> list[Step]:
    steps = _option_steps(scenario) if scenario.format_version == 1 else _scripted_steps(scenario)
    return [*steps, *_browser_steps(scenario)]


def _option_steps(scenario: Scenario) -> list[Step]:
    """Breadth first along options, so each state is reached by its shortest path."""
    reached: dict[str | None, Step | None] = {scenario.initial_state: None}
    by_state: dict[str, list[Step]] = {}
    queue = [scenario.initial_state]
    for name in queue:
        for item in scenario.states[name].options:
            step = Step(item.id, item.title, item.points, False, reached[name], (item,))
            by_state.setdefault(name, []).append(step)
            if item.next_state is not None and item.next_state not in reached:
                reached[item.next_state] = step
                queue.append(item.next_state)
    return [step for name in scenario.states for step in by_state.get(name, ())]


def _scripted_steps(scenario: Scenario) -> Iterator[Step]:
    nearest: dict[str | None, Step | None] = {None: None}
    for item in scenario.steps:
        entry, parent = item.script[0], nearest[item.parent]
        nearest[item.id] = parent  # a step without a prompt is passed over
        if entry.option:
            nearest[item.id] = step = Step(
                item.id, entry.title, entry.points, item.hidden, parent, item.script
            )
            yield step


def _browser_steps(scenario: Scenario) -> Iterator[Step]:
    seen: dict[str, int] = {}
    for case in scenario.suite.browser.cases if scenario.suite.browser else ():
        seen[case.id] = count = seen.get(case.id, 0) + 1
        name = f"browser.{case.id}" + (f"-{count}" if count > 1 else "")
        yield Step(name, case.title, case.points * case.scored, case.hidden, browser=case)
