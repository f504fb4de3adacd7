"""Finding and describing the scenario that a command was given."""

from pathlib import Path

import click

from practicum.cli.failures import warn
from practicum.scenario.graph import Scenario
from practicum.scenario.load import load_scenario
from practicum.support.terminal import printable
from practicum.workspace.paths import Workspace, scenario_in


def load_anywhere(typed: str | None, seed: int | None = None) -> Scenario:
    """A file, a lab's folder or a built-in name; inside a workspace, also a lab's name."""
    if typed and Path(typed).is_dir():
        return load_scenario(scenario_in(Path(typed), typed), seed)
    workspace = Workspace.around()
    if typed and (typed.startswith("built-in:") or Path(typed).is_file() or not workspace):
        return load_scenario(typed, seed)
    return load_scenario(workspace.scenario(typed)[1], seed) if workspace else load_scenario()


def show_warnings(scenario: Scenario) -> None:
    for warning in scenario.warnings:
        warn(warning)


def show_authors_warnings(scenario: Scenario) -> int:
    """With the slips that only its author can fix. Returns how many there are."""
    from practicum.authoring.slips.find import find_slips

    warnings = [*scenario.warnings, *find_slips(scenario)]
    for warning in warnings:
        warn(warning)
    return len(warnings)


def show_valid(scenario: Scenario) -> None:
    count = show_authors_warnings(scenario)
    click.secho(
        f"The scenario is valid{f', with {count} warning(s)' if count else ''}.", fg="green"
    )
    facts = {
        "ID": scenario.id,
        "Version": scenario.version,
        "Model": "any name" if scenario.any_model else scenario.model,
        **({"Steps": len(scenario.steps)} if scenario.steps else {}),
        "States": len(scenario.states),
        "Digest": scenario.digest,
        "Source": scenario.source,
    }
    for name, value in facts.items():
        click.echo(printable(f"  {name + ':':<9} {value}"))
