"""What grading hands back for each step, and how a caller follows and steers it."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from practicum.grading.results import StepResult
from practicum.scenario.graph import Step

if TYPE_CHECKING:  # slow to import, and `test` starts its interpreter first
    from practicum.grading.trace import Trace


class Outcome(NamedTuple):
    result: StepResult
    #: The step's lines for evidence.jsonl.
    records: list[dict[str, Any]]
    #: Of the process that it was judged on.
    trace: "Trace | None" = None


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
    on_trace: "Callable[[Trace], None]" = lambda trace: None
    #: For the author's own code only: its word is taken for how long it waits before a retry.
    skips_waits: bool = False
    #: False for a simulated student, which does the same whatever a guardrail is told.
    tries_guesses: bool = True
    #: False if only the marks and checks will be read, and not the transcripts or the evidence.
    keeps_details: bool = True
