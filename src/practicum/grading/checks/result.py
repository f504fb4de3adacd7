"""The result of one check, as the reports and the state file show it."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from practicum.scenario.common import CheckKind


class CheckResult(Struct, omit_defaults=True):
    id: str
    label: str
    expected: Any
    actual: Any
    passed: bool
    message: str = ""
    hint: str = ""
    requirement_id: str | None = None
    #: The catalogue entry that explains this failure.
    misconception: str | None = None
    #: The id of the failed check that this failure only follows from.
    caused_by: str | None = None
    kind: CheckKind | None = None
    #: Failing it costs the whole step.
    required: bool = False
    #: What the program did, if it is a slip of the hand and no misconception.
    slip: str = ""


def check(
    check_id: str,
    label: str,
    passed: object,
    expected: Any,
    actual: Any,
    *,
    kind: CheckKind | None = None,
    message: str = "",
    hint: str = "",
    misconception: str | None = None,
) -> CheckResult:
    """The explanations are kept only if the check failed."""
    result = CheckResult(check_id, label, expected, actual, bool(passed), kind=kind)
    if not passed:
        result.message, result.hint, result.misconception = message, hint, misconception
    return result


def of_kind(kind: CheckKind, checks: Iterable[CheckResult]) -> list[CheckResult]:
    checks = list(checks)
    for item in checks:
        item.kind = kind
    return checks


def forbidding(checks: Iterable[CheckResult]) -> list[CheckResult]:
    """Breaking one of these costs the whole step, and keeping it earns nothing."""
    broken = [item for item in checks if not item.passed]
    for item in broken:
        item.required = True
    return broken


def within(prefix: str, words: str, checks: Iterable[CheckResult]) -> list[CheckResult]:
    """The same checks, named as those of one thread or one request."""
    checks = list(checks)
    for item in checks:
        item.id, item.label = f"{prefix}.{item.id}", f"{item.label} ({words})"
        item.caused_by = item.caused_by and f"{prefix}.{item.caused_by}"
    return checks


def first_failure(checks: Iterable[CheckResult], *kinds: CheckKind) -> CheckResult | None:
    """Of one of these kinds, if any are given, and not itself the result of another."""
    failed = (item for item in checks if not (item.passed or item.caused_by))
    return next((item for item in failed if not kinds or item.kind in kinds), None)


def fold(checks: Iterable[CheckResult], root: CheckResult | None, *kinds: CheckKind) -> None:
    """Notes that those which failed, of these kinds or of any, failed because `root` did."""
    for item in checks if root else ():
        if root and not item.passed and item is not root and (not kinds or item.kind in kinds):
            item.caused_by, item.misconception = root.id, None
