"""The command line. Each module in `commands/` defines one `command`: parse, call, print."""

import atexit
import gc
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from practicum.support.errors import PracticumError, did_you_mean
from practicum.version import __version__

HELP_SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True}


class CommandFolder(click.Group):
    """Finds commands by file name, and imports only the one that is asked for."""

    def __init__(
        self,
        *args: Any,
        package: str = "practicum.cli.commands",
        failure_code: int = 2,
        **options: Any,
    ) -> None:
        super().__init__(*args, **options)
        self.package = package
        self.failure_code = failure_code

    def list_commands(self, ctx: click.Context) -> list[str]:
        folder = Path(import_module(self.package).__path__[0])
        return sorted(file.stem for file in folder.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{self.package}.{cmd_name}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        is_unknown = args[0] not in names and not ctx.resilient_parsing
        if is_unknown and (guess := did_you_mean(args[0], names)):
            ctx.fail(f"No such command {args[0]!r}. {guess}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from practicum.cli.failures import plain_failures

        with plain_failures(self.failure_code):
            return super().invoke(ctx)


@click.group(
    cls=CommandFolder,
    invoke_without_command=True,
    context_settings=HELP_SETTINGS,
)
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.pass_context
def practicum(ctx: click.Context) -> None:
    """Rehearse a course before it meets real models or real students.

    With no command, opens the workbench. New here? Try `practicum demo`.
    """
    if ctx.invoked_subcommand is None:
        raise SystemExit(_open_workbench())


def _open_workbench() -> int:
    from practicum.tui.launch import open_workbench
    from practicum.workspace.paths import Workspace

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        fix = "Run `practicum` in one, or name a command: `practicum --help` lists them."
        raise PracticumError("The workbench needs a terminal.", fix)
    if workspace := Workspace.around():
        return open_workbench(workspace)
    from practicum.workspace.init import init_workspace

    click.echo("This folder is not inside a workspace, which is where your labs and code live.")
    if way_in := Workspace.way_in():
        click.echo(way_in)
    if not click.confirm("Make a new one now?" if way_in else "Make one now?", default=not way_in):
        click.echo("If you have one already, change to its folder and run `practicum` there.")
        return 0
    folder = Path(click.prompt("Its folder", default="my-course").strip(" \"'")).expanduser()
    code = open_workbench(init_workspace(folder).workspace)
    click.echo(f'To come back:\n  cd "{folder}"\n  practicum')
    return code


def _tolerate_narrow_consoles() -> None:
    """A cp1252 console shows '?' for a character it lacks, instead of ending the program."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def _collect_garbage_less_often() -> None:
    """Imports make many objects and no garbage, and an exit needs no collecting."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def main() -> None:
    _tolerate_narrow_consoles()
    _collect_garbage_less_often()
    practicum()


def simulator_main() -> None:
    _tolerate_narrow_consoles()
    import_module("practicum.cli.commands.sim").command()
