from typing import Any

import click

from practicum.cli.options import serving_options


@click.command("serve")
@click.argument("scenario", required=False)
@serving_options
def command(scenario: str | None, seed: int | None, **options: Any) -> None:
    """Start the Model Simulator.

    SCENARIO is a lab's name or a scenario file; by default, the Lab 00 tour. Outside a
    workspace, evidence goes to ./simulator-evidence.
    """
    from functools import partial
    from pathlib import Path

    from practicum.cli.serving import serve
    from practicum.scenario.load import DEFAULT_SCENARIO, load_scenario
    from practicum.support.errors import PracticumError
    from practicum.workspace.paths import Workspace
    from practicum.workspace.runtime import WORKBENCH, announce_model, announced_model

    workspace = Workspace.around()
    if workspace is None or (scenario or "").startswith("built-in:"):
        serve(
            load_scenario(scenario or DEFAULT_SCENARIO, seed), Path("simulator-evidence"), **options
        )
        return
    if running := announced_model(workspace):
        from practicum.client.guided import serves

        if serves(running.model_url, running.scenario_digest):
            if running.owner == WORKBENCH:
                message = f"The workbench has this workspace's simulator, at {running.model_url}."
                raise PracticumError(message, "Use that address, or quit the workbench with q.")
            message = f"This workspace already has a simulator, at {running.model_url}."
            raise PracticumError(message, "Stop that one first, with Ctrl+C in its terminal.")
    lab, path = workspace.scenario(scenario)
    loaded = load_scenario(path, seed)
    announce = partial(announce_model, workspace, loaded, path)
    serve(loaded, workspace.checked(lab.session_evidence), announce=announce, **options)
