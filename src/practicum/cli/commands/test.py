from pathlib import Path
from typing import Any

import click

from practicum.cli.options import PositiveNumber


@click.command("test")
@click.argument("scenario", required=False)
@click.option("--harness", metavar="FILE", help="Instead of project/project_harness.py.")
@click.option(
    "--continue", "only_failed", is_flag=True, help="Skip the steps that passed last time."
)
@click.option("--case", metavar="ID", help="Run only this step.")
@click.option("--timeout", type=PositiveNumber(86_400), help="Seconds for each step.")
@click.option("--python", metavar="PATH", help="The interpreter or environment for the harness.")
@click.option("--seed", type=click.IntRange(0), help="Draw the lab's variables from this seed.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")
@click.option("--watch", is_flag=True, help="Test again whenever you save, until Ctrl+C.")
@click.option("--debug", is_flag=True, help="Stop at breakpoint(), with no time limit.")
@click.option(
    "--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML here."
)
def command(
    scenario: str | None, as_json: bool, junit: Path | None, watch: bool, **options: Any
) -> None:
    """Grade your work on a lab.

    SCENARIO is a lab's name, such as lab01, or a scenario file; by default, Lab 00.
    """
    from practicum.cli import testing
    from practicum.runner.environment import RunEnvironment
    from practicum.submission.assessment import Assessment, TestOptions
    from practicum.workspace.paths import Workspace

    def passes(assessment: Assessment) -> bool:
        if as_json:
            record = testing.run_as_json(assessment)
        else:
            record = testing.run_with_feedback(assessment)
            testing.show_result_files(assessment)
            if scenario is None:
                testing.point_to_other_labs(assessment)
        if junit:
            from practicum.reports.junit import junit_xml
            from practicum.support.files import write_atomic

            write_atomic(junit, junit_xml(record))
        return assessment.succeeded(record)

    workspace, chosen = Workspace.find(), TestOptions(**options)
    if chosen.debug and (watch or as_json):
        raise click.UsageError("--debug needs the terminal, so leave out --watch and --json.")
    opener = testing.open_for_debugging if chosen.debug else RunEnvironment
    if watch:
        from practicum.cli.watching import keep_testing

        keep_testing(workspace, scenario, chosen, passes)
    elif not passes(Assessment(workspace, scenario, chosen, opener)):
        raise SystemExit(1)
