"""One browser case, from a fresh context to its marks."""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path

from playwright.async_api import BrowserContext, Error

from practicum.grading.browser.captures import SCREENSHOT, TRACE, Captures
from practicum.grading.browser.operations import ANSWER_SECONDS, Operator, Setting
from practicum.grading.browser.watch import Watch
from practicum.grading.browser.wording import check_id, checked, operation_of
from practicum.grading.outcomes import Outcome
from practicum.grading.results import unmarked
from practicum.grading.scoring import marked
from practicum.scenario.graph import Step

_NO_CHECKS = "This case asserts nothing, so it cannot be marked. The lab needs an `assert` in it."
_TRACE_SECONDS = 15


async def run_case(
    step: Step, context: BrowserContext, setting: Setting, captures: Captures
) -> Outcome:
    assert step.browser is not None
    watch = Watch(context, setting.origin)
    await context.tracing.start(snapshots=True)
    operator = Operator(await context.new_page(), watch, setting)
    await watch.follow(operator.page)
    checks, records = [], []
    for number, item in enumerate(step.browser.steps, 1):
        seen = await operator.perform(item)
        if item.assertion or not seen.passed:
            checks.append(checked(step, number, item, *seen))
        records.append(
            {
                "event_type": "browser_operation_completed",
                "component": "browser-test-runner",
                "browser_operation_id": check_id(step, number),
                "operation": operation_of(item),
                "passed": seen.passed,
            }
        )
    result = marked(step, checks) if checks else unmarked(step, "error", _NO_CHECKS)
    if result.status == "failed":
        result.failure_artifacts = captures.save(await _capture(context, operator))
    return Outcome(result, records)


async def _capture(context: BrowserContext, operator: Operator) -> dict[str, bytes]:
    """As much as can be had: a frozen or crashed page gives no picture."""
    captured = {}
    if not operator.frozen:
        with suppress(Error):
            captured[SCREENSHOT] = await operator.page.screenshot(timeout=2000 * ANSWER_SECONDS)
    with (
        tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True) as scratch,
        suppress(Error, TimeoutError),
    ):
        trace = Path(scratch, "trace.zip")
        await asyncio.wait_for(context.tracing.stop(path=trace), _TRACE_SECONDS)
        captured[TRACE] = trace.read_bytes()
    return captured
