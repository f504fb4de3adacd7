"""Turns the failures that a user can mend into a message and an exit code."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from practicum.support.errors import PracticumError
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
        click.echo(f"{label} {printable(_describe(error))}", err=True)
        raise SystemExit(exit_code) from None


def warn(warning: object) -> None:
    click.echo(f"{click.style('Warning:', fg='yellow')} {printable(str(warning))}", err=True)


def _describe(error: PracticumError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path, its permissions and the disk."
    return str(error)
