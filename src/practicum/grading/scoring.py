"""From a step's checks to its marks, and to a record that is safe to save and show."""

from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import astuple, replace

from practicum.chat.request import ChatRequest
from practicum.engine.check import CheckResult
from practicum.grading.checks.conduct import status_check
from practicum.grading.evidence import Evidence
from practicum.grading.misconceptions import catalogue
from practicum.grading.plan import Step
from practicum.grading.results import StepResult, unmarked
from practicum.grading.transcript import clip, transcript
from practicum.runner.results import Ending

#: Stands in for a request that never came, so that its checks still exist.
NO_REQUEST = ChatRequest("chat", "", [])
_MAX_ENDING_CHARACTERS = 8000


class Verdict(NamedTuple):
    checks: list[CheckResult]
    causes: list[CheckResult]


def unmet(check: CheckResult) -> CheckResult:
    return replace(check, passed=False, actual="no request")


def score_step(step: Step, verdict: Verdict, evidence: Evidence) -> StepResult:
    checks, ending = verdict.checks, evidence.ending
    if not evidence.sent_a_request:
        checks = [_uncounted(item, verdict.causes[0]) if item.passed else item for item in checks]
    elif all(item.passed for item in checks) and not _may_end_so(step, ending):
        root = verdict.causes[0].id if verdict.causes else None
        checks = [*checks, replace(status_check("completed", ending), caused_by=root)]
    result = marked(step, checks)
    if result.status == "failed":
        result.causes = [_finished(item, {}) for item in verdict.causes]
    result.worker = Ending(*clip(list(astuple(ending)), _MAX_ENDING_CHARACTERS))
    result.conversation = transcript(evidence.exchanges)
    return result


def marked(step: Step, checks: list[CheckResult]) -> StepResult:
    """The step's points, shared equally among its checks."""
    passed = sum(item.passed for item in checks)
    result = unmarked(step, "passed" if passed == len(checks) else "failed")
    result.score = step.points * (passed / len(checks))
    requirements = dict(step.expect.requirements)
    result.checks = [_finished(item, requirements) for item in checks]
    _point_at_roots(result.checks)
    result.verified_at = datetime.now(UTC).isoformat()
    return result


def _uncounted(check: CheckResult, root: CheckResult) -> CheckResult:
    message = "Not counted: no request was sent."
    return replace(check, passed=False, message=message, caused_by=root.id)


def _may_end_so(step: Step, ending: Ending) -> bool:
    """Raising is a fair way to give up. Hanging is not."""
    was_cut_off = ending.was_stopped or ending.error_type == "ProcessExit"
    gave_up = step.ends_in_giving_up and not was_cut_off
    return ending.status == "completed" or step.expect.status == "failed" or gave_up


def _finished(check: CheckResult, requirements: dict[str, str]) -> CheckResult:
    texts = [check.label, check.expected, check.actual, check.message]
    label, expected, actual, message = clip(texts)
    misconception = None if check.passed or check.caused_by else check.misconception
    return replace(
        check,
        label=label,
        expected=expected,
        actual=actual,
        message=message,
        hint=check.hint or (catalogue()[misconception].hint if misconception else ""),
        misconception=misconception,
        requirement_id=check.requirement_id or requirements.get(check.id),
    )


def _point_at_roots(checks: list[CheckResult]) -> None:
    """A check may have been folded under one that was later folded itself."""
    parents = {item.id: item.caused_by for item in checks if item.caused_by}
    for item in checks:
        for _ in parents:
            if item.caused_by not in parents:
                break
            item.caused_by = parents[item.caused_by]
