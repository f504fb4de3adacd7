"""Phrases that a step looks for and nothing supplies, or that it both needs and forbids."""

from collections.abc import Iterable

from practicum.authoring.slips.sources import Sources
from practicum.chat.text import normalise
from practicum.scenario.findings import Findings, Place
from practicum.scenario.graph import MAIN, Step, Thread
from practicum.scenario.match import Match
from practicum.scenario.phrases import Phrase

_IF_OWN = "If the program writes it by itself, ask for it in handout.md."


def thread_place(place: Place, thread: Thread) -> Place:
    return place if thread.id == MAIN else (*place, "threads", thread.id)


def check_phrases(found: Findings, place: Place, step: Step, sources: Sources) -> None:
    _check_contradictions(found, (*place, "expect"), step)
    if any(item.fills_schema or item.computed for item in step.replies):
        return  # what the model will say is not known
    expect, said = step.expect, sources.said(step)
    for phrase in expect.prints:
        if not (phrase.found_in(said) or sources.can_be_written(phrase, said)):
            message = f"The program must print {phrase.quoted}, but the model never says it."
            found.warn((*place, "expect", "prints"), message, f"Put it in a reply. {_IF_OWN}")
    wanted = {
        "sends": [*filter(sources.is_seeded, expect.sends)],
        "keeps": expect.keeps,
        "embeds": expect.embeds or (),
        "question": [*filter(sources.is_seeded, expect.question)],
    }
    for key, phrases in wanted.items():
        _check_supplied(found, (*place, "expect", key), phrases, said, sources)
    for key, phrases in (
        ("never_sends", expect.never_sends),
        ("never_prints", expect.never_prints),
    ):
        for phrase in filter(sources.is_seeded, phrases):
            if not sources.is_supplied(phrase, said):
                message = f"No program ever sees {phrase.quoted}, so this check cannot fail."
                found.warn((*place, "expect", key), message, "Put it in a data file or a reply.")
    for thread in step.threads:
        _check_conditions(found, thread_place(place, thread), step, thread, sources)


def _check_supplied(
    found: Findings, place: Place, phrases: Iterable[Phrase], said: str, sources: Sources
) -> None:
    for phrase in phrases:
        if not sources.is_supplied(phrase, said):
            message = f"Nothing gives the program {phrase.quoted} before it is needed here."
            fix = "Use the exact words of a prompt, a data file, a result or an earlier reply."
            found.warn(place, message, f"{fix} {_IF_OWN}")


def _check_conditions(
    found: Findings, place: Place, step: Step, thread: Thread, sources: Sources
) -> None:
    """Only seeded phrases: the handout may tell a program to send any other."""
    conditions: list[tuple[Place, Match | None, int]] = [((*place, "when"), thread.when, 0)]
    conditions += [
        ((*place, "reply", at, "when"), item.guard, at) for at, item in enumerate(thread.script)
    ]
    for at, match, position in conditions:
        if match and (seeded := [*filter(sources.is_seeded, (*match.all_of, *match.anywhere))]):
            said = sources.said(step, without=thread.script[position:])
            _check_supplied(found, at, seeded, said, sources)
    guard, prompt = thread.script[0].guard, normalise(step.prompt)
    is_plain = guard and thread.when is None and guard == Match(anywhere=guard.anywhere)
    if guard and is_plain and all(phrase.found_in(prompt) for phrase in guard.anywhere):
        message = "The prompt itself meets this `when`, so every program gets the reply."
        found.warn((*place, "reply", 0, "when"), message, "Ask for words that the prompt lacks.")


def _check_contradictions(found: Findings, place: Place, step: Step) -> None:
    expect, replies = step.expect, step.replies
    sent = [*expect.sends, *expect.keeps]
    sent += [phrase for match in step.conditions for phrase in (*match.all_of, *match.anywhere)]
    sent += [phrase for item in replies for result in item.results for phrase in result]
    holds_prompt = any(thread.when is None for thread in step.threads)
    for phrase in expect.never_sends:
        if holds_prompt and phrase.found_in(normalise(step.prompt)):
            message = f"{phrase.quoted} is in the prompt, which every program must send."
            fix = (
                "Move it to a data file. To have it removed from the prompt, use a thread's `when`."
            )
            found.warn((*place, "never_sends"), message, fix)
    for key, forbidden, needed in (
        ("never_sends", expect.never_sends, sent),
        ("never_prints", expect.never_prints, expect.prints),
    ):
        for phrase in forbidden:
            if clash := next((one for one in needed if is_part_of(phrase, one)), None):
                message = f"This forbids {phrase.quoted}, but the step needs {clash.quoted}."
                found.warn((*place, key), message, "No program can do both. Change one of them.")


def is_part_of(part: Phrase, whole: Phrase) -> bool:
    return all(part.found_in(normalise(text)) for text in whole.alternatives)
