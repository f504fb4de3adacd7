from pathlib import Path

import click


@click.command("judge")
@click.argument("lab")
@click.argument("trace", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(lab: str, trace: Path) -> None:
    """Mark a saved run again, without running anything.

    TRACE is the trace.json.gz in a lab's results folder. Use it to see what a change to the lab's
    checks does to a run. The prompts and replies must be the ones that the run had.
    """
    from practicum.cli.failures import warn
    from practicum.cli.scenarios import load_anywhere
    from practicum.grading.judge import marks
    from practicum.grading.results import Score
    from practicum.grading.saved_runs import check_fits, load_run
    from practicum.reports.feedback import STATUS_WORDS, findings, points
    from practicum.support.terminal import printable

    run = load_run(trace)
    scenario = load_anywhere(lab, run.seed)
    check_fits(run, scenario)
    if scenario.digest != run.scenario_digest:
        warn("The lab has changed since this run. Only changes to its checks and points can show.")
    results = marks(scenario, run.traces).values()
    for result in results:
        click.echo(printable(f"{STATUS_WORDS[result.status]}  {result.id}  {points(result)}"))
        for finding in findings(result):
            click.echo(printable(f"    Not true: {finding.label}"))
    click.echo(f"Score: {Score.of(results)}")
