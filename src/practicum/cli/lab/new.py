from pathlib import Path

import click


@click.command("new")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", metavar="NAME", help="Begin from a lab of the ready course, like lab04.")
def command(folder: Path, example: str | None) -> None:
    """Start a lab in FOLDER, with a handout, a starter and a reference."""
    from practicum.authoring.scaffold import new_lab

    new_lab(folder, example)
    click.secho(f"Made a lab in {folder}", fg="green")
    click.echo(
        "  lab.yaml     the conversation, and what is checked\n"
        "  handout.md   what students read\n"
        "  starter/     the project/ that they begin with\n"
        "  reference/   a project/ that earns full marks, which they never get\n"
        f'\nEdit them, then:\n  practicum lab audit "{folder / "lab.yaml"}"\n'
        f'  practicum lab release "{folder}"'
    )
