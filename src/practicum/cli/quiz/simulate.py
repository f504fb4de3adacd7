from pathlib import Path
from typing import Any

import click

from practicum.cli.quiz._model import chosen_model, model_options, progress_line
from practicum.cli.quiz._output import (
    FILE,
    deliver,
    grade_option,
    output_options,
    refuse_overwriting,
)
from practicum.support.errors import PracticumError


@click.command("simulate")
@click.argument("file", type=FILE, required=False)
@click.option("--sample", is_flag=True, help="Use the sample quiz, which needs no model.")
@click.option("--students", type=int, default=30, help="The size of the class.")
@grade_option("The class's grade; else the quiz's own, else 8.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same class.")
@output_options
@model_options
def command(
    file: Path | None,
    sample: bool,
    students: int,
    grade: int | None,
    seed: int,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **settings: Any,
) -> None:
    """Let a simulated class sit a quiz.

    Each question needs real answers, its author's notes, or one model call. Exits with 1 if some
    questions could not be read or simulated.
    """
    import asyncio

    from practicum.quiz.simulation.run import SAMPLE_QUIZ, simulate_quiz

    if sample == bool(file):
        raise PracticumError("Name one quiz.", f"Give a FILE, or --sample for {SAMPLE_QUIZ}")
    quiz, model = file or SAMPLE_QUIZ, chosen_model(**settings)
    refuse_overwriting([quiz], html, csv)
    with progress_line(model) as progress:
        result = asyncio.run(
            simulate_quiz(quiz, students, grade=grade, seed=seed, model=model, progress=progress)
        )
    deliver(result, as_json, html, csv)
    if result.failed or result.problems:
        raise SystemExit(1)
