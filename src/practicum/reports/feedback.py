"""A failed step as something to read. The terminal, Markdown and HTML views all show this."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from practicum.grading.checks.result import CheckResult
from practicum.grading.misconceptions import catalogue
from practicum.grading.results import RunRecord, StepResult

STATUS_WORDS = {"passed": "PASSED", "failed": "FAILED", "error": "ERROR", "not_run": "NOT RUN"}
DIFF_LEGEND = ("- expected, but missing", "+ there, but not expected")
_SHOWN_LINES = 12


class DiffLine(NamedTuple):
    #: "-" is expected and missing, "+" is there and not expected.
    sign: Literal[" ", "-", "+"]
    text: str


class Finding(NamedTuple):
    label: str
    #: The check's id and requirement. Empty for a cause, such as a crash.
    tag: str
    message: str
    diff: list[DiffLine]
    misconception: str
    hint: str
    consequences: list[str]

    @property
    def pair(self) -> tuple[str, str] | None:
        """What was expected and what came, when each is one line: plainer than a diff."""
        if [line.sign for line in self.diff] != ["-", "+"]:
            return None
        return self.diff[0].text, self.diff[1].text

    @property
    def likely_cause(self) -> str:
        name = self.misconception
        return name and f"Likely cause: your program {name[0].lower()}{name[1:]}."


def findings(step: StepResult) -> list[Finding]:
    return [_finding(root, folded, root in step.causes) for root, folded in step.failures()]


def plain_findings(step: StepResult) -> str:
    """What went wrong in a step, for a reader that shows only text."""
    blocks = []
    for finding in findings(step):
        hint = ". ".join(filter(None, (finding.misconception, finding.hint)))
        diff = [f"{sign} {text}" for sign, text in finding.diff]
        legend = "   ".join(DIFF_LEGEND) if diff else ""
        lines = [f"FAIL: {finding.label}", finding.message, legend, *diff, hint]
        blocks.append("\n".join(filter(None, lines)))
    if step.status == "failed" and step.worker and step.worker.traceback:
        blocks.append(step.worker.traceback)
    return "\n\n".join(blocks)


def points(step: StepResult) -> str:
    return f"{step.score:.2f} / {step.possible:.2f}" if step.scored else "not scored"


def notices(record: RunRecord) -> list[str]:
    said = list(record.warnings)
    if record.mode != "full":
        said.append("Only some steps were run. Run the full test before you package.")
    if any(step.worker and step.worker.slow_import for step in record.steps.values()):
        said.append("Your code was slow to import. That time did not count against any step.")
    said += [
        f"A log that was broken or too large was moved to {path}." for path in record.recovered_logs
    ]
    if waiting := [step for step in record.steps.values() if not step.graded]:
        said.append(f"{len(waiting)} step(s), worth {record.score.ungraded:.2f}, are not graded.")
    carried = (step for step in record.steps.values() if step.carried_forward)
    if any(step.assessment_inputs != record.assessment_inputs for step in carried):
        said.append("Some results are from before your latest edit, and were not checked again.")
    return said + hidden_notice(record.hidden_points)


def hidden_notice(points: float) -> list[str]:
    said = f"Hidden steps are worth {points:g} more point(s). They run when your work is graded."
    return [said] if points else []


def _finding(root: CheckResult, folded: list[CheckResult], is_cause: bool) -> Finding:
    known = catalogue().get(root.misconception or "")
    tag = "" if is_cause else ", ".join(filter(None, (root.id, root.requirement_id)))
    has_values = root.expected is not None or root.actual is not None
    diff = compare(root.expected, root.actual) if has_values else []
    name = known.name if known else root.slip
    consequences = [item.id for item in folded]
    costs_all = "Without this, the step earns nothing." * root.required
    message = f"{root.message} {costs_all}".strip()
    return Finding(root.label, tag, message, diff, name, root.hint, consequences)


def compare(expected: Any, actual: Any) -> list[DiffLine]:
    # Two texts are quoted where they would otherwise look the same.
    texts = isinstance(expected, str) and isinstance(actual, str)
    quoted = texts and (expected.split() == actual.split() or not actual)
    wanted, got = _lines(expected, quoted), _lines(actual, quoted)
    diff: list[DiffLine] = []
    edits = SequenceMatcher(None, wanted, got).get_opcodes()
    for kind, start, end, other_start, other_end in edits:
        if kind == "equal":
            diff += _shortened(" ", wanted[start:end], 4)
        else:
            diff += _shortened("-", wanted[start:end], _SHOWN_LINES)
            diff += _shortened("+", got[other_start:other_end], _SHOWN_LINES)
    return diff


def _shortened(sign: Literal[" ", "-", "+"], lines: list[str], most: int) -> Iterator[DiffLine]:
    if len(lines) > most + 1:
        half = most // 2
        lines = [*lines[:half], f"... {len(lines) - most} more ...", *lines[-half:]]
    return (DiffLine(sign, line) for line in lines)


def _lines(value: Any, quoted: bool) -> list[str]:
    if value is None or value == []:
        return ["nothing"]
    if isinstance(value, str) and not quoted:
        return value.rstrip("\n").split("\n")
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return [_record(item) for item in value]
    return [json.dumps(value, ensure_ascii=False)]


def _record(item: dict[str, Any]) -> str:
    if item.keys() == {"role", "content"}:
        return f"{item['role']}: {json.dumps(item['content'], ensure_ascii=False)}"
    return json.dumps(item, ensure_ascii=False)
