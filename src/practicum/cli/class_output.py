"""What `grade` and `verify` share, and what they print."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from practicum.classroom.results import ClassResults
from practicum.cli.scenarios import load_anywhere, show_warnings
from practicum.scenario.graph import Scenario
from practicum.scenario.load import MAX_FILE_BYTES
from practicum.scenario.student_copy import released_digest
from practicum.support.errors import PracticumError
from practicum.support.files import read_text
from practicum.support.terminal import printable

_LISTED = 20


def load_lab(typed: str) -> tuple[Scenario, frozenset[str]]:
    """The instructor's lab, and the digest of the copy that `lab release` gives to students."""
    lab = load_anywhere(typed)
    if not Path(lab.source).is_file():
        raise PracticumError(f"{typed} is not a lab's file.", "Name your own copy of the lab.")
    show_warnings(lab)
    with suppress(PracticumError):  # a lab that cannot be released has no such copy
        text = read_text(Path(lab.source), MAX_FILE_BYTES)
        return lab, frozenset([released_digest(text, lab.source)])
    return lab, frozenset()


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line for each tenth in a log."""
    if not sys.stderr.isatty():

        def log(done: int, total: int) -> None:
            if total >= _LISTED and done and 10 * done // total > 10 * (done - 1) // total:
                click.echo(f"{done} of {total} done", err=True)

        yield log
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Getting ready", total=None)
        yield lambda done, total: bar.update(
            task, description="Grading", completed=done, total=total
        )


def show_class(results: ClassResults, reused: int) -> None:
    students, graded = results.students, results.graded
    click.secho(printable(results.title), bold=True, nl=False)
    click.secho(printable(f" ({'; '.join(results.facts)})"), dim=True)
    counts = Counter(student.marking.standing for student in students)
    tally = ", ".join(f"{count} {standing}" for standing, count in counts.most_common())
    late = sum(student.late for student in students)
    tally += f". {late} late" * bool(late) + f". {reused} unchanged since last time" * bool(reused)
    click.echo(f"{len(students)} submission(s): {tally}.")
    if graded:
        mean = sum(student.marking.score or 0 for student in graded) / len(graded)
        click.echo(f"Mean score: {mean:.2f} / {results.possible:.2f}")
    if disputed := sum(results.is_disputed(student.marking) for student in graded):
        click.echo(f"The regrade does not bear out what {disputed} ZIP(s) claim: see the report.")
    unmarked = [student for student in students if student.marking.standing != "graded"]
    if unmarked:
        click.secho("\nWithout a mark (left blank, not zero):", fg="yellow")
    for student in unmarked[:_LISTED]:
        who = f"{student.name} ({student.id})" if student.name else student.id
        click.echo("  " + printable(" ".join(f"{who}: {student.marking.reason}".split())))
    if len(unmarked) > _LISTED:
        click.echo(f"  ... and {len(unmarked) - _LISTED} more, which the report lists.")
    for notice in results.notices:
        click.secho(f"\n{printable(notice)}", fg="yellow")
