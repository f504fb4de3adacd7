"""From a step's checks to its marks, and to a record that is safe to save and show."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import astuple, replace

from practicum.grading.checks import slips
from practicum.grading.checks.causes import with_misspelling
from practicum.grading.checks.conduct import status_check
from practicum.grading.checks.conversation import Conversation
from practicum.grading.checks.result import CheckResult, first_failure
from practicum.grading.misconceptions import catalogue
from practicum.grading.results import StepResult, unmarked
from practicum.grading.trace import StepTrace
from practicum.grading.transcript import clip
from practicum.runner.results import Ending
from practicum.scenario.graph import Step

_MAX_ENDING_CHARACTERS = 8000


class Verdict(NamedTuple):
    checks: list[CheckResult]
    causes: list[CheckResult]
    #: The model was asked what the step is about. If not, nothing earns marks.
    was_asked: bool = True
    #: For each thread, the conversation that it was judged on.
    conversations: Sequence[Conversation] = ()


def score_step(step: Step, verdict: Verdict, part: StepTrace) -> StepResult:
    checks, ending = verdict.checks, part.ending
    verdict = verdict._replace(causes=with_misspelling(verdict.causes, checks, ending))
    if not verdict.was_asked:
        root = verdict.causes[0] if verdict.causes else first_failure(checks)
        checks = [_uncounted(item, root) if item.passed else item for item in checks]
    elif all(item.passed for item in checks) and not _may_end_so(step, ending):
        cause = verdict.causes[0].id if verdict.causes else None
        checks = [*checks, replace(status_check("completed", ending), caused_by=cause)]
    remarks = slips.explain_failures([*slips.in_requests(part.exchanges)], checks)
    result = marked(step, checks)
    result.warnings = remarks
    if result.status == "failed":
        result.causes = [_finished(step, item) for item in verdict.causes]
    result.worker = ending_to_show(ending)
    return result


def ending_to_show(ending: Ending) -> Ending:
    return Ending(*clip(list(astuple(ending)), _MAX_ENDING_CHARACTERS))


def marked(step: Step, checks: list[CheckResult]) -> StepResult:
    """The step's points, shared equally among its checks, unless a required one has failed."""
    checks = [_finished(step, item) for item in checks]
    passed = sum(item.passed for item in checks)
    result = unmarked(step, "passed" if passed == len(checks) else "failed")
    if not any(item.required and not item.passed for item in checks):
        result.score = step.points * (passed / len(checks))
    result.checks = checks
    _point_at_roots(checks)
    result.verified_at = datetime.now(UTC).isoformat()
    return result


def _uncounted(check: CheckResult, root: CheckResult | None) -> CheckResult:
    message = "Not counted: no request was sent for this prompt."
    return replace(check, passed=False, message=message, caused_by=root and root.id)


def _may_end_so(step: Step, ending: Ending) -> bool:
    """Raising is a fair way to give up. Hanging is not."""
    was_cut_off = ending.was_stopped or ending.error_type == "ProcessExit"
    gave_up = step.ends_in_giving_up and not was_cut_off
    return ending.status == "completed" or step.expect.status == "failed" or gave_up


def _finished(step: Step, check: CheckResult) -> CheckResult:
    texts = [check.label, check.expected, check.actual, check.message]
    label, expected, actual, message = clip(texts)
    is_root = not (check.passed or check.caused_by)
    misconception = check.misconception if is_root else None
    usual = check.hint or (catalogue()[misconception].hint if misconception else "")
    authors = is_root and check.kind and (step.hints.get(check.kind) or step.hints.get(None))
    return replace(
        check,
        label=label,
        expected=expected,
        actual=actual,
        message=message,
        hint=f"{authors or ''} {usual}".strip(),
        misconception=misconception,
        requirement_id=check.requirement_id or dict(step.expect.requirements).get(check.id),
        required=check.required or check.kind in step.required,
    )


def _point_at_roots(checks: list[CheckResult]) -> None:
    """A check may have been folded under one that was later folded itself."""
    parents = {item.id: item.caused_by for item in checks if item.caused_by}
    for item in checks:
        for _ in parents:
            if item.caused_by not in parents:
                break
            item.caused_by = parents[item.caused_by]
