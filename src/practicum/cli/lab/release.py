from pathlib import Path

import click

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_NO_SOURCE = (
    "Warning: students' ZIPs will hold no code, so `practicum grade` cannot run the hidden steps "
    "on them. Remove `source: false` from `submit`, and release the lab again."
)


@click.command("release")
@click.argument("lab")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The ZIP to write; by default ID-students.zip.",
)
@click.option("--starter", type=_FOLDER, help="Instead of starter/ beside the lab.")
@click.option("--reference", type=_FOLDER, help="Instead of reference/ beside the lab.")
@click.option("--python", metavar="PATH", help="The interpreter or environment for the reference.")
@click.option("--gradescope", is_flag=True, help="Also write the autograder, ID-gradescope.zip.")
def command(
    lab: str,
    output: Path | None,
    starter: Path | None,
    reference: Path | None,
    python: str | None,
    gradescope: bool,
) -> None:
    """Make the students' bundle: the handout, the starter, and the lab without its hidden steps.

    LAB is the lab's folder or file. The reference is run on the bundle first, and must pass.
    """
    from practicum.authoring.lab_folder import find_lab
    from practicum.authoring.release import make_bundle, prove_passable
    from practicum.cli.scenarios import show_authors_warnings
    from practicum.grading.plan import plan
    from practicum.runner.python import choose_python
    from practicum.scenario.hidden import hidden_data
    from practicum.scenario.load import load_scenario
    from practicum.support.errors import PracticumError
    from practicum.support.files import write_atomic
    from practicum.support.terminal import printable

    folder = find_lab(lab)
    bundle = make_bundle(folder, starter)
    output = output or Path(f"{bundle.lab_id}-students.zip")
    if output.suffix.lower() != ".zip":
        raise PracticumError(f"{output} is not a ZIP's name.", "End it with .zip.")
    scenario = load_scenario(folder.file)
    show_authors_warnings(scenario)
    if left_out := ", ".join(sorted(hidden_data(scenario))):
        click.echo(printable(f"Left out as hidden data: {left_out}. `hidden: false` keeps it in."))
    reference = reference or folder.reference
    if reference.is_dir():
        record = prove_passable(bundle, reference, choose_python(python, None))
        click.echo(f"The reference earns {record.score} on the students' copy.")
    else:
        click.secho("There is no reference, so nothing shows that it can be passed.", fg="yellow")
    write_atomic(output, bundle.zipped())
    click.secho(f"Wrote {output}", fg="green")
    for name in bundle.files:
        click.echo(printable(f"  {name}"))
    click.echo(f"\nStudents add it with: practicum lab add {output.name}")
    if any(step.hidden for step in plan(scenario)) and not bundle.lab().suite.submit_source:
        click.secho(_NO_SOURCE, fg="yellow", err=True)
    if gradescope:
        from practicum.classroom.gradescope.bundle import autograder_zip

        private = output.with_name(f"{output.stem.removesuffix('-students')}-gradescope.zip")
        write_atomic(private, autograder_zip(scenario))
        click.secho(f"\nWrote {private}", fg="green")
        click.echo("Upload it as the autograder. It holds the hidden steps: keep it from students.")
