from pathlib import Path
from typing import Any

import click

from practicum.cli.options import PositiveNumber

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PERCENT = PositiveNumber(100, or_zero=True)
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
@click.option(
    "--gradebook", type=_FILE, help="A fresh export from the LMS, to make its upload from."
)
@click.option("--column", metavar="NAME", help="The lab's column, if its name is not the lab's.")
@click.option("--out-of", type=PositiveNumber(1e6), help="The full mark, if not as exported.")
@click.option("--replace-marks", is_flag=True, help="Also replace marks typed into the LMS.")
@click.option("--roster", type=_FILE, help="A CSV of usernames, names, emails and groups.")
@click.option(
    "--only", multiple=True, metavar="ID", help="Grade and return just this student's work."
)
@click.option(
    "--layout",
    type=click.Choice(
        ["canvas", "blackboard", "moodle", "brightspace", "folder"], case_sensitive=False
    ),
    help="The kind of download, if it is not recognised.",
)
@click.option(
    "--due",
    type=click.DateTime(_TIMES),
    metavar="'YYYY-MM-DD HH:MM'",
    help="Later Blackboard or Brightspace attempts are late.",
)
@click.option("--late-penalty", type=_PERCENT, help="Percent of the full mark for each day late.")
@click.option("--late-cap", type=_PERCENT, help="The most percent that lateness can cost.")
@click.option(
    "--grace", type=click.IntRange(0, 10_080), metavar="MINUTES", help="Not counted as late."
)
@click.option(
    "--starter",
    type=click.Path(exists=True, path_type=Path),
    help="The code that students began with, if not in starter/ beside the lab.",
)
@click.option("--python", metavar="PATH", help="The interpreter or environment for the class.")
@click.option("--requirements", type=_FILE, help="Builds an environment from this pip file.")
@click.option(
    "--strict-imports/--no-strict-imports",
    default=None,
    help="Count a library that is not installed as the student's mistake.",
)
@click.option("--timeout", type=PositiveNumber(86_400), help="Seconds for each step.")
@click.option("--memory", type=click.IntRange(64, 1 << 20), help="MiB for each; at first 1024.")
@click.option("--jobs", type=click.IntRange(1, 60), help="How many at once; by default two a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster instead.")
@click.option("--no-sandbox", is_flag=True, help="Run students' code with all of your own rights.")
def command(lab: str, submissions: Path, out: Path, no_sandbox: bool, **options: Any) -> None:
    """Grade a whole class by running each student's source again.

    LAB is your own copy of the lab, hidden steps included. SUBMISSIONS is a folder of ZIPs or
    repositories, or a bulk download from Canvas, Blackboard, Moodle or Brightspace. Exits 1 if any
    could not be graded through no fault of the student's, or could not be matched to a student.

    Rubric points, overrides, extensions and comments go in marks.csv, in the --out folder.
    """
    from practicum.classroom.regrade import GradeOptions, InstructorsLab, grade_class
    from practicum.cli import class_output

    scenario, released = class_output.load_lab(lab)
    own = InstructorsLab(scenario, released, class_output.made_from(scenario))
    chosen = GradeOptions(sandbox=not no_sandbox, **options)
    with class_output.progress_bar() as progress:
        regraded = grade_class(own, submissions, out, chosen, progress)
    class_output.show_class(regraded.results, regraded.reused)
    class_output.show_written(regraded.written)
    raise SystemExit(0 if regraded.is_complete else 1)
