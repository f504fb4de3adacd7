"""Reads a worker's report. Student code could have written anything there."""

import json
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from practicum.harness.marks import MAX_REPORT_BYTES
from practicum.runner.files import read_regular
from practicum.runner.results import Ending


class Stop(NamedTuple):
    """Why the grader ended a worker."""

    error_type: str
    message: str


class Reported(NamedTuple):
    ending: Ending
    events: list[dict[str, Any]]


def read_report(
    path: Path, exit_code: int | None, stopped: Stop | None, output: tuple[str, str]
) -> Reported:
    lines: dict[str, dict[str, Any]] = {}
    events = []
    for line in (read_regular(path, 2 * MAX_REPORT_BYTES) or b"").split(b"\n"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            entry = json.loads(line)
            if entry["kind"] == "event" and isinstance(entry["event"]["event_type"], str):
                events.append(entry["event"])
            lines[entry["kind"]] = entry
    ended = lines.get("ended", {})
    # What the grader saw for itself outweighs the report.
    belied = ended.get("status") == "completed" and (exit_code or 0) > 0
    if stopped or belied or not ended:
        error_type, message = stopped or ("ProcessExit", _sudden_exit(exit_code))
        stuck_at = lines.get("stopped", {}).get("traceback", "")
        ended = {"error_type": error_type, "message": message, "traceback": stuck_at}
    ending = Ending(
        "completed" if ended.get("status") == "completed" else "failed",
        str(ended.get("error_type", "")) or None,
        str(ended.get("message", "")) or None,
        *output,
        str(ended.get("traceback", "")),
        str(ended.get("missing_module", "")),
        slip=str(ended.get("slip", ""))[:40],
    )
    return Reported(ending, events)


def _sudden_exit(code: int | None) -> str:
    if code is not None and -code in set(signal.Signals) and code != -1:
        return f"the process was ended by {signal.Signals(-code).name}"
    return f"the process ended suddenly, with exit code {code}, before run_harness returned"
