from pathlib import Path
from typing import Any

import click

from practicum.cli.options import serving_options


@click.command("serve")
@click.option("--scenario", default="built-in:interaction-demo", metavar="PATH")
@click.option("--evidence-dir", type=click.Path(path_type=Path), default="simulator-evidence")
@click.option("--startup-delay-ms", type=click.IntRange(0), default=0, help="Time spent loading.")
@click.option("--max-request-bytes", type=click.IntRange(1024), default=1024 * 1024)
@click.option("--allow-non-loopback", "any_host", is_flag=True, help="Serve other machines too.")
@serving_options
def command(scenario: str, evidence_dir: Path, seed: int | None, **options: Any) -> None:
    """Start the Model Simulator."""
    from practicum.cli.serving import serve
    from practicum.scenario.load import load_scenario

    serve(load_scenario(scenario, seed), evidence_dir, **options)
