"""What the commands that ask a model share: choosing a model, and showing progress."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from practicum.cli.quiz._output import Command
from practicum.client.defaults import DEFAULT_MODEL

if TYPE_CHECKING:
    from practicum.quiz.llm.model import Model

_OPTIONS = (
    click.option(
        "--base-url",
        metavar="URL",
        help="An OpenAI-compatible server; else OPENAI_BASE_URL. The key is OPENAI_API_KEY.",
    ),
    click.option(
        "--concurrency", type=click.IntRange(1, 64), default=8, help="Requests at a time."
    ),
    click.option("--retries", type=click.IntRange(0, 10), default=3, help="After a 429 or 5xx."),
    click.option(
        "--timeout", type=click.IntRange(1, 3600), default=300, help="Seconds for each request."
    ),
    click.option("--no-cache", is_flag=True, help="Neither read nor save the model's replies."),
)


def service_options(command: Command) -> Command:
    """Adds the parameters that `chosen_model` takes, except the model's name."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def model_options(command: Command) -> Command:
    no_model = "Ask no model: questions without notes get a flat prior."
    command = click.option("--offline", is_flag=True, help=no_model)(service_options(command))
    return click.option("--model", default=DEFAULT_MODEL, help="The model's name.")(command)


def chosen_model(
    model: str | None, base_url: str | None, no_cache: bool, offline: bool = False, **limits: Any
) -> "Model":
    from practicum.quiz.llm.model import OFFLINE, Model

    name = OFFLINE if offline else model or DEFAULT_MODEL
    return Model(None, base_url, name, cache=not no_cache, **limits)


@contextmanager
def progress_line(model: "Model") -> Iterator[Callable[[int, int], None] | None]:
    if not (model.is_available and sys.stderr.isatty()):
        yield None
        return

    def show(text: str) -> None:
        click.echo(f"\r{text:<40}\r", err=True, nl=False)

    show("Asking the model...")
    try:
        yield lambda done, total: show(f"Asking the model: {done} of {total}")
    finally:
        show("")
