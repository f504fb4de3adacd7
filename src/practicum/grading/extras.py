"""What a lab needs of Practicum's extras."""

from importlib.util import find_spec

from practicum.scenario.graph import Scenario
from practicum.support.errors import needs_extra


def check_extras(scenario: Scenario) -> None:
    """Raises MissingExtra, so that a run which could not be graded does not begin."""
    if scenario.needs_mcp and find_spec("mcp") is None:
        with needs_extra("mcp"):
            raise ModuleNotFoundError(name="mcp")
