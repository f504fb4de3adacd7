import click

from practicum.cli import CommandFolder


@click.group("quiz", cls=CommandFolder, package="practicum.cli.quiz")
def command() -> None:
    """Review a quiz, before and after the class sits it."""
