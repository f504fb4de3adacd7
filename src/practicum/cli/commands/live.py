import click


@click.command("live", context_settings={"ignore_unknown_options": True})
@click.option("--harness", metavar="FILE", default="project/project_harness.py")
@click.option("--python", metavar="PATH", help="The interpreter or environment for the harness.")
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def command(harness: str, python: str | None, options: tuple[str, ...]) -> None:
    """Chat with a live model through your harness.

    The same as `python project/project_harness.py OPTIONS`, but Practicum need not be installed
    in that Python. OPTIONS include --model-url, --model and --instructions.
    """
    import signal
    import subprocess

    from practicum.harness.start import __file__ as start_script
    from practicum.runner.python import choose_python
    from practicum.workspace.paths import Workspace

    workspace = Workspace.find()
    interpreter, path = choose_python(python, workspace.root), workspace.locate(harness)
    with subprocess.Popen([interpreter, start_script, "live", str(path), *options]) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the harness's to handle
    raise SystemExit(process.returncode)
