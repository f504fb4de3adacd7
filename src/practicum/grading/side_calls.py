"""Learning which of a program's requests are side calls, from a run in which they cost marks.

A guardrail that holds the prompt cannot be told from the real request when it arrives, so it gets
the script too: a fault, say, that it was never meant to meet. Afterwards it can be told, since it
lost to the real conversation. The steps are then played again with that known.
"""

from collections import Counter

from msgspec.structs import replace

from practicum.grading.checks.conversation import answer_of, conversations
from practicum.grading.judge import JudgedStep
from practicum.simulator.cursors import SideCalls
from practicum.simulator.exchange import Caller, Exchange
from practicum.simulator.threads import MAX_CONVERSATIONS


def learnt(known: SideCalls, steps: list[JudgedStep]) -> SideCalls | None:
    """What to play the steps again with, or None if nothing new would come of it."""
    balance: Counter[Caller] = Counter()
    for judged in steps:
        if judged.step.ends_in_giving_up:
            continue  # no conversation gets to an end, so none shows that it is the real one
        chosen = judged.verdict.conversations
        asked = (item.caller for item in judged.part.exchanges if item.thread and item.caller)
        tried = [*dict.fromkeys(asked)]
        if len(tried) > MAX_CONVERSATIONS:  # one for each document, say, and then the real one
            balance.subtract(tried[: -MAX_CONVERSATIONS // 2])
            continue
        suspects = {*tried}.difference(*(talk.callers for talk in chosen))
        suspects -= _repeaters(judged)
        for talk in chosen if not judged.is_sound else ():
            # Another agent that came in on the way may have taken a reply that was not for it.
            first = next(iter(talk.callers), None)
            suspects |= {one for one in talk.callers if first and one.agent != first.agent}
        balance.update({one for talk in chosen if talk.closing for one in talk.callers} - suspects)
        balance.subtract(suspects)
    failed = [item for judged in steps if not judged.is_sound for item in judged.part.exchanges]
    beaten = {caller for caller, count in balance.items() if count < 0}
    if failed and beaten:
        return replace(known, callers=known.callers | beaten)
    if failed and (samples := _samples(steps)) > known.samples:
        return replace(known, samples=samples)
    # Whether `true` means safe or unsafe is in words, so the other answer is tried.
    if not known.leans_high and any(item.made_up for item in failed):
        return replace(known, leans_high=True)
    return None


def _repeaters(judged: JudgedStep) -> set[Caller | None]:
    """Where the same thing is asked for twice, neither request is a side call."""
    return {
        item.caller
        for thread in judged.step.threads
        for talk in conversations(judged.step, thread, judged.part.exchanges)
        for repeat in talk.repeats
        for item in (repeat, talk.rounds[0])
    }


def _samples(steps: list[JudgedStep]) -> int:
    """How often it has the last word said to one request. A retry is only the way to one."""

    def is_copy(item: Exchange, closing: Exchange) -> bool:
        is_same = item.request == closing.request and item.completed
        return is_same and answer_of(item).reply.text == answer_of(closing).reply.text

    counts = (
        sum(is_copy(item, talk.closing) for item in judged.part.exchanges)
        for judged in steps
        for talk in judged.verdict.conversations
        if talk.closing and not judged.step.ends_in_giving_up
    )
    return min(counts, default=1)
