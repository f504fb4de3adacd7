"""A lab's audit as coloured text."""

import textwrap
from collections.abc import Iterator

from click import style

from practicum.grading.audit_results import Audit, Trial, Verdict
from practicum.reports.terminal import step_feedback
from practicum.support.terminal import printable

_ROWS = {"caught": ("caught", "green"), "slips-through": ("SLIPS", "red")}


def audit_text(audit: Audit, width: int) -> str:
    lines = [style(printable(f"Audit of {audit.title}"), bold=True), ""]
    lines += [_trial("Reference", trial, not trial.failed_steps) for trial in audit.reference]
    if audit.starter:
        lines.append(_trial("Starter", audit.starter, audit.starter_falls_short))
    if failed := next((trial for trial in audit.reference if trial.failed_steps), None):
        seen: dict[str, str] = {}
        lines += [f"\n{step_feedback(step, width, seen)}" for step in failed.failed_steps]
    if audit.students:
        lines += ["", *_table(audit.students, width), *_untested(audit.students, width)]
    return "\n".join([*lines, "", _conclusion(audit)])


def _trial(name: str, trial: Trial, as_it_should_be: bool) -> str:
    mark = style("ok  ", fg="green") if as_it_should_be else style("FAIL", fg="red", bold=True)
    return f"  {mark} {name:<9}  seed {trial.seed}  {trial.earned:.2f} / {trial.possible:.2f}"


def _table(students: list[Verdict], width: int) -> Iterator[str]:
    name_width = max(len(student.name) for student in students)
    yield style(f"  Result  {'Simulated student':<{name_width}}  Caught by", bold=True)
    for outcome, (word, colour) in _ROWS.items():
        for student in (student for student in students if student.outcome == outcome):
            steps = _first_few(student.caught_by, width - name_width - 12)
            row = f"  {style(f'{word:<6}', fg=colour)}  {student.name:<{name_width}}  {steps}"
            yield row.rstrip()
            if outcome == "slips-through":
                yield printable(f"{'':10}{_where(student)}: {student.line_to_add}")


def _untested(students: list[Verdict], width: int) -> Iterator[str]:
    if names := [student.name for student in students if student.outcome == "does-not-apply"]:
        text = f"Not tested, since the lab gives no occasion for them: {'; '.join(names)}."
        wrapped = textwrap.fill(text, width, initial_indent="  ", subsequent_indent="  ")
        yield from ("", style(wrapped, dim=True))


def _first_few(steps: list[str], room: int) -> str:
    shown = len(steps)
    while shown > 1 and len(", ".join(steps[:shown])) > room - 4 * (shown < len(steps)):
        shown -= 1
    more = f" +{len(steps) - shown}" if steps[shown:] else ""
    return printable(", ".join(steps[:shown])) + more


def _where(student: Verdict) -> str:
    if student.needs_version_2:
        return "Only version 2 can check this"
    return f"In step {student.add_to_step}" if student.add_to_step else "In a new step"


def _conclusion(audit: Audit) -> str:
    faults = []
    if not audit.reference_passes:
        faults.append("The reference does not pass, so no students were simulated.")
    if not audit.starter_falls_short:
        faults.append("The starter already earns full marks.")
    if audit.holes:
        count = len(audit.holes)
        faults.append(f"{count} simulated student(s) earn full marks in spite of their mistake.")
    if faults:
        return style("The audit failed. " + " ".join(faults), fg="red", bold=True)
    caught = sum(student.outcome == "caught" for student in audit.students)
    found = f"all {caught} mistakes that apply are caught."
    if not audit.students:
        found = "the reference earns full marks. With no harness, no students are simulated."
    return style(f"The audit passed: {found}", fg="green", bold=True)
