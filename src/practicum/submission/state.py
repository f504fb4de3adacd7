"""A lab's latest run, as it is kept between commands."""

from pathlib import Path

import msgspec

from practicum.grading.results import RunRecord
from practicum.support.files import write_atomic
from practicum.workspace.paths import Lab, Workspace

SUMMARY = "test-summary.md"
EVIDENCE = "evidence.jsonl"
REPORT = "report.html"


def result_file(lab: Lab, name: str) -> Path:
    return Workspace(lab.root).checked(lab.results / name)


def load_record(lab: Lab) -> RunRecord | None:
    """None if there has been no run, or its record cannot be read. A new run mends either."""
    try:
        return msgspec.json.decode(
            Workspace(lab.root).checked(lab.state_file).read_bytes(), type=RunRecord
        )
    except (OSError, ValueError, RecursionError):
        return None


def save_record(lab: Lab, record: RunRecord) -> None:
    text = msgspec.json.format(msgspec.json.encode(record))
    write_atomic(Workspace(lab.root).checked(lab.state_file), text + b"\n")
