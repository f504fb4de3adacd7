import click

from practicum.cli.options import scenario_argument


@click.command("validate")
@scenario_argument
def command(path: str) -> None:
    """Check a scenario, and list every problem in it."""
    from practicum.cli.scenarios import show_valid
    from practicum.scenario.load import load_scenario

    show_valid(load_scenario(path))
