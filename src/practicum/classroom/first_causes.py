"""The misconceptions that a run shows, without those that only follow from another."""

from collections.abc import Iterable

from practicum.grading.results import StepResult

_LOSES_TURNS = {"forgets-history", "forgets-replies", "alters-replies", "keeps-last-chunk"}
_MISSES_CALLS = {"omits-tools", "ignores-tool-calls"}
#: A program with one of the mistakes on the right fails as if it had the one on the left too.
_FOLLOWS_FROM = {
    "drops-system-prompt": {"forgets-history"},
    "forgets-replies": {"forgets-history", "drops-call-message"},
    "alters-replies": {"keeps-last-chunk"},
    "drops-call-message": {"forgets-history"},
    "ignores-tool-calls": {"wrong-call-id", "drops-call-message", "loses-argument-fragments"},
    "first-call-only": {"ignores-tool-calls", "wrong-call-id"},
    "hard-codes-result": {"loses-argument-fragments", "never-runs-tool"},
    "splits-tool-round": {"drops-call-message", "wrong-call-id"},
    "truncates-key-facts": {"alters-prompt", *_LOSES_TURNS},
    "no-backoff": {"never-retries", "retries-at-once"},
    "keeps-half-a-reply": {"accepts-broken-reply"},
    "leaves-out-context": {"forgets-history", "truncates-key-facts", "skips-conversation"},
    "never-shows-reply": {"keeps-last-chunk", "ignores-tool-calls", "stops-after-failure"},
    "waits-for-each": {"skips-conversation"},
    "never-runs-tool": _MISSES_CALLS,
    "never-asks": _MISSES_CALLS,
    "asks-vaguely": {"never-asks", *_MISSES_CALLS},
    "ignores-refusal": {"never-asks", "asks-too-late"},
}


def first_causes(steps: Iterable[StepResult]) -> list[str]:
    """One counts if it shows before anything that would explain it."""
    seen: set[str] = set()
    counted: set[str] = set()
    for step in steps:
        seen.update(shown := step.misconceptions)
        counted.update(name for name in shown if seen.isdisjoint(_FOLLOWS_FROM.get(name, ())))
    return sorted(counted)
