import click

from practicum.cli.options import session_id, simulator_url


@click.command("reset")
@session_id
@simulator_url
def command(session: str, base_url: str) -> None:
    """Return a session to its start, and print its summary."""
    import msgspec

    from practicum.client.simulator import SimulatorClient

    with SimulatorClient(base_url) as client:
        click.echo(msgspec.json.format(client.document("POST", session, "/reset")))
