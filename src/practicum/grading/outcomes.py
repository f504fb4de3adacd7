"""What grading hands back for each step, and how a caller follows and steers it."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from practicum.grading.plan import Step
from practicum.grading.results import StepResult

if TYPE_CHECKING:
    from practicum.grading.conductors import Conductor
    from practicum.grading.evidence import Evidence
    from practicum.runner.results import ProcessResult


class Outcome(NamedTuple):
    result: StepResult
    #: The step's lines for evidence.jsonl.
    records: list[dict[str, Any]]
    evidence: "Evidence | None" = None


def new_attempt_id() -> str:
    return f"run-{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{os.urandom(4).hex()}"


class Run(NamedTuple):
    attempt_id: str
    #: Seconds for each step, and for each browser action.
    timeout: float
    #: May be called from another thread.
    on_start: Callable[[Step], None] = lambda step: None
    #: Called often while a step runs. To cancel, raise from it: nothing is left running.
    checkpoint: Callable[[], None] = lambda: None
    #: Told of all that each process did, in steps that carry no marks too.
    on_sitting: "Callable[[Conductor, ProcessResult], None]" = lambda conductor, sitting: None
