import click

from practicum.cli.options import PORT

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command("doctor")
@click.option("--python", metavar="PATH", help="The interpreter or environment for the harness.")
@click.option(
    "--port", "ports", type=PORT, multiple=True, default=(8081, 8082), help="A port to check."
)
def command(python: str | None, ports: tuple[int, ...]) -> None:
    """Check this computer and workspace, and say how to fix what is wrong."""
    from practicum.cli.diagnosis import diagnose
    from practicum.support.terminal import printable

    problems = 0
    for level, subject, detail, fix in diagnose(python, ports):
        problems += level == "problem"
        click.echo(f"{click.style(f'{level:<8}', fg=_COLOURS[level])} {subject:<12} ", nl=False)
        click.echo(printable(detail + (f"\n{'':<22}{fix}" if fix else "")))
    if problems:
        click.secho(f"\n{problems} problem(s) to fix.", fg="red")
        raise SystemExit(1)
    click.secho("\nNothing needs fixing.", fg="green")
