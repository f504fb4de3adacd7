"""A scenario's graded steps, in the order of the report."""

from collections import Counter
from collections.abc import Iterator

from practicum.scenario.graph import Scenario, Step


def plan(scenario: Scenario) -> list[Step]:
    prompted = (step for step in scenario.steps if step.entry and step.entry.option)
    return [*prompted, *_browser_steps(scenario)]


def _browser_steps(scenario: Scenario) -> Iterator[Step]:
    seen: Counter[str] = Counter()
    for case in scenario.suite.browser.cases if scenario.suite.browser else ():
        seen[case.id] += 1
        name = f"browser.{case.id}" + (f"-{seen[case.id]}" if seen[case.id] > 1 else "")
        yield Step(name, case.title, case.points * case.scored, case.hidden, browser=case)
