from pathlib import Path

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
    from practicum.authoring.bundle import HANDOUTS, read_bundle
    from practicum.authoring.install import add_bundle
    from practicum.authoring.lab_folder import course_lab
    from practicum.authoring.release import make_bundle
    from practicum.support.terminal import printable
    from practicum.workspace.paths import Workspace

    workspace, path = Workspace.find(), Path(source)
    is_bundle = path.is_file() or path.suffix or path.name != source
    bundle = read_bundle(path) if is_bundle else make_bundle(course_lab(source))
    added = add_bundle(workspace, bundle, update=update)
    folder = workspace.relative(added.lab.folder)
    click.secho(f"Added {folder}", fg="green")
    for words, paths in (
        ("New:", added.started),
        ("Yours, kept:", added.kept),
        ("Old copy:", added.backups),
    ):
        for item in paths:
            click.echo(printable(f"  {words:<13}{workspace.relative(item)}"))
    if added.kept:
        click.echo(f"Compare your files with this lab's starter, in {folder}/starter/.")
    reading = [f"read {folder}/{name}, then " for name in HANDOUTS if name in bundle.files]
    click.echo(f"\nNext, {''.join(reading[:1])}run: practicum test {added.lab.id}")
