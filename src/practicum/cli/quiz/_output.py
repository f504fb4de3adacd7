"""What `check`, `simulate` and `analyze` share: options, and handing over a result."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from practicum.support.errors import PracticumError

if TYPE_CHECKING:
    from practicum.quiz.reports.reviews import Result

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(dir_okay=False, path_type=Path)


def grade_option(help_text: str) -> Callable[[Command], Command]:
    def parse(_context: click.Context, _option: click.Parameter, given: str | None) -> int | None:
        from practicum.quiz.questions.model import parse_grade

        return None if given is None else parse_grade(given)

    return click.option("--grade", metavar="1-12", callback=parse, help=help_text)


def output_options(command: Command) -> Command:
    """Adds the parameters `as_json`, `html` and `csv`."""
    command = click.option("--csv", type=FILE, help="Write one row per question.")(command)
    command = click.option("--html", type=FILE, help="Write a report to read or print.")(command)
    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)


def refuse_overwriting(inputs: Iterable[Path | None], *outputs: Path | None) -> None:
    sources = [source for source in inputs if source and source.exists()]
    for output in outputs:
        if output and output.exists() and any(map(output.samefile, sources)):
            raise PracticumError(f"The report would overwrite {output}.", "Give it another name.")
    written = [output.resolve() for output in outputs if output]
    if len(set(written)) < len(written):
        raise PracticumError("Two outputs have the same name.", "Give each its own.")


def deliver(result: "Result", as_json: bool, html: Path | None, csv: Path | None) -> None:
    if html:
        from practicum.quiz.reports.html import write_quiz_html

        write_quiz_html(html, result)
    if csv:
        from practicum.quiz.reports.csv import write_quiz_csv

        write_quiz_csv(csv, result)
    if as_json:
        import json

        click.echo(json.dumps(result.to_dict(), indent=2))
    else:
        from shutil import get_terminal_size

        from practicum.quiz.reports.terminal import quiz_text

        click.echo(quiz_text(result, get_terminal_size((100, 24)).columns))
    for path in filter(None, (html, csv)):
        click.echo(f"Wrote {path}", err=True)
