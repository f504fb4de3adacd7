from typing import Any

import click

from practicum.cli.options import running_options


@click.command("run")
@click.option("--model-url", default="http://127.0.0.1:8081", help="The Model Simulator.")
@click.option("--host", default="127.0.0.1", help="The User Simulator's IP address.")
@click.option("--harness/--direct", help="Who sends each prompt: your program, or this one.")
@click.option("--no-activity", is_flag=True, help="Do not show the harness's requests.")
@running_options
def command(model_url: str, **options: Any) -> None:
    """Talk to a running simulator, from its menu."""
    from practicum.cli.user_simulator import converse

    converse(model_url, **options)
