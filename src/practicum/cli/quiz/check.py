from pathlib import Path

import click

from practicum.cli.quiz._output import (
    FILE,
    deliver,
    grade_option,
    output_options,
    refuse_overwriting,
)


@click.command("check")
@click.argument("file", type=FILE)
@grade_option("Judge the reading for this school grade.")
@click.option("--strict", is_flag=True, help="Exit with 1 if anything is flagged or unreadable.")
@output_options
def command(
    file: Path, grade: int | None, strict: bool, as_json: bool, html: Path | None, csv: Path | None
) -> None:
    """Find flaws in a quiz's wording, offline.

    FILE is CSV, Excel, GIFT, Aiken, Moodle XML, QTI (or a Canvas export ZIP), YAML or JSON.
    """
    from practicum.quiz.flaws import check_quiz
    from practicum.quiz.formats import read_quiz

    refuse_overwriting([file], html, csv)
    quiz = read_quiz(file, saved_answers=False)
    check = check_quiz(quiz, grade)
    deliver(check, as_json, html, csv)
    flagged = check.findings or any(question.findings for question in check.questions)
    if not quiz.questions or (strict and (flagged or quiz.problems)):
        raise SystemExit(1)
