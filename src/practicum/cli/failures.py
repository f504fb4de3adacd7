"""Turns the failures that a user can fix into a message and an exit code."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from practicum.support.errors import PracticumError, explained
from practicum.support.terminal import printable


@contextmanager
def plain_failures(exit_code: int) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo("\nInterrupted.", err=True)
        raise SystemExit(130) from None
    except BrokenPipeError:
        raise  # click ends quietly when the reader of a pipe leaves
    except (PracticumError, OSError) as error:
        label = click.style("Error:", fg="red", bold=True)
        click.echo(f"{label} {printable(str(explained(error)))}", err=True)
        raise SystemExit(exit_code) from None


def warn(warning: object) -> None:
    click.echo(f"{click.style('Warning:', fg='yellow')} {printable(str(warning))}", err=True)
