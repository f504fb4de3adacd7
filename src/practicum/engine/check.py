"""The result of one check, as the 422 reply, the reports and the state file all show it."""

from typing import Any

from msgspec import Struct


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


def check(
    check_id: str,
    label: str,
    passed: object,
    expected: Any,
    actual: Any,
    *,
    message: str = "",
    hint: str = "",
    misconception: str | None = None,
) -> CheckResult:
    """The explanations are kept only if the check failed."""
    if passed:
        return CheckResult(check_id, label, expected, actual, True)
    return CheckResult(check_id, label, expected, actual, False, message, hint, None, misconception)
