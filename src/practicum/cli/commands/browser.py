import click

from practicum.cli.options import PORT


@click.group("browser", invoke_without_command=True)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Set up a browser for browser labs, or try your web client.

    An installed Chrome, Edge or Chromium will do. To choose one, set PRACTICUM_BROWSER.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(status)


@command.command()
def status() -> None:
    """Start the browser that tests would use, and say which it is."""
    if problem := _announce_browser():
        click.echo(f"{click.style('Not ready:', fg='red')} {problem}")
        raise SystemExit(1)


@command.command()
@click.option("--force", is_flag=True, help="Download it even if another browser works.")
@click.pass_context
def install(ctx: click.Context, force: bool) -> None:
    """Download Playwright's Chromium, unless a browser is ready already."""
    from practicum.grading.browser.launching import download_browser

    if force or _announce_browser():
        download_browser()
        ctx.invoke(status)
    else:
        click.echo("There is nothing to download.")


@command.command()
@click.argument("scenario", metavar="LAB")
@click.option("--port", type=PORT, default=8083, help="0 picks a free one.")
def serve(scenario: str, port: int) -> None:
    """Serve your web client with the tests' mock harness, to try it by hand."""
    import time
    from contextlib import suppress

    from practicum.grading.browser.client_files import client_folder, index_page
    from practicum.grading.browser.mock_harness import MockHarness
    from practicum.scenario.load import load_scenario
    from practicum.server.host import Host
    from practicum.support.errors import PracticumError
    from practicum.support.sockets import listen, url_of
    from practicum.workspace.paths import Workspace

    workspace = Workspace.find()
    lab, path = workspace.scenario(scenario)
    if (tests := load_scenario(path).suite.browser) is None:
        raise PracticumError(f"{lab.id} has no browser cases.", "Name a browser lab.")
    if (folder := client_folder(workspace.root, tests)) is None:
        raise PracticumError(f"{index_page(tests)} was not found.", "Save your page there.")
    listener = listen(port=port)
    with Host({listener: MockHarness(folder)}), suppress(KeyboardInterrupt):
        click.echo(f"Open {url_of(listener)} in your browser. Ctrl+C stops this.")
        while True:
            time.sleep(3600)


def _announce_browser() -> str | None:
    """Returns what is wrong, if anything is."""
    from practicum.support.errors import PracticumError
    from practicum.support.terminal import printable

    try:
        from practicum.grading.browser.launching import describe_browser

        click.echo(f"{click.style('Ready:', fg='green')} {printable(describe_browser())}")
    except PracticumError as error:
        return printable(str(error))
    return None
