"""When a request may fairly leave out earlier turns: after a summary, or to fit the context."""

import json
from collections.abc import Iterator
from contextlib import suppress

from practicum.chat.request import ChatRequest
from practicum.chat.text import count_tokens, normalise
from practicum.grading.trace import Trace
from practicum.scenario.graph import Scenario
from practicum.scenario.match import text_of
from practicum.simulator.exchange import Exchange

#: A shorter reply could be in a request by chance.
_SHORTEST_SUMMARY = 8


class Shortening:
    def __init__(self, scenario: Scenario, trace: Trace) -> None:
        self._trace = trace
        self._limit = min(filter(None, (s.context_limit for s in scenario.steps)), default=None)
        self._keeps = [phrase for step in scenario.steps for phrase in step.expect.keeps]

    def is_summed_up(self, request: ChatRequest, left_out: list[str]) -> bool:
        text = text_of(request.messages)
        return any(_summed_up(item, left_out, text) for item in self._trace.exchanges)

    def makes_room(self, request: ChatRequest, left_out: list[str], *, whole_turns: bool) -> bool:
        """They were dropped because the context is filling, and the facts in them were kept."""
        if self._limit is None:
            return False
        text, dropped = text_of(request.messages), normalise(" ".join(left_out))
        # A program cannot know the limit beforehand, so it may start well short of it.
        size = count_tokens(dropped) + count_tokens(text) * whole_turns
        facts = [phrase for phrase in self._keeps if phrase.found_in(dropped)]
        return size > self._limit / 2 and all(phrase.found_in(text) for phrase in facts)


def _summed_up(exchange: Exchange, turns: list[str], text: str) -> bool:
    """A side call showed the model some of these turns, and `text` holds what it then said."""
    answer = exchange.answer
    if answer is None or exchange.thread:
        return False
    said = [answer.reply.text, *(call.arguments for call in answer.reply.calls)]
    pieces = (normalise(piece) for whole in said for piece in _texts_in(whole))
    if not any(len(piece) >= _SHORTEST_SUMMARY and piece in text for piece in pieces):
        return False
    shown = text_of(answer.request.messages)
    forms = (form for turn in turns for form in (turn, json.dumps(turn)[1:-1]))
    return any(normalise(form) in shown for form in forms)


def _texts_in(reply: str) -> Iterator[str]:
    """A summary that was asked for as JSON is in one of its values."""
    yield reply
    with suppress(ValueError, RecursionError):
        values = [json.loads(reply)]
        for value in values:
            if isinstance(value, dict | list):
                values += value.values() if isinstance(value, dict) else value
            elif isinstance(value, str):
                yield value
