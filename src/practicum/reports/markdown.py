"""results/test-summary.md, which goes into the student's ZIP."""

import re
from collections.abc import Iterator

from practicum.grading.checks.result import CheckResult
from practicum.grading.checks.slips import advice_on
from practicum.grading.files import CONVERSATION_LOG
from practicum.grading.results import RunRecord, StepResult
from practicum.reports.feedback import STATUS_WORDS, compare, notices, points

_MARKUP = re.compile(r"[\\`*\[\]<>&|~]|(?<!\w)_|_(?!\w)")


def text(value: object) -> str:
    """Someone's words, on one line, with nothing in them that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def fenced(content: str, language: str = "text", indent: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    lines = [fence + language, *content.rstrip().splitlines(), fence]
    return "\n".join(indent + line for line in lines)


def test_summary(record: RunRecord) -> str:
    facts = {
        "Lab": record.lab_id,
        "Run": record.attempt_id,
        "Mode": record.mode,
        "Generated": record.generated_at,
        "Practicum": record.package_version,
        "Scenario": f"{record.scenario_id} {record.scenario_version}",
        "Seed": record.seed,
        "Scenario digest": record.scenario_digest,
        "Scenario file digest": record.scenario_file_digest,
        "Harness": record.harness_name or "none",
        "Harness digest": record.harness_digest or "none",
    }
    earned, _, rest = str(record.score).partition(" (")
    logs = [CONVERSATION_LOG] * record.conversation_log_required + record.submission_artifacts
    handed_in = ["evaluation.md", "results/evidence.jsonl", "results/test-summary.md"]
    handed_in += [f"logs/{name}" for name in logs]
    blocks = [
        f"# {text(record.suite_title)}",
        "\n".join(f"- {name}: {text(value)}" for name, value in facts.items()),
        "## Score",
        f"**{earned}**" + (f" ({rest}" if rest else ""),
        *(f"> {text(notice)}" for notice in notices(record)),
        *(block for step in record.steps.values() for block in _step(step)),
        "## Files to submit",
        f"`practicum package {record.lab_id}` puts these into one ZIP:",
        "\n".join(f"- labs/{record.lab_id}/{text(name)}" for name in handed_in),
    ]
    return "\n\n".join(blocks) + "\n"


def _step(step: StepResult) -> Iterator[str]:
    yield f"## {text(step.id)}: {text(step.title)}"
    carried = " (carried forward)" if step.carried_forward else ""
    yield f"- Status: **{STATUS_WORDS[step.status]}**{carried}\n- Points: {points(step)}"
    if step.infrastructure_error:
        yield f"Infrastructure error: {text(step.infrastructure_error)}"
    yield from (f"Warning: {text(warning)}" for warning in step.warnings)
    for cause in step.causes:
        yield f"**Cause:** {text(cause.label)}. {text(cause.message)} {_hint(cause)}".rstrip()
    if step.checks:
        yield "\n".join(map(_check, step.checks))
    if step.worker and step.status == "failed":
        worker = step.worker
        if worker.status == "failed":
            yield f"Harness error: {text(worker.error_type)}: {text(worker.message or '')}"
        for title, content in (
            ("Traceback", worker.traceback),
            ("Output", worker.stdout),
            ("Error output", worker.stderr),
        ):
            yield from (f"{title}:", fenced(content)) if content.strip() else ()
    if step.failure_artifacts:
        yield "\n".join(f"- Captured: {text(path)}" for path in step.failure_artifacts)


def _hint(check: CheckResult) -> str:
    return text(advice_on(check))


def _check(check: CheckResult) -> str:
    tag = f" [{check.requirement_id}]" if check.requirement_id else ""
    lines = [
        f"- **{'PASS' if check.passed else 'FAIL'}**{tag} {text(check.label)} ({text(check.id)})"
    ]
    if not check.passed:
        diff = "\n".join(f"{sign} {line}" for sign, line in compare(check.expected, check.actual))
        lines += [f"  - {text(check.message)}"] if check.message else []
        lines += [f"  - Follows from {text(check.caused_by)}"] if check.caused_by else []
        lines += [f"  - Hint: {_hint(check)}"] if check.hint and not check.caused_by else []
        lines += ["  - Expected (-) and actual (+):", fenced(diff, "diff", "    ")]
    return "\n".join(lines)
