from pathlib import Path

import click

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("audit")
@click.argument("lab")
@click.option(
    "--reference", type=_FOLDER, help="A right project/; by default reference/ beside LAB."
)
@click.option("--starter", type=_FOLDER, help="What students begin with; by default starter/.")
@click.option("--python", metavar="PATH", help="The interpreter or environment for them.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(
    lab: str, reference: Path | None, starter: Path | None, python: str | None, as_json: bool
) -> None:
    """Show that a lab catches mistakes, and is fair to right programs.

    Exits 0 only if the reference, the solutions in right/ and the right simulated students earn
    full marks, the starter does not, the solutions in wrong/ lose at least a tenth, and no
    mistake that the lab is about slips through.
    """
    import json
    import sys

    import msgspec

    from practicum.authoring.audit.run import audit_lab
    from practicum.authoring.audit.view import audit_text
    from practicum.cli.scenarios import load_anywhere, show_authors_warnings
    from practicum.cli.testing import terminal_width
    from practicum.runner.python import choose_python
    from practicum.support.errors import PracticumError

    def progress(doing: str) -> None:
        if sys.stderr.isatty():
            click.secho(f"Running {doing}...", dim=True, err=True)

    scenario = load_anywhere(lab)
    show_authors_warnings(scenario)
    beside = Path(scenario.source).parent
    if reference is None:
        reference = beside / "reference"
        starter = starter or next(filter(Path.is_dir, [beside / "starter"]), None)
    if not reference.is_dir():
        fix = "Name a copy of project/ that earns full marks, with --reference DIR."
        raise PracticumError("The audit needs a reference solution.", fix)
    audit = audit_lab(scenario, reference, starter, choose_python(python, None), progress)
    if as_json:
        summary = {"passed": audit.passed, "faults": audit.faults, "remarks": audit.remarks}
        click.echo(json.dumps(summary | msgspec.to_builtins(audit)))
    else:
        click.echo(audit_text(audit, terminal_width()))
    raise SystemExit(0 if audit.passed else 1)
