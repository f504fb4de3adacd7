from pathlib import Path

import click

from practicum.cli.options import PORT


@click.command("record")
@click.option("--upstream", required=True, metavar="URL", help="The real service.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="recording.yaml",
    help="The scenario to write.",
)
@click.option("--port", type=PORT, default=8081, help="0 picks a free port.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(upstream: str, output: Path, port: int, force: bool) -> None:
    """Record a live conversation as a scenario.

    Point your program at the address that this prints. Its requests go on to the real service,
    with its own key, and the file is saved after each reply. Keys never reach the file.
    """
    from practicum.cli.serving import show_activity, until_stopped
    from practicum.client.http import service_url
    from practicum.recorder.recording import claimed
    from practicum.recorder.service import Passed, RecordService
    from practicum.recorder.upstreams import Upstreams
    from practicum.server.host import Host
    from practicum.server.http import is_loopback
    from practicum.support.errors import PracticumError
    from practicum.support.sockets import listen, url_of

    problems = 0

    def show(passed: Passed) -> None:
        nonlocal problems
        problems += bool(passed.problem)
        if line := passed.describe():
            show_activity(line, "red" if passed.problem else None)

    target = service_url(upstream, "--upstream")
    if is_loopback(target.netloc) and target.port == port:
        raise PracticumError("--upstream is the recorder's own address.", "Choose another --port.")
    with claimed(output, replace=force) as recording:
        listener = listen(port=port)
        url = url_of(listener)
        until_stopped(
            f"{click.style('Recording', bold=True)} {target.host} to {output}\n"
            f"  OPENAI_BASE_URL={url}/v1\n  ANTHROPIC_BASE_URL={url}\n"
            f"  AZURE_OPENAI_ENDPOINT={url}\n  GOOGLE_GEMINI_BASE_URL={url}\n  OLLAMA_HOST={url}\n"
            "Ctrl+C stops it.",
            Host({listener: RecordService(Upstreams.one(upstream, "--upstream"), recording, show)}),
        )
    if problems:
        click.echo(f"{problems} request(s) could not be recorded, and will be errors on replay.")
    if len(recording):
        click.echo(f"Recorded {len(recording)} request(s). Replay them: practicum serve {output}")
    else:
        click.echo("Nothing was recorded.")
