import click

from practicum.cli import CommandFolder


@click.group("lab", cls=CommandFolder, package="practicum.cli.lab")
def command() -> None:
    """Write, audit and release a lab, or add one to a workspace."""
