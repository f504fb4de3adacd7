"""A scenario's graded steps, in the order of the report."""

from practicum.scenario.graph import Scenario, Step


def plan(scenario: Scenario) -> list[Step]:
    return scenario.graded_steps
