"""Threads that no request can reach, or that cannot be under way together."""

from collections.abc import Iterable

from practicum.authoring.slips.phrases import is_part_of, thread_place
from practicum.authoring.slips.sources import Sources
from practicum.chat.text import normalise
from practicum.scenario.findings import Findings, Place
from practicum.scenario.graph import Step, Thread
from practicum.scenario.match import Match
from practicum.scenario.phrases import Phrase


def check_threads(found: Findings, place: Place, step: Step, sources: Sources) -> None:
    for index, thread in enumerate(step.threads):
        at = thread_place(place, thread)
        if thread.when and thread.when.unless and _implies(thread.when, thread.when.unless):
            message = f"No request can begin '{thread.id}': `not` rules out what the rest asks for."
            found.warn((*at, "when"), message, "Change one of them.")
        if earlier := next((t for t in step.threads[:index] if _hides(step, t, thread)), None):
            message = (
                f"Each request for '{thread.id}' also meets '{earlier.id}', which comes first."
            )
            fix = f"Put '{thread.id}' above it, or add a condition to '{earlier.id}'."
            found.warn((*at, "when"), message, fix)
        most = thread.expect.max_requests or step.expect.max_requests
        if most and most < len(thread.script) and not thread.ends_in_giving_up:
            message = (
                f"These replies take {len(thread.script)} requests, but `max_requests` is {most}."
            )
            found.warn((*at, "reply"), message, "Raise `max_requests`.")
    together = [thread for thread in step.threads if thread.id in step.expect.together]
    said = sources.said(step, [item for one in together for item in one.script]) if together else ""
    for thread in together:
        for other in (one for one in together if one is not thread):
            awaited = _awaited(thread, other)
            if any(not (one.found_in(said) or one.found_in(sources.files)) for one in awaited):
                message = (
                    f"'{thread.id}' needs the reply of '{other.id}', so it must come after it."
                )
                found.warn((*place, "expect", "together"), message, "Take it out of `together`.")


def _awaited(thread: Thread, other: Thread) -> list[Phrase]:
    """The phrases that it needs in order to begin, and that the other's replies hold."""
    said = normalise(" ".join(item.reply.text for item in other.script))
    matches = filter(None, (thread.when, thread.script[0].guard))
    return [one for match in matches for one in match.anywhere if one.found_in(said)]


def _hides(step: Step, earlier: Thread, thread: Thread) -> bool:
    """The router prefers a thread that waits for another's reply, so that one is not hidden."""
    if not (earlier.when and thread.when and _implies(thread.when, earlier.when)):
        return False
    others = (one for one in step.threads if one is not thread)
    said = normalise(" ".join(item.reply.text for one in others for item in one.script))
    own = {*thread.when.phrases} - {*earlier.when.phrases}
    return not any(phrase.found_in(said) for phrase in own)


def _implies(narrow: Match, wide: Match) -> bool:
    """Every request that meets `narrow` is sure to meet `wide`."""

    def covers(given: Iterable[Phrase], wanted: Iterable[Phrase]) -> bool:
        return all(any(is_part_of(part, whole) for whole in given) for part in wanted)

    plain = ("role", "exact", "regex", "model", "json", "unless", "function")
    has_one = any(covers(narrow.all_of, [phrase]) for phrase in wide.any_of)
    has_fewer = bool(narrow.any_of) and {*narrow.any_of} <= {*wide.any_of}
    return (
        all(getattr(wide, key) in (None, getattr(narrow, key)) for key in plain)
        and (not wide.any_of or has_one or has_fewer)
        and covers(narrow.all_of, wide.all_of)
        and covers(narrow.system, wide.system)
        and covers((*narrow.anywhere, *narrow.system, *narrow.all_of), wide.anywhere)
        and {*wide.tools} <= {*narrow.tools}
    )
