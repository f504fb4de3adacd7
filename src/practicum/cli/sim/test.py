import click

from practicum.cli.options import scenario_argument


@click.command("test")
@scenario_argument
def command(path: str) -> None:
    """Self-check a scenario: determinism, chunking and reset."""
    from practicum.cli.scenarios import show_warnings
    from practicum.scenario.load import load_scenario
    from practicum.server.self_check import self_check

    scenario = load_scenario(path)
    show_warnings(scenario)
    count = self_check(scenario)
    click.secho(
        f"The self-check passed on {count} replies: determinism, chunking, reset.", fg="green"
    )
