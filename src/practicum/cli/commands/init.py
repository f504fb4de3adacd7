from pathlib import Path

import click

from practicum.cli.failures import warn


@click.command("init")
@click.argument("folder", type=click.Path(path_type=Path), default=".")
@click.option("--with-specs", is_flag=True, help="Also describe this computer, as `specs` does.")
def command(folder: Path, with_specs: bool) -> None:
    """Make a workspace, or repair or update one. Your own files are kept."""
    from practicum.workspace.init import init_workspace

    result = init_workspace(folder, with_specs=with_specs)
    for change in result.migrated:
        click.echo(change)
    for warning in result.warnings:
        warn(warning)
    root = result.workspace.root
    if not result.is_new:
        click.echo(f"The workspace at {root} is in order; {len(result.written)} file(s) written.")
        return
    click.secho(f"Made a workspace at {root}", fg="green")
    click.echo("\nNext:")
    if root != Path.cwd().resolve():
        click.echo(f'  cd "{folder}"')
    click.echo("  practicum          # opens the workbench, at the Lab 00 tour")
