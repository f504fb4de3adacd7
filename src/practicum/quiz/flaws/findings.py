"""Something to fix in a question, whether its wording or its answers showed it."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple


class Priority(IntEnum):
    HIGH = 1
    """Marks may be wrong."""
    MEDIUM = 2
    """The question may measure something other than what it asks."""
    LOW = 3


class Flaw(NamedTuple):
    rule: str
    priority: Priority
    message: str
    fix: str
    also: tuple[int, ...] = ()
    """The numbers of the question's variants that have the same flaw."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"priority": self.priority.name.lower(), "also": list(self.also)}


def urgency(findings: Iterable[Flaw]) -> list[int]:
    """Sorts the question to fix first to the front."""
    return [*sorted(finding.priority for finding in findings), len(Priority) + 1]


def some(names: Sequence[str], between: str = ", ") -> str:
    return between.join(names[:10]) + (f" and {len(names) - 10:,} more" if names[10:] else "")


def listed(names: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
