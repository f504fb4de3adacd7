"""Grades the one submission in Gradescope's folder, and writes results/results.json."""

import os
import sys
import time
from pathlib import Path
from typing import Any

import msgspec

from practicum.classroom.downloads.items import list_items
from practicum.classroom.gradescope.bundle import SETTINGS, AutograderSettings
from practicum.classroom.jobs import Marked, MarkingJob, Setup
from practicum.classroom.marker import Marker
from practicum.classroom.missing_imports import without_blame
from practicum.classroom.unpacking import File
from practicum.grading.results import StepResult
from practicum.reports.feedback import plain_findings
from practicum.runner.python import choose_python
from practicum.runner.sandbox.bubblewrap import NoSandbox
from practicum.support.errors import PracticumError
from practicum.support.files import write_atomic

assert sys.platform == "linux"

from practicum.runner.sandbox.network import leave_network  # noqa: E402  (only on Linux)


def run(root: Path) -> None:
    """Raises PracticumError and writes nothing if the fault is ours, so no zero is recorded."""
    started, source = time.monotonic(), root / "source"
    target = root / "results" / "results.json"
    target.unlink(missing_ok=True)
    settings = msgspec.json.decode((source / SETTINGS).read_bytes(), type=AutograderSettings)
    lab_text = (source / settings.lab_file).read_text(encoding="utf-8")
    setup = Setup(
        lab_text,
        settings.lab_file,
        choose_python(None, None),
        private=(str(root),),
        lab_files=tuple(settings.lab_files.items()),
    )
    marker = _marker(setup, root)
    with list_items(root / "submission") as items:
        uploads = [File(item.name, item.read()) for item in items]
    marked = marker.mark(MarkingJob(settings.secret, uploads))
    marked.marking = without_blame(marked.marking, settings.modules)
    if marked.marking.standing == "error":
        raise PracticumError(marked.marking.reason)
    results = _results(marked) | {"execution_time": round(time.monotonic() - started)}
    write_atomic(target, msgspec.json.encode(results))


def _marker(setup: Setup, root: Path) -> Marker:
    is_offline = os.geteuid() == 0 and leave_network()
    try:
        return Marker(setup)
    except NoSandbox:
        if os.geteuid() != 0:
            raise
    if not is_offline:
        print("This container allows no namespaces, so student code has the network.")
    # Gradescope's container holds one student, but also the lab and the results.
    root.chmod(0o700)
    return Marker(setup._replace(confinement="guest"))


def _results(marked: Marked) -> dict[str, Any]:
    reason = marked.marking.reason
    if marked.marking.standing == "no-source":
        reason = "There is no source to run. Upload your project folder, or its files."
    return {
        "score": round(marked.marking.score or 0, 4),
        "output": reason or "Your source was run with fresh values for the lab's variables.",
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": [_test(number, step) for number, step in enumerate(marked.steps, 1)],
    }


def _test(number: int, step: StepResult) -> dict[str, Any]:
    return {
        "name": f"{step.id}: {step.title}",
        "number": str(number),
        "score": round(step.score, 4),
        "max_score": step.possible,
        "status": step.status,
        "output": "\n\n".join(filter(None, [plain_findings(step), *step.warnings])),
        "visibility": "after_published" if step.hidden else "visible",
    }


if __name__ == "__main__":
    try:
        run(Path.cwd())
    except PracticumError as error:
        sys.exit(f"The submission was not graded: {error}")
