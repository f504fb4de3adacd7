"""Learning which of a program's requests are side calls, from a run in which they cost marks.

A guardrail that holds the prompt cannot be told from the real request when it arrives, so it gets
the script too: a fault, say, that it was never meant to meet. Afterwards it can be told, since it
lost to the real conversation. The steps are then played again with that known.
"""

from collections import Counter

from msgspec.structs import replace

from practicum.grading.judge import JudgedStep
from practicum.scenario.graph import Scenario
from practicum.simulator.choice import retrieves
from practicum.simulator.cursors import SideCalls
from practicum.simulator.exchange import Caller


def learnt(scenario: Scenario, known: SideCalls, steps: list[JudgedStep]) -> SideCalls | None:
    """What to play the steps again with, or None if nothing new would come of it."""
    balance: Counter[Caller] = Counter()
    for judged in steps:
        if judged.step.ends_in_giving_up:
            continue  # no conversation gets to an end, so none shows that it is the real one
        chosen = judged.verdict.conversations
        tried = {item.caller for item in judged.part.exchanges if item.thread and item.caller}
        suspects = tried.difference(*(talk.callers for talk in chosen))
        suspects = _rewriter(scenario, judged) or suspects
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
    # Whether `true` means safe or unsafe is in words, so the other answer is tried.
    if not known.leans_high and any(item.made_up for item in failed):
        return replace(known, leans_high=True)
    return None


def _rewriter(scenario: Scenario, judged: JudgedStep) -> set[Caller]:
    """If no document was found, the first to ask may have wanted a query, and not the answer."""
    has_ended = any(talk.closing for talk in judged.verdict.conversations)
    if has_ended or not retrieves(scenario, judged.step):
        return set()
    asked = [item for item in judged.part.exchanges if item.answer and item.caller]
    first = next((item.caller for item in asked if item.thread), None)
    return {first} if first and asked[-1].caller != first else set()
