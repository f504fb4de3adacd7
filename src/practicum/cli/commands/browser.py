import click


@click.group("browser", invoke_without_command=True)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Check for, or download, the browser that browser labs need.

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
