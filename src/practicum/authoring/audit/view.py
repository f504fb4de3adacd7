"""A lab's audit as coloured text."""

import textwrap
from collections.abc import Iterator

from click import style

from practicum.authoring.audit.results import Audit, RightStudent, Solution, Trial, WrongStudent
from practicum.grading.misconceptions import catalogue
from practicum.reports.terminal import step_feedback
from practicum.support.terminal import printable

_COLOURS = {"caught": "green", "cheap": "yellow", "free": "yellow", "SLIPS": "red"}
_WORDS = {"caught": "caught", "not-checked": "free", "slips-through": "SLIPS"}
_KEY = {
    "cheap": "A cheap mistake costs under a tenth.",
    "free": "A free one costs nothing, which is fine if the lab is not about it.",
}


def audit_text(audit: Audit, width: int) -> str:
    blocks = [
        [style(printable(f"Audit of {audit.title}"), bold=True)],
        [*_programs(audit, width)],
        [*_failures(audit, width)],
        [*_right_students(audit.right_students, width)],
        [*_wrong_students(audit.students, width)],
        [*_untested(audit.students, width)],
        [style(_wrapped(f"Note: {text}", width, 2), fg="yellow") for text in audit.remarks],
        [_conclusion(audit)],
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _wrapped(text: str, width: int, indent: int) -> str:
    margin = " " * indent
    return textwrap.fill(printable(text), width, initial_indent=margin, subsequent_indent=margin)


def _mark(is_as_it_should_be: bool) -> str:
    return style("ok  ", fg="green") if is_as_it_should_be else style("FAIL", fg="red", bold=True)


def _programs(audit: Audit, width: int) -> Iterator[str]:
    name_width = max(map(len, ["Reference", *(item.name for item in audit.solutions)]))

    def row(name: str, trial: Trial, is_as_it_should_be: bool) -> str:
        score = f"seed {trial.seed}  {trial.earned:.2f} / {trial.possible:.2f}"
        return f"  {_mark(is_as_it_should_be)} {printable(name):<{name_width}}  {score}"

    yield from (row("Reference", trial, not trial.failed_steps) for trial in audit.reference)
    if audit.starter:
        yield row("Starter", audit.starter, audit.starter_falls_short)
    for solution in audit.solutions:
        yield row(solution.name, solution.worst, solution.passed)
        if not solution.is_right:
            yield style(_wrapped(_what_it_is_told(solution), width, 7), dim=solution.passed)


def _what_it_is_told(solution: Solution) -> str:
    causes: list[str] = []
    for step in solution.worst.failed_steps:
        named = [catalogue()[name].name for name in step.misconceptions]
        causes += named or [f'Fails "{root.label}"' for root, _ in step.failures()[:1]]
    told = f"{'. '.join(dict.fromkeys(causes))}. " * bool(causes)
    return told + "A wrong solution must lose at least a tenth." * (not solution.passed)


def _failures(audit: Audit, width: int) -> Iterator[str]:
    """What a student would be told, for the programs that should have passed."""
    trials = [("The reference", trial) for trial in audit.reference if trial.failed_steps][:1]
    trials += [(item.name, item.worst) for item in audit.solutions if not item.passed]
    right = {"The reference", *(item.name for item in audit.solutions if item.is_right)}
    for name, trial in trials:
        seen: dict[str, str] = {}
        if steps := [step for step in trial.failed_steps if name in right or not step.graded]:
            yield style(printable(f"{name}, on seed {trial.seed}:"), bold=True)
            yield from (step_feedback(step, width, seen) for step in steps)


def _right_students(students: list[RightStudent], width: int) -> Iterator[str]:
    shown = [student for student in students if student.outcome != "refused"]
    if shown:
        yield style("  Right students", bold=True)
    for student in shown:
        loss = f": loses {student.cost:.0%}" if student.cost else ""
        yield f"  {_mark(student.outcome == 'full-marks')} {student.name}{loss}"
        if student.cause:
            yield _wrapped(f"In step {student.step}: {student.cause}", width, 7)


def _word_for(student: WrongStudent) -> str | None:
    return "cheap" if student.is_cheap else _WORDS.get(student.outcome)


def _wrong_students(students: list[WrongStudent], width: int) -> Iterator[str]:
    if not (shown := [student for student in students if _word_for(student)]):
        return
    name_width = max(len(student.name) for student in shown)
    yield style(f"  Result  {'Wrong student':<{name_width}}  Cost  Caught by", bold=True)
    for word, colour in _COLOURS.items():
        for student in (student for student in shown if _word_for(student) == word):
            # Rounded down, so that no cheap mistake is shown to cost a tenth.
            cost = f"{int(100 * student.cost + 1e-6):>3}%"
            steps = _first_few(student.caught_by, width - name_width - 18)
            result = style(f"{word:<6}", fg=colour)
            yield f"  {result}  {student.name:<{name_width}}  {cost}  {steps}".rstrip()
            if student.line_to_add:
                yield printable(f"{'':10}{_where(student)}: {student.line_to_add}")
    words = set(map(_word_for, shown))
    if key := " ".join(text for word, text in _KEY.items() if word in words):
        yield style(_wrapped(key, width, 2), dim=True)


def _untested(students: list[WrongStudent], width: int) -> Iterator[str]:
    if names := [student.name for student in students if student.outcome == "does-not-apply"]:
        text = f"Not tested, since a student cannot make them in this lab: {'; '.join(names)}."
        yield style(_wrapped(text, width, 2), dim=True)


def _first_few(steps: list[str], room: int) -> str:
    shown = len(steps)
    while shown > 1 and len(", ".join(steps[:shown])) > room - 4 * (shown < len(steps)):
        shown -= 1
    more = f" +{len(steps) - shown}" if steps[shown:] else ""
    return printable(", ".join(steps[:shown])) + more


def _where(student: WrongStudent) -> str:
    if student.needs_version_2:
        return "Only in version 2"
    return f"In step {student.add_to_step}" if student.add_to_step else "In a new step"


def _conclusion(audit: Audit) -> str:
    if audit.faults:
        return style(printable(f"The audit failed. {' '.join(audit.faults)}"), fg="red", bold=True)
    caught = sum(student.outcome == "caught" for student in audit.students)
    right = sum(student.outcome == "full-marks" for student in audit.right_students)
    found = f"{caught} mistakes are caught"
    found += f", and {right} right students get full marks." if audit.right_students else "."
    if not audit.students:
        found = "the reference earns full marks. With no harness, no students are simulated."
    return style(f"The audit passed: {found}", fg="green", bold=True)
