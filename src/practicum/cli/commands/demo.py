from pathlib import Path

import click

_NEXT = {
    "practicum demo --keep bakery": "keep this workspace, and fix the flawed harness yourself",
    "practicum init my-course": "make your own; then run `practicum` in it",
    "practicum lab new my-lab": "write a lab, and audit it with simulated students",
    "practicum serve": "point any OpenAI or Anthropic client at the simulator",
    "practicum quiz --help": "review a quiz",
}


@click.command("demo")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Leave the workspace there.",
)
def command(keep: Path | None) -> None:
    """Watch a right and a flawed harness being graded."""
    import sys
    import tempfile

    from practicum.authoring.demo import LAB, RIGHT_HARNESS, make_demo_workspace
    from practicum.cli.testing import run_with_feedback
    from practicum.submission.assessment import Assessment, TestOptions

    scenes = (
        (
            "1. A right harness: it keeps the history, runs a tool and waits out a 429.",
            RIGHT_HARNESS,
        ),
        ("2. The same harness with three common mistakes.", None),
    )
    click.echo(
        "Each harness really runs, against a simulated model, and is marked on what it sends."
    )
    with tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True) as scratch:
        workspace = make_demo_workspace(keep or Path(scratch))
        for caption, harness in scenes:
            click.secho(f"\n{caption}\n", fg="cyan", bold=True)
            run_with_feedback(
                Assessment(workspace, LAB, TestOptions(harness, python=sys.executable))
            )
    click.secho("\nWhat to try next", fg="cyan", bold=True)
    if keep:
        click.echo(f'  cd "{keep}", fix project/project_harness.py, and run: practicum test {LAB}')
    for line, purpose in list(_NEXT.items())[bool(keep) :]:
        click.echo(f"  {line:<29} {click.style(purpose, dim=True)}")
