"""Runs the tools that a lab provides."""

import json
from typing import Any, Literal

from practicum.chat.schema_sample import misfits
from practicum.scenario.common import is_template
from practicum.scenario.graph import Scenario
from practicum.scenario.tools import has_arguments
from practicum.simulator.exchange import ServiceCall


def tool_list(scenario: Scenario) -> list[dict[str, Any]]:
    """In the form of Chat Completions. A tool that must be run over MCP must be found there too."""
    runs = [run for step in scenario.steps for run in step.expect.runs]
    over_mcp = {run.tool for run in runs if run.via == "mcp"}
    over_mcp -= {run.tool for run in runs if run.via != "mcp"}
    return [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
            },
        }
        for tool in scenario.tools.values()
        if tool.name not in over_mcp
    ]


def run_tool(
    scenario: Scenario, name: str, arguments: dict[str, Any], via: Literal["function", "mcp"]
) -> ServiceCall:
    """A mistake in the call is the model's, so it gets an error that can be sent back to it."""

    def outcome(text: str, *, failed: bool = False, refused: bool = False) -> ServiceCall:
        result = f"Error: {text}" if failed or refused else text
        return ServiceCall("tool", (), name, arguments, result, refused, failed or refused, via)

    if (tool := scenario.tools.get(name)) is None:
        return outcome(f"there is no tool named '{name[:128]}'.", refused=True)
    if faults := misfits(tool.parameters, arguments):
        return outcome(f"{', and '.join(faults)}.", refused=True)
    case = next(case for case in tool.cases if has_arguments(arguments, case.arguments))
    value = case.result if case.error is None else case.error
    if tool.has_templates:
        try:
            value = _filled(value, scenario.variables | {"arguments": arguments})
        except ValueError:
            return outcome("it has no result for these arguments.", failed=True)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return outcome(text, failed=case.error is not None)


def _filled(value: Any, variables: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, variables) for item in value]
    if not (isinstance(value, str) and is_template(value) and "arguments" in value):
        return value
    from practicum.scenario.templates import Budget, evaluate  # Jinja is slow to import

    return evaluate(value, variables, Budget())
