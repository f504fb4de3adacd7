import click

from practicum.cli import HELP_SETTINGS, CommandFolder
from practicum.version import __version__


@click.group(
    "sim",
    cls=CommandFolder,
    package="practicum.cli.sim",
    failure_code=1,
    invoke_without_command=True,
    context_settings=HELP_SETTINGS,
)
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.pass_context
def command(ctx: click.Context) -> None:
    """The simulator on its own, with no workspace."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())
