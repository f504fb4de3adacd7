import os
import re
from pathlib import Path
from typing import Any

import click

from practicum.cli.quiz._output import (
    FILE,
    deliver,
    grade_option,
    output_options,
    refuse_overwriting,
)

_CORRECTION = re.compile(r"(?:([^:=]+):\s*)?[Qq]?(\d{1,6})\s*=\s*(\S.*)")


def _corrections(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    keys: dict[int | tuple[str, int], list[str]] = {}
    for correction in given:
        if not (found := _CORRECTION.fullmatch(correction.strip())):
            raise click.BadParameter(f"write '{correction}' as a number, = and an answer: 4=C.")
        version, number = found[1], int(found[2])
        keys.setdefault((version.upper(), number) if version else number, []).append(found[3])
    return keys


@click.command("analyze")
@click.argument("responses", type=FILE)
@click.option("--quiz", type=FILE, help="The questions that the class sat.")
@click.option("--key", metavar="A,C,B,...", help="The right answers, in place of --quiz.")
@click.option("--omitted", metavar="CODE", multiple=True, help="A value that means a blank.")
@click.option("--not-shown", metavar="CODE", multiple=True, help="A value that means not asked.")
@click.option("--marks", is_flag=True, help="The cells are points, not answers.")
@click.option("--tab", metavar="NAME", help="Read one tab; else every class's tab is pooled.")
@click.option("--test-version", "version", metavar="NAME", help="Read one version of the test.")
@click.option(
    "--attempt",
    type=click.Choice(["first", "last", "best", "all"]),
    help="Which of a student's attempts counts; else the first.",
)
@click.option(
    "--correct",
    metavar="4=C",
    multiple=True,
    callback=_corrections,
    help="Mark a question by another key. Repeat it to accept two answers.",
)
@click.option("--drop", metavar="NUMBER", type=int, multiple=True, help="Leave a question out.")
@click.option("--scores", type=FILE, help="Write each student's score, with their name, as CSV.")
@click.option("--predicted", type=FILE, help="Compare with a saved 'quiz simulate --json'.")
@click.option("--save", is_flag=True, help="Keep the counts beside the quiz, for simulations.")
@click.option("--save-as", metavar="NAME", help="Save under this name, replacing any such class.")
@grade_option("The school grade of the class being saved.")
@output_options
def command(
    responses: Path,
    quiz: Path | None,
    predicted: Path | None,
    scores: Path | None,
    save: bool,
    save_as: str | None,
    grade: int | None,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **reading: Any,
) -> None:
    """Find the questions to fix from a class's real answers.

    RESPONSES is a CSV or Excel sheet with one row per student. An export from Forms, Canvas,
    Moodle or ZipGrade that holds its key or its marks needs neither --quiz nor --key.
    """
    from practicum.quiz.reports.scores import write_scores
    from practicum.quiz.responses import analyze_answers, save_answers

    # The matrices are small, and on a busy machine waiting for threads costs more than the work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if (save or save_as) and not quiz:
        raise click.UsageError("Answers are saved beside their quiz, so --save needs --quiz.")
    refuse_overwriting([responses, quiz, predicted], html, csv, scores)
    analysis = analyze_answers(
        responses, quiz=quiz, predicted=predicted, with_scores=bool(scores), **reading
    )
    saved = None
    if quiz and (save or save_as):
        name = save_as or " ".join(
            filter(None, [responses.stem, reading["tab"], reading["version"]])
        )
        saved = save_answers(analysis, quiz, name, grade=grade, overwrite=bool(save_as))
    deliver(analysis, as_json, html, csv)
    if scores:
        write_scores(scores, analysis)
        click.echo(f"Wrote {scores}. It names students, so keep it private.", err=True)
    if saved:
        click.echo(f"Saved the counts in {saved}. Simulations now start from them.", err=True)
    elif quiz and not as_json and analysis.items[0].options:
        click.echo("\nTo start later simulations from these answers, add --save.", err=True)
