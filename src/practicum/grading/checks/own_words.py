"""Whether a program told the user something about this step, in whatever language."""

import re
from collections import Counter

from practicum.chat.text import normalise
from practicum.grading.trace import StepTrace, split
from practicum.scenario.graph import Scenario

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
#: The lines of a table or a panel, between which a sentence may be wrapped.
_FRAME = re.compile(r"[\u2500-\u259f]")


def as_shown(printed: str) -> str:
    return normalise(_FRAME.sub(" ", _COLOUR.sub("", printed)))


def has_own_words(scenario: Scenario, part: StepTrace, printed: str) -> bool:
    """A line that it also prints whenever all goes well tells the user nothing."""
    if any(reply in as_shown(printed) for reply in _replies(part)):
        return True
    others = [other for other in split(part.whole) if other.index != part.index]
    usual = [_unprompted(scenario, one, one.printed) for one in others if _went_well(one)]
    if part.whole.prompts_at_once:  # a command's output runs on into the later steps
        for answer in (item.answer for other in others for item in other.exchanges):
            printed = printed.replace(answer.reply.text, "") if answer else printed
    lines = (_unprompted(scenario, part, line) for line in printed.splitlines())
    return any(
        any(map(str.isalpha, line)) and not (usual and all(_holds(text, line) for text in usual))
        for line in lines
    )


def _replies(part: StepTrace) -> list[str]:
    whole = (item.answer for item in part.exchanges if item.thread and item.completed)
    return [*filter(None, (as_shown(answer.reply.text) for answer in whole if answer))]


def _went_well(part: StepTrace) -> bool:
    """No request failed or had to be made again, and the user was shown the model's answer."""
    if not all(item.completed for item in part.exchanges):
        return False
    in_words = Counter(
        item.thread for item in part.exchanges if item.answer and not item.answer.reply.calls
    )
    is_first_try = all(count == 1 for thread, count in in_words.items() if thread)
    return is_first_try and any(reply in as_shown(part.printed) for reply in _replies(part)[-1:])


def _unprompted(scenario: Scenario, part: StepTrace, printed: str) -> str:
    """Repeating the prompt does not make a line a new one."""
    step = scenario.prompted.get(part.whole.steps[part.index].id)
    return normalise(as_shown(printed).replace(normalise(step.prompt), " ") if step else printed)


def _holds(text: str, line: str) -> bool:
    return f" {line} " in f" {text} "
