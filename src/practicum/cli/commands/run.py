from typing import Any

import click

from practicum.cli.options import running_options


@click.command("run")
@click.option("--harness", is_flag=True, help="Hand each prompt to your own program.")
@running_options
def command(**options: Any) -> None:
    """Talk to the running simulator, from its menu."""
    from practicum.cli.user_simulator import converse
    from practicum.client.guided import serves
    from practicum.support.errors import PracticumError
    from practicum.workspace.paths import Workspace
    from practicum.workspace.runtime import announced_model

    running = announced_model(Workspace.find())
    if running is None or not serves(running.model_url, running.scenario_digest):
        fix = "Run `practicum serve` in another terminal, and leave it open."
        raise PracticumError("No simulator is running in this workspace.", fix)
    converse(running.model_url, **options)
