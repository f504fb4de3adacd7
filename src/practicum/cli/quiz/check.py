from pathlib import Path
from typing import Any

import click

from practicum.cli.quiz._model import chosen_model, progress_line, service_options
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
@click.option("--model", help="Have this model answer each question, to find a wrong key.")
@service_options
def command(
    file: Path,
    grade: int | None,
    strict: bool,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **settings: Any,
) -> None:
    """Find flaws in a quiz's wording and keys.

    FILE is Word, Markdown, text (starred, Aiken, GIFT or Blackboard's), CSV, Excel, Moodle XML,
    QTI (or a Canvas export ZIP), YAML or JSON. Nothing is sent anywhere unless you give --model
    or --base-url.
    """
    from practicum.quiz.flaws import check_quiz
    from practicum.quiz.formats import read_quiz

    refuse_overwriting([file], html, csv)
    quiz = read_quiz(file, saved_answers=False)
    check = check_quiz(quiz, grade)
    if settings["model"] or settings["base_url"]:
        import asyncio

        from practicum.quiz.flaws.opinion import with_second_opinion

        with progress_line(model := chosen_model(**settings)) as progress:
            check = asyncio.run(with_second_opinion(check, model, progress))
    deliver(check, as_json, html, csv)
    flagged = check.findings or any(question.findings for question in check.questions)
    unasked = check.opinion and check.opinion.failed
    if not quiz.questions or unasked or (strict and (flagged or quiz.problems)):
        raise SystemExit(1)
