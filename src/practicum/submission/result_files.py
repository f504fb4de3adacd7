"""The files in a lab's results folder, which every run replaces."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from practicum.grading.files import parse_jsonl
from practicum.grading.outcomes import Outcome
from practicum.grading.results import RunRecord
from practicum.runner.files import read_regular
from practicum.scenario.graph import Scenario
from practicum.submission.state import EVIDENCE, REPORT, SUMMARY, TRACE, result_file
from practicum.support.files import MIB, write_atomic
from practicum.workspace.inputs import file_digest
from practicum.workspace.paths import Lab

if TYPE_CHECKING:
    from practicum.grading.trace import Trace

_MAX_RESULT_BYTES = 256 * MIB
_STALE = "STALE: a newer test run was started and has not finished. Run the tests again."
_BANNERS = {
    SUMMARY: (b"", f"> **{_STALE}**\n\n".encode()),
    REPORT: (b"<main>", f'<p class="card warn">{_STALE}</p>'.encode()),
}


def mark_stale(lab: Lab) -> None:
    """Done as a run starts, so that it holds however the run is cut off."""
    for name, (after, banner) in _BANNERS.items():
        old = read_regular(result_file(lab, name), _MAX_RESULT_BYTES)
        if old and banner not in old:
            with suppress(PermissionError):  # if it is still in use at the end, the run says so
                write_atomic(result_file(lab, name), old.replace(after, after + banner, 1))


def write_results(lab: Lab, record: RunRecord, outcomes: dict[str, Outcome]) -> None:
    """Adds the digests of the two that are handed in to `record`."""
    from practicum.reports.markdown import test_summary
    from practicum.reports.run_page import run_page

    lines = (json.dumps(entry, sort_keys=True) + "\n" for entry in _evidence(lab, record, outcomes))
    for name, text in ((EVIDENCE, "".join(lines)), (SUMMARY, test_summary(record))):
        with _unless_in_use(lab, name, record) as path:
            write_atomic(path, data := text.encode())
            record.submission_digests[name] = file_digest(data)
    with _unless_in_use(lab, REPORT, record) as path:
        write_atomic(path, run_page(record))


def write_traces(lab: Lab, record: RunRecord, scenario: Scenario, traces: "list[Trace]") -> None:
    from practicum.grading.saved_runs import save_run

    with _unless_in_use(lab, TRACE, record) as path:
        save_run(path, scenario, traces)


@contextmanager
def _unless_in_use(lab: Lab, name: str, record: RunRecord) -> Iterator[Path]:
    """Windows cannot replace a file that another program has open. That must not lose the run."""
    try:
        yield result_file(lab, name)
    except PermissionError:
        is_handed_in = name in (EVIDENCE, SUMMARY)
        record.submission_ready &= not is_handed_in
        record.warnings.append(
            f"labs/{lab.id}/results/{name} could not be replaced, so it does not show this run. "
            "Close the program that has it open, and test again"
            + (" before you package." if is_handed_in else ".")
        )


def _evidence(
    lab: Lab, record: RunRecord, outcomes: dict[str, Outcome]
) -> Iterator[dict[str, Any]]:
    yield {
        "event_type": "test_suite_run",
        "attempt_id": record.attempt_id,
        "generated_at": record.generated_at,
        "scenario_digest": record.scenario_digest,
        "package_version": record.package_version,
    }
    if carried := [step.id for step in record.steps.values() if step.carried_forward]:
        with suppress(ValueError):
            old = parse_jsonl(read_regular(result_file(lab, EVIDENCE), _MAX_RESULT_BYTES) or b"")
            yield from (
                entry | {"carried_forward": True}
                for entry in old
                if entry.get("test_step_id") in carried
            )
    for name in record.steps:
        if name in outcomes:
            yield from (entry | {"test_step_id": name} for entry in outcomes[name].records)
