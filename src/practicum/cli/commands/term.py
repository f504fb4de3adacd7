from pathlib import Path

import click

from practicum.cli.options import PositiveNumber


@click.command("term")
@click.argument(
    "folders",
    metavar="FOLDER...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--out",
    default=".",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for term.html and term.csv.",
)
@click.option(
    "--below", type=PositiveNumber(100), default=60, metavar="PERCENT", help="What is a low mark."
)
def command(folders: tuple[Path, ...], out: Path, below: float) -> None:
    """Show several labs' marks on one page, with who is falling behind.

    Each FOLDER is the --out folder of `practicum grade`, the earliest lab first, or a folder that
    holds several of them.
    """
    from practicum.classroom.pages.term import write_term
    from practicum.classroom.term import read_term
    from practicum.cli import class_output

    term = read_term(folders, below)
    written = write_term(term, out)
    class_output.show_term(term)
    class_output.show_written(written)
