from pathlib import Path
from typing import Any

import click

from practicum.cli.quiz._model import chosen_model, model_options, progress_line
from practicum.cli.quiz._output import FILE


@click.command("benchmark")
@click.argument("file", type=FILE)
@click.option("--seed", type=int, default=0, help="For the bootstrap intervals.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@model_options
def command(file: Path, seed: int, as_json: bool, **settings: Any) -> None:
    """Score a model's predictions against real answers.

    Each question in FILE needs its 'option_rates' and the 'grade' that gave them. The model sees
    neither. Exits with 1 if some questions could not be read or scored.
    """
    import asyncio
    import json

    from practicum.quiz.reports.benchmark import benchmark_text
    from practicum.quiz.simulation.benchmark import benchmark_model

    model = chosen_model(**settings)
    with progress_line(model) as progress:
        result = asyncio.run(benchmark_model(file, model, seed=seed, progress=progress))
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else benchmark_text(result))
    if result.failed or result.problems:
        raise SystemExit(1)
