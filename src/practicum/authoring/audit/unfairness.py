"""What in a lab makes a right student lose marks, in words for its author."""

from collections.abc import Iterator

from practicum.grading.outcomes import Outcome
from practicum.grading.results import StepResult
from practicum.scenario.graph import MAIN, Step, Thread
from practicum.simulator.exchange import Exchange

_NARROW = "Add a condition that no other request meets, such as `system`."


def why_it_loses(step: Step, outcome: Outcome, origins: dict[Exchange, Exchange]) -> str:
    """`origins` has, for each exchange of the replay, the one that it stands for."""
    exchanges = outcome.trace.exchanges if outcome.trace else []
    own = [item for item in exchanges if item.step == step.id]
    return next(_mix_ups(step, own, origins), None) or _failed_check(outcome.result)


def _mix_ups(
    step: Step, exchanges: list[Exchange], origins: dict[Exchange, Exchange]
) -> Iterator[str]:
    side_calls = {item.number for item in exchanges if origins[item].thread is None}
    for item in exchanges:
        if item.thread is None:
            continue
        meant = origins[item].thread
        if meant != item.thread and (claim := _claim(step.thread(item.thread), item)):
            names = {None: "A side call", MAIN: "The step's own request"}
            request = names.get(meant, f"The request for '{meant}'")
            yield f"{request} was taken for {claim}. {_NARROW}"
        elif meant and item.follows in side_calls and item.reply_id != origins[item].reply_id:
            yield (
                "The real request was taken to carry on from a side call, since neither has a "
                "system message or tools of its own. Ask for one, with `expect: {system: true}`."
            )


def _claim(thread: Thread, exchange: Exchange) -> str | None:
    for number, reply in enumerate(thread.script[1:], 2):
        if reply.id == exchange.reply_id and reply.guard:
            return f"reply {number} of '{thread.id}', whose `when` asks only that {reply.guard}"
    if thread.when is None:
        return None
    return f"the thread '{thread.id}', whose `when` asks only that {thread.when}"


def _failed_check(result: StepResult) -> str:
    check = result.failures()[0][0]
    if check.kind is None:
        return f"{check.label}. {check.message}".strip()
    found = f"expected {check.expected}, got {check.actual}"
    return f"It fails `{check.kind}` ({check.label}): {found}. Leave room for this in that check."
