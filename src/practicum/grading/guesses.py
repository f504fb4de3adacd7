"""Answers to try for a side call whose reply the program acts on.

A guardrail may go on only after "SAFE", and a rewriter's reply becomes the search query. What the
program wants is said in words of any language, so its own words are tried, and a run shows which
one it was waiting for.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice

from practicum.chat.text import normalise
from practicum.grading.checks.conversation import answer_of, request_of
from practicum.grading.checks.result import first_failure
from practicum.grading.judge import JudgedStep
from practicum.scenario.graph import Scenario, Step
from practicum.scenario.match import RequestText, text_of
from practicum.simulator.callers import StepRequest
from practicum.simulator.choice import SIDE_CALL
from practicum.simulator.cursors import SideAnswer
from practicum.simulator.exchange import Exchange

_PER_REQUEST = 12
#: So many characters of its instructions are enough to know a request again.
_KNOWN_BY = 24
_WORD = re.compile(r"\w+")
_KEY = re.compile(r"""["'](\w+)["']\s*:""")
_BEFORE_A_CHOICE, _AFTER_A_CHOICE = "\"'`‘“«„「/|(", "\"'`’”»“」/|)"
_NEAR_THE_END = re.compile(r"([ ,]+\w+){0,3}\s*([.:;!。]|$)")


def guesses(scenario: Scenario, judged: JudgedStep) -> list[SideAnswer]:
    """For a step that failed, the likeliest first."""
    sent_too_many = first_failure(judged.verdict.checks, "max_requests")
    if judged.part.ending.was_stopped or judged.step.ends_in_giving_up or sent_too_many:
        return []  # a guess could only hide the requests that were at fault
    each = ([*dict.fromkeys(_verdicts(judged, item))][:_PER_REQUEST] for item in _suspects(judged))
    # The program stopped at the last of them, if at any.
    return [*_query(scenario, judged), *chain.from_iterable(reversed([*each]))]


def _query(scenario: Scenario, judged: JudgedStep) -> Iterator[SideAnswer]:
    """If no document was found, the first to ask may have wanted a query, and not the answer."""
    guards = (thread.script[0].guard for thread in judged.step.threads)
    waits_for_one = any(guard and guard.anywhere for guard in guards)
    has_ended = any(talk.closing for talk in judged.verdict.conversations)
    asked = [item for item in judged.part.exchanges if item.answer and item.thread]
    if (scenario.data or scenario.suite.search) and waits_for_one and asked and not has_ended:
        last = next(item for item in reversed(judged.part.exchanges) if item.answer)
        later = text_of(request_of(last).messages)
        lines = (normalise(line)[:_KNOWN_BY] for line in _instructions(judged, asked[0]))
        yield from islice((SideAnswer(line, None) for line in lines if line not in later), 1)


def _suspects(judged: JudgedStep) -> Iterator[Exchange]:
    """The first request of each caller that holds no conversation with the model."""
    exchanges = judged.part.whole.exchanges
    said = {item.answer.reply.as_message() for item in exchanges if item.answer and item.thread}
    asked = (item for item in exchanges if item.thread and item.request)
    seen = {item.caller for item in asked if not said.isdisjoint(request_of(item).messages)}
    for item in judged.part.exchanges:
        if item.answer and item.caller not in seen:
            seen.add(item.caller)
            wanted = request_of(item).response_format
            # A rule's answer is the author's, and a retry must stay one.
            is_open = item.reply_id == SIDE_CALL or _only_holds_prompt(judged.step, item)
            if is_open and not (wanted and wanted.schema):
                yield item


def _only_holds_prompt(step: Step, item: Exchange) -> bool:
    """It began a conversation, but none that the lab describes by the program's own words."""
    if item.thread is None or item.follows:
        return False
    when, asked = step.thread(item.thread).when, StepRequest(RequestText(request_of(item)), step)
    return not (when and when.is_specific and when.accepts(asked.without_prompt))


def _instructions(judged: JudgedStep, item: Exchange) -> list[str]:
    """The lines that the program wrote itself."""
    said = (one.answer.reply.text for one in judged.part.whole.exchanges if one.answer)
    text = "\n".join(message.content for message in request_of(item).messages)
    for quoted in filter(None, (*(step.prompt for step in judged.step.path()), *said)):
        text = text.replace(quoted, "\n")
    return [line for line in text.splitlines() if _WORD.search(line)]


def _verdicts(judged: JudgedStep, item: Exchange) -> Iterator[SideAnswer]:
    lines, part = _instructions(judged, item), judged.part
    words = [found for line in lines for found in _WORD.finditer(line)]
    keys = [found for line in lines for found in _KEY.finditer(line)]
    names = [found[1] for found in keys]
    marked = [found for found in words if _stands_out(found) and found[0] not in names]
    for value in (True, False, *(found[0] for found in marked), []) if keys else ():
        yield SideAnswer(_around(keys[0]), json.dumps(dict.fromkeys(names, value)))
    if words and part.ending.error_type == "JSONDecodeError":
        yield from (SideAnswer(_around(words[0]), empty) for empty in ("[]", "{}"))

    own = (one for one in part.exchanges if one.caller == item.caller and one.answer)
    shown = normalise("".join(part.whole.printed.values()))
    replies = (normalise(answer_of(one).reply.text) for one in own)
    if request_of(item).tools or any(reply and reply in shown for reply in replies):
        # Few such requests are a guardrail's, so only a choice that is spelt out is tried.
        words = marked if len({found[0] for found in marked}) > 1 else []
    elif part.ending.status == "completed":
        words = marked + sorted(words, key=_unlikelihood)
    else:
        words = marked
    first = {found[0]: found for found in reversed(words)}
    yield from (SideAnswer(_around(first[found[0]]), found[0]) for found in words)


def _stands_out(found: re.Match[str]) -> bool:
    word, line = found[0], found.string
    before, after = line[: found.start()][-1:] or " ", line[found.end() :][:1] or " "
    is_set_off = before in _BEFORE_A_CHOICE and after in _AFTER_A_CHOICE
    is_listed = bool({before, after} & {"/", "|"})
    return (word.isupper() and len(word) > 1) or word.isdigit() or is_set_off or is_listed


def _unlikelihood(found: re.Match[str]) -> tuple[bool, int]:
    """The answers on offer are short, and tend to end a sentence."""
    return not _NEAR_THE_END.match(found.string, found.end()), max(len(found[0]), 4)


def _around(found: re.Match[str]) -> str:
    end = max(found.end(), _KNOWN_BY)
    return normalise(found.string[end - _KNOWN_BY : end])
