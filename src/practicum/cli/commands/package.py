import click

from practicum.cli.failures import warn


@click.command("package", context_settings={"allow_extra_args": True})
@click.argument("lab_name", metavar="LAB")
@click.option("--student-name", metavar="NAME", help="Your full name. Asked for if left out.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one line of JSON.")
def command(lab_name: str, student_name: str | None, as_json: bool) -> None:
    """Make the ZIP to hand in, from a lab's latest full test run.

    LAB is a lab's name or number, such as lab01 or 1.
    """
    import json
    import sys

    from practicum.submission.package import package_lab
    from practicum.submission.readiness import packageable_run
    from practicum.support.errors import PracticumError
    from practicum.workspace.paths import Workspace

    if extra := " ".join(click.get_current_context().args):
        whole = f"{student_name or ''} {extra}".strip()
        fix = f'If that is your name, write it in quotes: --student-name "{whole}"'
        raise PracticumError(f"'{extra}' was not expected.", fix)
    workspace = Workspace.find()
    lab = workspace.lab(lab_name)
    if student_name is None:
        if as_json or not sys.stdin.isatty():
            raise PracticumError("The ZIP needs your name.", 'Add --student-name "Your Name".')
        packageable_run(workspace, lab)  # no point in asking if the answer would be a refusal
        student_name = click.prompt("Your full name", value_proc=_usable_name)
    result = package_lab(workspace, lab, student_name)
    if as_json:
        facts = {
            "archive_path": str(result.archive_path),
            "student_name": result.student_name,
            "test_mode": result.test_mode,
            "warnings": result.warnings,
        }
        if result.source_taken or result.source_left_out:
            facts["source_taken"] = result.source_taken
            facts["source_left_out"] = [item.path for item in result.source_left_out]
        click.echo(json.dumps(facts))
        return
    _show("Source in the ZIP", result.source_taken)
    _show("Left out", [f"{path} ({reason})" for path, reason in result.source_left_out])
    for warning in result.warnings:
        warn(warning)
    done = f"Packaged {lab.id} for {result.student_name}. Score: {result.score}"
    click.secho(done, fg="yellow" if result.unanswered else "green")
    click.echo(f"Upload: {result.archive_path}")


def _usable_name(typed: str) -> str:
    from practicum.submission.names import check_student_name
    from practicum.support.errors import PracticumError

    try:
        return check_student_name(typed)
    except PracticumError as error:
        raise click.UsageError(str(error)) from None


def _show(heading: str, lines: list[str]) -> None:
    from practicum.support.terminal import printable

    if lines:
        click.echo("\n  ".join([f"{heading}:", *map(printable, lines)]))
