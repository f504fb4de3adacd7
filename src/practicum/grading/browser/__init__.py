"""Runs a lab's browser cases against the student's web client."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from practicum.grading.browser.captures import Captures
from practicum.grading.browser.client_files import client_folder, index_page
from practicum.grading.browser.finding import BrowserUnavailable
from practicum.grading.browser.wording import checked
from practicum.grading.checks.result import check
from practicum.grading.outcomes import Outcome, Run
from practicum.grading.results import unmarked
from practicum.grading.scoring import marked
from practicum.runner.programs import Submission
from practicum.scenario.graph import Scenario, Step
from practicum.support.errors import MissingExtra, needs_extra


def run_browser_steps(
    scenario: Scenario, steps: Sequence[Step], submission: Submission, run: Run
) -> Iterator[Outcome]:
    tests = scenario.suite.browser
    assert tests is not None
    for step in steps:
        Captures(submission, step).clear()
    if (client := client_folder(submission.root, tests)) is None:
        yield from (_without_client(step, index_page(tests)) for step in steps)
        return
    finished = 0
    try:
        with needs_extra("browser"):
            from practicum.grading.browser.session import Session
        session = Session(client, tests.viewport, submission, run)
        with closing(session.outcomes(steps)) as outcomes:
            for outcome in outcomes:
                finished += 1
                yield outcome
    except (BrowserUnavailable, MissingExtra) as error:
        yield from (Outcome(unmarked(step, "error", str(error)), []) for step in steps[finished:])


def _without_client(step: Step, page: str) -> Outcome:
    assert step.browser is not None
    cause = check(
        "(client)",
        "Your web client exists",
        False,
        None,
        None,
        message=f"{page} was not found.",
        hint=f"Save your page as {page}. It must be a real file, not a link.",
    )
    numbered = list(enumerate(step.browser.steps, 1))
    assertions = [(number, item) for number, item in numbered if item.assertion] or numbered[:1]
    checks = [checked(step, number, item, False, "no page") for number, item in assertions]
    for item in checks:
        item.caused_by = cause.id
    result = marked(step, checks)
    result.causes = [cause]
    return Outcome(result, [])
