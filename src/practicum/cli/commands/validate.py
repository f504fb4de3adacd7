import click


@click.command("validate")
@click.argument("scenario", required=False)
@click.option("--seed", type=click.IntRange(0), help="Draw the variables from this seed.")
def command(scenario: str | None, seed: int | None) -> None:
    """Check a scenario, and list every problem in it."""
    from practicum.cli.scenarios import load_anywhere, show_valid

    show_valid(load_anywhere(scenario, seed))
