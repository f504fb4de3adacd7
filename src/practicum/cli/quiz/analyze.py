import os
from pathlib import Path

import click

from practicum.cli.quiz._output import (
    FILE,
    deliver,
    grade_option,
    output_options,
    refuse_overwriting,
)


@click.command("analyze")
@click.argument("responses", type=FILE)
@click.option("--quiz", type=FILE, help="The questions that the class sat.")
@click.option("--key", metavar="A,C,B,...", help="The right answers, in place of --quiz.")
@click.option("--omitted", metavar="CODE", multiple=True, help="A value that means a blank.")
@click.option("--predicted", type=FILE, help="Compare with a saved 'quiz simulate --json'.")
@click.option("--save", is_flag=True, help="Keep the counts beside the quiz, for simulations.")
@click.option("--save-as", metavar="NAME", help="Save under this name, replacing any such class.")
@grade_option("The school grade of the class being saved.")
@output_options
def command(
    responses: Path,
    quiz: Path | None,
    key: str | None,
    omitted: tuple[str, ...],
    predicted: Path | None,
    save: bool,
    save_as: str | None,
    grade: int | None,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
) -> None:
    """Find the questions to fix from a class's real answers.

    RESPONSES is a CSV or Excel sheet with one row per student and one column per question.
    Answers may be letters, numbers or the options' text.
    """
    from practicum.quiz.responses import analyze_answers, save_answers

    # The matrices are small, and on a busy machine waiting for threads costs more than the work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if (save or save_as) and not quiz:
        raise click.UsageError("Answers are saved beside their quiz, so --save needs --quiz.")
    refuse_overwriting([responses, quiz, predicted], html, csv)
    analysis = analyze_answers(responses, quiz=quiz, key=key, omitted=omitted, predicted=predicted)
    saved = None
    if quiz and (save or save_as):
        name = save_as or responses.stem
        saved = save_answers(analysis, quiz, name, grade=grade, overwrite=bool(save_as))
    deliver(analysis, as_json, html, csv)
    if saved:
        click.echo(f"Saved the counts in {saved}. Simulations now start from them.", err=True)
    elif quiz and not as_json and analysis.items[0].options:
        click.echo("\nTo start later simulations from these answers, add --save.", err=True)
