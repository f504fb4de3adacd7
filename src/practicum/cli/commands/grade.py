from pathlib import Path
from typing import Any

import click

from practicum.cli.options import PositiveNumber

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_TIMES = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"]


@click.command("grade")
@click.argument("lab")
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the results go. Name it again to resume, or to grade only what changed.",
)
@click.option("--gradebook", type=_FILE, help="The LMS's export, to be filled in.")
@click.option("--column", metavar="NAME", help="The lab's column, if its name is not the lab's.")
@click.option("--out-of", type=PositiveNumber(1e6), help="The column's points, if not as exported.")
@click.option(
    "--layout",
    type=click.Choice(["canvas", "blackboard", "moodle", "folder"], case_sensitive=False),
    help="The kind of download, if it is not recognised.",
)
@click.option(
    "--due",
    type=click.DateTime(_TIMES),
    metavar="'YYYY-MM-DD HH:MM'",
    help="Marks later Blackboard attempts as late.",
)
@click.option("--python", metavar="PATH", help="The interpreter or environment for the class.")
@click.option("--requirements", type=_FILE, help="Builds an environment from this pip file.")
@click.option("--timeout", type=PositiveNumber(86_400), help="Seconds for each step.")
@click.option("--memory", type=click.IntRange(64, 1 << 20), default=1024, help="MiB for each.")
@click.option("--jobs", type=click.IntRange(1, 60), help="How many at once; by default two a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster instead.")
@click.option("--no-sandbox", is_flag=True, help="Run students' code with all of your own rights.")
def command(
    lab: str, submissions: Path, out: Path, memory: int, no_sandbox: bool, **options: Any
) -> None:
    """Grade a whole class by running each student's source again.

    LAB is your own copy of the lab, hidden steps included. SUBMISSIONS is a folder of ZIPs, or a
    bulk download from Canvas, Blackboard or Moodle. Exits 1 if any could not be graded through no
    fault of the student's, or could not be matched to the gradebook.
    """
    from practicum.classroom.regrade import GradeOptions, grade_class
    from practicum.cli import class_output
    from practicum.runner.sandbox.bubblewrap import Limits
    from practicum.support.files import MIB

    scenario, released = class_output.load_lab(lab)
    chosen = GradeOptions(sandbox=not no_sandbox, limits=Limits(memory * MIB), **options)
    with class_output.progress_bar() as progress:
        regraded = grade_class(scenario, submissions, out, chosen, released, progress)
    class_output.show_class(regraded.results, regraded.reused)
    click.echo("\nWrote " + "\n      ".join(map(str, regraded.written)))
    raise SystemExit(0 if regraded.is_complete else 1)
