from pathlib import Path

import click


@click.command("specs")
@click.argument(
    "folder", type=click.Path(path_type=Path, exists=True, file_okay=False), default="."
)
def command(folder: Path) -> None:
    """Describe this computer in specs/hardware_specs.txt. Nothing in it identifies you."""
    from practicum.workspace.paths import Workspace
    from practicum.workspace.specs import write_specs

    path = write_specs(Workspace.find(folder))
    click.echo(path.read_text(encoding="utf-8"))
    click.secho(f"Saved as {path}", fg="green")
