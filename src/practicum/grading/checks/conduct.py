"""Checks on what a harness did besides its requests: events, its ending, and files."""

from collections import Counter
from collections.abc import Iterator

from practicum.grading.checks.artifacts import artifact_checks
from practicum.grading.checks.conversation_log import log_checks
from practicum.grading.checks.result import CheckResult, check, of_kind
from practicum.grading.files import CONVERSATION_LOG
from practicum.grading.trace import StepTrace
from practicum.runner.results import Ending
from practicum.scenario.graph import Scenario, Step


def conduct_checks(
    scenario: Scenario, step: Step, part: StepTrace, final_reply: str | None
) -> Iterator[CheckResult]:
    expect, trace = step.expect, part.whole
    if expect.events or expect.event_counts:
        counts = Counter(event["event_type"] for event in trace.events)
        yield from of_kind("events", _event_checks(step, counts))
    if expect.status:
        yield status_check(expect.status, part.ending)
    if expect.carries_on:
        yield _carrying_on_check(part)
    for number, rule in enumerate(expect.artifacts, 1):
        yield from of_kind("artifacts", artifact_checks(number, rule, trace.files[rule.path]))
    if expect.log:
        used = [
            item.request.model for item in part.exchanges if item.request and scenario.any_model
        ]
        change, models = trace.files[CONVERSATION_LOG], [scenario.model, *used]
        yield from of_kind(
            "log", log_checks(change, expect.log, step.option.prompt, final_reply, models)
        )


def status_check(wanted: str, ending: Ending) -> CheckResult:
    # sys.exit(0) is a clean end, and cit-course-tools also let it stand for giving up.
    matches = ending.status == wanted or (wanted == "failed" and ending.error_type == "SystemExit")
    actual = ending.status + (f": {ending.error_type}: {ending.message}" if ending.message else "")
    label, hint = "The harness finishes normally", ""
    if wanted == "failed":
        label = "The harness reports its failure"
        hint = "When it cannot go on, raise an exception. Returning hides the failure."
    return check("harness.status", label, matches, wanted, actual, kind="status", hint=hint)


def _carrying_on_check(part: StepTrace) -> CheckResult:
    trace, ending = part.whole, part.ending
    has_left = part.index + 1 >= trace.reached and trace.reached < len(trace.steps)
    how = f"it ended with {ending.error_type}" if ending.error_type else "it returned"
    carries_on = ending.status == "completed" and not has_left
    return check(
        "harness.carries-on",
        "The harness goes on to the next prompt",
        carries_on,
        "it goes on",
        "it goes on" if carries_on else how,
        kind="carries_on",
        misconception="stops-after-failure",
    )


def _event_checks(step: Step, counts: Counter[str]) -> Iterator[CheckResult]:
    wanted = [(f"record.{name}", name, 1) for name in step.expect.events]
    wanted += [(f"record-count.{name}", name, least) for name, least in step.expect.event_counts]
    for check_id, name, least in wanted:
        yield check(
            check_id,
            f"The harness records {name!r}" + (f" at least {least} times" if least > 1 else ""),
            counts[name] >= least,
            least,
            counts[name],
            hint=f"Call context.record({name!r}) each time that it happens.",
        )
