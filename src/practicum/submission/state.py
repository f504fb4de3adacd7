"""A lab's latest run, as it is kept between commands."""

from contextlib import AbstractContextManager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from practicum.grading.files import CONVERSATION_LOG
from practicum.grading.results import RunRecord
from practicum.support.files import write_atomic
from practicum.support.locks import exclusively
from practicum.workspace.paths import Lab, Workspace

SUMMARY = "test-summary.md"
EVIDENCE = "evidence.jsonl"
REPORT = "report.html"
TRACE = "trace.json.gz"

Inputs = dict[str, str]
_ABSENT = ""


def holding(lab: Lab) -> AbstractContextManager[None]:
    """One command at a time tests or packages a lab."""
    workspace = Workspace(lab.root)
    lock = workspace.checked(workspace.control / "runtime" / f"{lab.id}.lock")
    return exclusively(lock, f"{lab.id} is already being tested or packaged.")


def logs_to_hand_in(record: RunRecord) -> list[str]:
    conversation = [CONVERSATION_LOG] if record.conversation_log_required else []
    return conversation + record.submission_artifacts


def result_file(lab: Lab, name: str) -> Path:
    return Workspace(lab.root).checked(lab.results / name)


def load_record(lab: Lab) -> RunRecord | None:
    """None if there has been no run, or its record cannot be read. A new run fixes either."""
    try:
        data = Workspace(lab.root).checked(lab.state_file).read_bytes()
        record = msgspec.json.decode(data, type=RunRecord)
    except (OSError, ValueError, RecursionError):
        return None
    inputs = record.assessment_inputs
    for step in record.steps.values():
        step.assessment_inputs = _patched(inputs, step.assessment_inputs)
    return record


def save_record(lab: Lab, record: RunRecord) -> None:
    text = msgspec.json.format(msgspec.json.encode(as_saved(record)))
    write_atomic(Workspace(lab.root).checked(lab.state_file), text + b"\n")


def as_saved(record: RunRecord) -> RunRecord:
    """Each step keeps only the inputs that differ from the run's, which may be thousands."""
    inputs = record.assessment_inputs
    steps = {
        name: replace(step, assessment_inputs=_differences(inputs, step.assessment_inputs))
        for name, step in record.steps.items()
    }
    return replace(record, steps=steps)


def _differences(base: Inputs, own: Inputs) -> Inputs:
    if not own or own == base:
        return {}
    return {name: own.get(name, _ABSENT) for name in base | own if own.get(name) != base.get(name)}


def _patched(base: Inputs, differences: Inputs) -> Inputs:
    if not differences:
        return base
    return {name: digest for name, digest in (base | differences).items() if digest != _ABSENT}
