"""What `grade`, `verify` and `term` share, and what they print."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean

import click

from practicum.authoring.lab_folder import course_labs
from practicum.classroom.results import ClassResults
from practicum.classroom.term import Term
from practicum.cli.scenarios import load_anywhere, show_warnings
from practicum.grading.plan import plan
from practicum.scenario.graph import Scenario
from practicum.scenario.load import MAX_FILE_BYTES, load_scenario
from practicum.scenario.student_copy import student_copy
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
        return lab, frozenset([student_copy(text, lab.source, lab.files).load().digest])
    return lab, frozenset()


def made_from(lab: Scenario) -> Path | None:
    """The folder of the ready course's lab with which this one shares most of its steps."""
    ours = {step.id for step in plan(lab)}
    for bundled in course_labs().values():
        theirs = {step.id for step in plan(load_scenario(bundled.file))}
        if 2 * len(ours & theirs) > len(ours | theirs):
            return bundled.file.parent
    return None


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
    students, graded = results.handed_in, results.graded
    click.secho(printable(results.title), bold=True, nl=False)
    click.secho(printable(f" ({'; '.join(results.facts)})"), dim=True)
    counts = Counter(student.standing for student in students)
    tally = ", ".join(f"{count} {standing}" for standing, count in counts.most_common())
    late = sum(student.mark.late for student in students)
    tally += f". {late} late" * bool(late) + f". {reused} unchanged since last time" * bool(reused)
    click.echo(f"{len(students)} student(s) handed in work: {tally}.")
    if graded:
        mean = fmean(student.score or 0 for student in graded)
        click.echo(f"Mean score: {mean:.2f} / {results.possible:.2f}")
    marks = [student.mark.value for student in results.students if student.mark.value is not None]
    if marks and any(len(student.mark.how) > 1 for student in students):
        click.echo(f"Mean of {len(marks)} final mark(s): {fmean(marks):.2f} / {results.out_of:.2f}")
    if disputed := sum(results.is_disputed(student.marking) for student in graded):
        click.echo(
            f"{disputed} ZIP(s) claim a score that grading does not confirm. See the report."
        )
    unmarked = (s for s in students if s.standing != "graded" and s.mark.value is None)
    reasons = [f"{s.label}: {s.marking.reason}" for s in unmarked if s.marking]
    _show_list("Without a mark (left blank, not zero):", reasons)
    _show_notices(results.notices)


def show_term(term: Term) -> None:
    names = ", ".join(lab.name for lab in term.labs)
    click.echo(printable(f"{len(term.students)} student(s) in {len(term.labs)} lab(s): {names}."))
    behind = [f"{s.name or s.id}: {s.behind}" for s in term.students if s.behind]
    _show_list("Falling behind:", behind)
    persistent = Counter(name for student in term.students for name in student.persistent)
    counts = [f"{name}: {count} student(s)" for name, count in persistent.most_common()]
    _show_list("Misconceptions that persist:", counts)
    _show_notices(term.notices)


def show_written(paths: list[Path]) -> None:
    click.echo("\nWrote " + "\n      ".join(printable(str(path)) for path in paths))


def _show_list(heading: str, lines: list[str]) -> None:
    if lines:
        click.secho(f"\n{heading}", fg="yellow")
    for line in lines[:_LISTED]:
        click.echo("  " + printable(" ".join(line.split())))
    if len(lines) > _LISTED:
        click.echo(f"  ... and {len(lines) - _LISTED} more, which the report lists.")


def _show_notices(notices: list[str]) -> None:
    for notice in notices:
        click.secho(f"\n{printable(notice)}", fg="yellow")
