from pathlib import Path

import click

from practicum.cli.options import session_id, simulator_url


@click.command("evidence")
@session_id
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@simulator_url
def command(session: str, output: Path, force: bool, base_url: str) -> None:
    """Save a session's evidence as JSON."""
    import msgspec

    from practicum.client.simulator import SimulatorClient
    from practicum.support.errors import PracticumError
    from practicum.support.files import write_atomic

    if output.exists() and not force:
        raise PracticumError(f"{output} exists already.", "Add --force to replace it.")
    with SimulatorClient(base_url) as client:
        write_atomic(
            output, msgspec.json.format(client.document("GET", session, "/evidence")) + b"\n"
        )
    click.echo(f"Saved the evidence of {session} to {output}")
