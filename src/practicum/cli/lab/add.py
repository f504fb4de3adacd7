import click


@click.command("add")
@click.argument("source", metavar="BUNDLE")
@click.option(
    "--update", is_flag=True, help="Replace an earlier copy of the lab, keeping a backup."
)
def command(source: str, update: bool) -> None:
    """Add a lab to this workspace. Your own files are never overwritten.

    BUNDLE is the ZIP from your instructor, or a lab of the ready course, such as lab01.
    """
    from practicum.authoring.bundle import HANDOUTS
    from practicum.authoring.install import add_bundle
    from practicum.authoring.release import named_bundle
    from practicum.reports.feedback import hidden_notice
    from practicum.support.terminal import printable
    from practicum.workspace.paths import Workspace

    workspace = Workspace.find()
    bundle = named_bundle(source)
    added = add_bundle(workspace, bundle, update=update)
    folder = workspace.relative(added.lab.folder)
    click.secho(f"Added {folder}", fg="green")
    for words, paths in (
        ("New:", added.started),
        ("Provided:", added.provided.written),
        ("Yours, kept:", added.kept),
        ("Old copy:", added.backups),
    ):
        for item in paths:
            click.echo(printable(f"  {words:<13}{workspace.relative(item)}"))
    if added.kept:
        click.echo(f"Compare your files with this lab's starter, in {folder}/starter/.")
    for note in (*added.provided.notes(workspace), *hidden_notice(added.hidden_points)):
        click.secho(printable(note), fg="yellow")
    reading = [f"read {folder}/{name}, then " for name in HANDOUTS if name in bundle.files]
    click.echo(f"\nNext, {''.join(reading[:1])}run: practicum test {added.lab.id}")
