"""A run as coloured text. Its marks are plain ASCII, which every console can show."""

import textwrap
from collections.abc import Iterator

from click import style

from practicum.grading.results import RunRecord, SeenExchange, SeenMessage, StepResult
from practicum.harness.marks import VALUES_HEADING
from practicum.reports.feedback import DIFF_LEGEND, STATUS_WORDS, Finding, findings, points
from practicum.support.terminal import printable

_COLOURS = {"passed": "green", "failed": "red", "error": "yellow", "not_run": "yellow"}
_DIFF_COLOURS = {"-": "green", "+": "red", " ": None}
_OUTPUT_LINES = 8


def step_line(step: StepResult, id_width: int, width: int) -> str:
    status = style(f"{STATUS_WORDS[step.status]:<7}", fg=_COLOURS[step.status], bold=True)
    rest = f"{points(step):>11}  {step.id:<{id_width}}  "
    note = " (carried forward)" if step.carried_forward else ""
    title = _cut(step.title + note, width - len(rest) - 11)
    return f"  {status} {printable(rest)}{style(title, dim=True)}"


def run_feedback(record: RunRecord, width: int) -> str:
    """Every step that this run did not pass. A fault that recurs is explained once."""
    first_seen: dict[str, str] = {}
    steps = (step for step in record.steps.values() if step.status in ("failed", "error"))
    blocks = [step_feedback(step, width, first_seen) for step in steps if not step.carried_forward]
    passed = (step for step in record.steps.values() if step.status == "passed")
    remarks = dict.fromkeys(text for step in passed for text in step.warnings)
    blocks += ["\n".join(_wrapped(f"Note: {text}", width, 0)) for text in remarks]
    return "".join(f"\n{block}\n" for block in blocks)


def step_feedback(step: StepResult, width: int, first_seen: dict[str, str] | None = None) -> str:
    """`first_seen` remembers, across steps, where each fault was explained."""
    first_seen = {} if first_seen is None else first_seen
    heading = _cut(f"-- {step.id}: {step.title}", width - 18)
    lines = [style(f"{heading} ".ljust(width - 14, "-") + f" {points(step)}", bold=True)]
    notes = [f"Not graded: {step.infrastructure_error}"] if step.infrastructure_error else []
    notes += [f"Note: {text}" for text in step.warnings]
    has_news = False
    for finding in findings(step):
        trace = step.worker.traceback if step.worker and not finding.tag else ""
        trace = trace.partition(VALUES_HEADING)[0]
        key = repr((finding.label, finding.hint, finding.message, finding.diff, trace))
        where = first_seen.setdefault(key, step.id)
        has_news = has_news or where == step.id
        lines += _finding(finding, width, None if where == step.id else where)
    lines += [style(line, fg="yellow") for note in notes for line in _wrapped(note, width, 2)]
    if has_news:
        lines += _circumstances(step, width)
    return "\n".join(lines)


def _finding(finding: Finding, width: int, explained_in: str | None) -> Iterator[str]:
    tag = style(printable(f"  [{finding.tag}]"), dim=True) if finding.tag else ""
    yield f"{style('FAIL', fg='red', bold=True)} {style(printable(finding.label), bold=True)}{tag}"
    if explained_in:
        yield style(printable(f"     As in {explained_in}, above."), dim=True)
    else:
        yield from _wrapped(finding.message, width, 5)
        yield from _difference(finding, width)
        yield from _wrapped(finding.likely_cause, width, 5)
        if finding.hint:
            hint = _wrapped(f"Hint: {finding.hint}", width, 5)
            yield from (style(line, fg="cyan") for line in hint)
    if finding.consequences:
        folded = f"Failed only because of this: {', '.join(finding.consequences)}"
        yield from (style(line, dim=True) for line in _wrapped(folded, width, 5))


def _difference(finding: Finding, width: int) -> Iterator[str]:
    leads = {"-": "Expected: ", "+": "Got:      "} if finding.pair else {}
    if finding.diff and not leads:
        yield f"     {style(DIFF_LEGEND[0], fg='green')}   {style(DIFF_LEGEND[1], fg='red')}"
    for sign, text in finding.diff:
        lead = "     " + leads.get(sign, f"{sign} ")
        for line in _wrapped(text, width, len(lead), lead)[:6] or [lead.rstrip()]:
            yield style(line, fg=_DIFF_COLOURS[sign], dim=sign == " ")


def _circumstances(step: StepResult, width: int) -> Iterator[str]:
    if worker := step.worker:
        title = "Where it was stuck" if worker.was_stopped else "Your traceback"
        yield from _block(title, worker.traceback.rstrip().split("\n"))
        # The end of all the output may come from later steps.
        output = step.printed if step.conversation else worker.stdout
        for title, text in (("output", output), ("error output", worker.stderr)):
            tail = text.rstrip().split("\n")[-_OUTPUT_LINES:]
            cut = [_cut(line, 2 * width) for line in tail]
            yield from _block(f"Your {title}, as it ended", cut)
    if step.conversation:
        last = step.conversation[-1]
        title = _cut(f"Your last request ({last.settings})", width - 3)
        yield from _block(title, [*_exchange(last, width - 4)])
    yield from _block("Captured", step.failure_artifacts)


def _exchange(exchange: SeenExchange, width: int) -> Iterator[str]:
    for position, message in enumerate(exchange.messages):
        yield _message(message.role, message, width)
        if exchange.omitted and not position:
            yield f"... {exchange.omitted} more messages ..."
    if exchange.reply:
        yield _message("=> reply", exchange.reply, width)
    if exchange.problem:
        yield _cut(f"=> {exchange.problem}", 2 * width)


def _message(role: str, message: SeenMessage, width: int) -> str:
    note = f"[{message.note}] " if message.note else ""
    return _cut(f"{role:<9} {note}{message.content}".replace("\n", "\\n"), width)


def _block(title: str, lines: list[str]) -> Iterator[str]:
    if any(lines):
        yield style(f"  {title}:", dim=True)
        yield from (f"    {printable(line)}" for line in lines)


def _wrapped(text: str, width: int, indent: int, lead: str | None = None) -> list[str]:
    margin = " " * indent
    return textwrap.wrap(
        printable(text),
        width,
        initial_indent=lead or margin,
        subsequent_indent=margin,
        break_on_hyphens=False,
    )


def _cut(text: str, width: int) -> str:
    text, width = printable(text).replace("\n", " "), max(width, 12)
    return text if len(text) <= width else text[: width - 3] + "..."
