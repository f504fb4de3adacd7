"""Runs a lab's browser cases against the student's web client."""

from collections.abc import Iterator, Sequence

from practicum.grading.bench import Candidate
from practicum.grading.outcomes import Outcome, Run
from practicum.grading.plan import Step
from practicum.grading.results import unmarked
from practicum.scenario.graph import Scenario


def run_browser_steps(
    scenario: Scenario, steps: Sequence[Step], candidate: Candidate, run: Run
) -> Iterator[Outcome]:
    for step in steps:
        yield Outcome(unmarked(step, "error", "This version cannot run browser cases."), [])
