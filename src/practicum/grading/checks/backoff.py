"""The check that waits between retries grow.

A busy machine makes a wait longer, never shorter. So a wait is too short only against a fixed
floor, and waits fail to grow only against the shortest wait of the whole run.
"""

from collections.abc import Iterator
from itertools import pairwise

from practicum.grading.checks.conversation import Conversation
from practicum.grading.checks.recovery import CLOCK_SLACK
from practicum.grading.checks.result import CheckResult, check
from practicum.simulator.exchange import Exchange

#: The official SDKs take up to a quarter off each wait, at random.
_JITTER = 0.75
#: With that jitter, a doubled wait is still 1.5 times the one before.
_GROWTH = 1.4
#: A first wait that is longer by less than this may only have been held up.
_HELD_UP_SECONDS = 0.1
#: Later waits may have reached the program's own ceiling.
_JUDGED_WAITS = 4


def backoff_check(first: float, conversation: Conversation, run: list[Exchange]) -> CheckResult:
    """`run` has all the exchanges of the process."""
    series = max(_series(conversation.rounds), key=len, default=[])[:_JUDGED_WAITS]
    waits = [_wait(*pair) for pair in series]
    # One wait cannot show growth, so a fault that never ends calls for two.
    fewest = 2 if conversation.thread.script[-1].repeats_forever else 1
    due = [first * 2**attempt for attempt in range(max(len(waits), fewest))]
    is_long_enough = all(
        wait >= min(_JITTER * least, least - CLOCK_SLACK)
        for wait, least in zip(waits, due, strict=False)
    )
    grows = True
    if len(waits) > 1:
        shortest = min(*waits, *_waits_after_the_like_of(series[0][0], run))
        grows = shortest < first + _HELD_UP_SECONDS or max(waits[1:]) >= _GROWTH * shortest
    return check(
        "retry.backoff",
        "Each wait before a retry is twice as long as the last",
        len(waits) >= fewest and is_long_enough and grows,
        f"growing waits of at least {_listed(due)}",
        _listed(waits) if waits else "no retry",
        kind="backoff",
        misconception="no-backoff",
    )


def _series(rounds: list[Exchange]) -> Iterator[list[tuple[Exchange, Exchange]]]:
    """The failures in a row of each request, each with its retry. Retry-After overrules backoff."""
    series: list[tuple[Exchange, Exchange]] = []
    for failed, retry in pairwise(rounds):
        if failed.lost_to and not failed.lost_to.retry_after:
            series.append((failed, retry))
        else:
            yield series
            series = []
    yield series


def _waits_after_the_like_of(sample: Exchange, run: list[Exchange]) -> Iterator[float]:
    """Other kinds of fault are often retried by other code, as around an SDK."""
    assert sample.lost_to is not None
    kind = sample.lost_to.kind
    alike = {
        item.number: item
        for item in run
        if item.lost_to and item.lost_to.kind == kind and not item.lost_to.retry_after
    }
    return (_wait(alike[item.follows], item) for item in run if item.follows in alike)


def _wait(failed: Exchange, retry: Exchange) -> float:
    return retry.received - failed.answered


def _listed(seconds: list[float]) -> str:
    return ", ".join(f"{one:.2f}" for one in seconds) + " s"
