"""Easier steps, to give a later step its history when a program fails on the real ones."""

from msgspec.structs import replace

from practicum.chat.reply import Reply
from practicum.grading.trace import PlayedStep
from practicum.scenario.graph import MAIN, Option, Scenario, Step, Thread, Transition
from practicum.scenario.match import ALWAYS

_HELLO = Transition("(hello)", ALWAYS, Reply("I see."), None, Option("(hello)", "", "Hello."))
#: For a program that crashes on all that came before.
GREETING = Step(_HELLO.id, "", 0, entry=_HELLO, threads=(Thread(MAIN, (_HELLO,)),))


def step_played(scenario: Scenario, played: PlayedStep) -> Step:
    if played.id == GREETING.id:
        return GREETING
    step = scenario.prompted.get(played.id) or next(s for s in scenario.steps if s.id == played.id)
    return _simplified(step) if played.simplified else step


def is_plain(step: Step) -> bool:
    """One request and one reply in words are all that it takes."""
    (only, *more), *others = (thread.script for thread in step.threads)
    is_single = not (more or others or step.threads[0].when)
    return is_single and not (only.fault or only.reply.calls or step.context_limit)


def _simplified(step: Step) -> Step:
    """The same prompt and closing words. If they were all that it had, other words."""
    assert step.entry is not None
    assert step.entry.without_harness is not None
    short_cut = step.entry.without_harness
    reply = _HELLO.reply if is_plain(step) else short_cut.reply
    entry = replace(short_cut, id=step.id, option=step.option, reply=reply)
    threads = (Thread(MAIN, (entry,)),)
    return Step(
        step.id, step.title, 0, step.hidden, step.parent, entry, threads, approve=step.approve
    )


def _needs_whole_history(step: Step) -> bool:
    expect = step.expect
    guards = (item.guard for thread in step.threads for item in thread.script if item.guard)
    recalls = expect.keeps or any(guard.anywhere for guard in guards)
    return bool(step.context_limit or recalls or expect.sequence or expect.minimum_messages)


class StandIns:
    """What one path of steps is led in by, as processes fail on it."""

    def __init__(self, path: list[Step]) -> None:
        self._path = path
        #: For each step that a process ended on, whether it is still played, simplified.
        self._eased: dict[str, bool] = {}

    def lead_in(self, first: int) -> list[PlayedStep]:
        """The unmarked steps before this one of the path."""
        usable = [
            PlayedStep(step.id, marked=False, simplified=step.id in self._eased)
            for step in self._path[:first]
            if self._eased.get(step.id, not (self._eased and step.ends_in_giving_up))
        ]
        if not self._eased:
            return usable
        if not usable and self._path[first].expect.history and GREETING.id not in self._eased:
            return [PlayedStep(GREETING.id, marked=False)]
        return usable if any(map(_needs_whole_history, self._path[first:])) else usable[-1:]

    def ease(self, step: Step) -> None:
        if is_plain(step):
            # It is worth one more try only for a later step that needs what its prompt said.
            is_needed = step is not GREETING and any(map(_needs_whole_history, self._path))
            self._eased[step.id] = is_needed and step.id not in self._eased
        else:
            self._eased[step.id] = not step.ends_in_giving_up
