import click

from practicum.cli.options import scenario_argument


@click.command("preview")
@scenario_argument
def command(path: str) -> None:
    """Check a scenario, and list each state's transitions."""
    from practicum.cli.scenarios import show_valid
    from practicum.scenario.load import load_scenario
    from practicum.support.terminal import printable

    scenario = load_scenario(path)
    show_valid(scenario)
    groups = {name: state.transitions for name, state in scenario.states.items()}
    lines = []
    for name, transitions in (
        groups | ({"(anywhere)": scenario.rules} if scenario.rules else {})
    ).items():
        lines.append(f"\n{name}{'' if transitions else ' (terminal)'}")
        lines += [
            f"  {item.id} -> {item.next_state or name}: {item.trigger}" for item in transitions
        ]
    click.echo(printable("\n".join(lines)))
