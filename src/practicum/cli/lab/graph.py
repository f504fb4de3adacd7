import click


@click.command("graph")
@click.argument("lab")
@click.option("--seed", type=click.IntRange(0), help="Draw the lab's variables from this seed.")
def command(lab: str, seed: int | None) -> None:
    """Print a lab as a Mermaid flowchart, hidden steps included."""
    from practicum.authoring.lab_folder import find_lab
    from practicum.scenario.load import load_scenario
    from practicum.scenario.mermaid import mermaid

    source = lab if lab.startswith("built-in:") else find_lab(lab).file
    click.echo(mermaid(load_scenario(source, seed)).encode(), nl=False)
