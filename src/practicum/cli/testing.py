"""Runs a lab's tests in the terminal: live progress, then feedback and the score."""

import codecs
import json
import shutil
import sys
from contextlib import suppress

import click
import msgspec

from practicum.cli.scenarios import show_warnings
from practicum.grading.results import RunRecord, StepResult
from practicum.reports.feedback import notices
from practicum.reports.terminal import run_feedback, step_line
from practicum.runner.debugging import DebugEnvironment
from practicum.runner.environment import RunEnvironment
from practicum.runner.programs import Submission
from practicum.scenario.graph import Step
from practicum.submission.assessment import Assessment
from practicum.submission.state import EVIDENCE, REPORT, SUMMARY, as_saved
from practicum.support.terminal import printable

_CLEAR_LINE = "\r\x1b[K"


def terminal_width() -> int:
    return max(50, min(110, shutil.get_terminal_size((100, 24)).columns - 1))


def open_for_debugging(submission: Submission, model_name: str) -> RunEnvironment:
    # The program writes UTF-8, which a Windows console may not expect.
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    def show(data: bytes) -> None:
        with suppress(OSError):  # the program's output must still be read
            click.echo(decode(data), nl=False)

    return DebugEnvironment(submission, model_name, show)


def run_with_feedback(assessment: Assessment) -> RunRecord:
    width, live = terminal_width(), sys.stdout.isatty()
    id_width = min(28, max(len(step.id) for step in assessment.steps))
    order = {step.id: number for number, step in enumerate(assessment.selected, 1)}

    def started(step: Step) -> None:
        if assessment.options.debug:
            click.secho(printable(f"Step {step.id}"), dim=True)
        elif live:
            line = printable(f"  running {order[step.id]} of {len(order)}: {step.id}")[:width]
            click.echo(_CLEAR_LINE + click.style(line, dim=True), nl=False)

    def finished(result: StepResult) -> None:
        click.echo(_CLEAR_LINE * live + step_line(result, id_width, width))

    show_warnings(assessment.scenario)
    click.echo(_heading(assessment))
    record = assessment.run(started, finished)
    if assessment.mode == "continued":
        for step in record.steps.values():
            if step.carried_forward:
                finished(step)
    click.echo(run_feedback(record, width))
    for notice in notices(record):
        click.secho(printable(notice), fg="yellow")
    colour = "green" if assessment.succeeded(record) else "red"
    click.secho(f"Score: {record.score}", fg=colour, bold=True)
    return record


def show_result_files(assessment: Assessment) -> None:
    for label, name in (("Report:", SUMMARY), ("Evidence:", EVIDENCE), ("Web page:", REPORT)):
        click.echo(f"{label:<9} {assessment.lab.results / name}")


def point_to_other_labs(assessment: Assessment) -> None:
    """Full marks for the default lab are easily taken for full marks on one's own work."""
    added = [lab for lab in assessment.workspace.labs() if lab.scenario_files()]
    if others := [lab.id for lab in added if lab != assessment.lab]:
        note = f"That was Lab 00. To test your own work, name its lab: practicum test {others[-1]}"
        click.secho(f"\n{note}", fg="yellow")


def run_as_json(assessment: Assessment) -> RunRecord:
    show_warnings(assessment.scenario)
    record = assessment.run()
    score, results = record.score, assessment.lab.results
    totals = {
        "earned": score.earned,
        "possible": score.possible,
        "passed": assessment.succeeded(record),
        "report": str(results / SUMMARY),
        "evidence": str(results / EVIDENCE),
    }
    # ASCII only, so that no console's encoding can spoil it.
    click.echo(json.dumps(totals | msgspec.to_builtins(as_saved(record))))
    return record


def _heading(assessment: Assessment) -> str:
    scenario, harness = assessment.scenario, assessment.submission.harness
    command = " ".join(scenario.suite.command)
    program = assessment.workspace.relative(harness) if harness else command
    details = [assessment.lab.id, program or "no harness"]
    details += [f"seed {scenario.seed}"] if scenario.variables else []
    title = click.style(printable(scenario.suite.title), bold=True)
    return title + click.style(printable(f" ({', '.join(details)})"), dim=True)
