"""Compiles `when`, `expect` and the phrases in them."""

import re
from collections.abc import Sequence

from msgspec.structs import asdict

from practicum.chat.text import normalise
from practicum.scenario.expect import NO_EXPECTATIONS, Expect, ExpectedRun
from practicum.scenario.match import Match
from practicum.scenario.phrases import Phrase
from practicum.scenario.v2 import spec


def phrases_of(written: str | Sequence[str | spec.AnyOf]) -> tuple[Phrase, ...]:
    items = [written] if isinstance(written, str) else written
    return tuple(
        Phrase.of(item) if isinstance(item, str) else Phrase.of(*item.any_of) for item in items
    )


def match_of(when: spec.When) -> Match:
    return Match(
        when.role,
        None if when.exact is None else normalise(when.exact),
        phrases_of(when.contains_any),
        phrases_of(when.contains_all),
        None if when.regex is None else re.compile(when.regex),
        phrases_of(when.system),
        phrases_of(when.anywhere),
        (when.tools,) if isinstance(when.tools, str) else tuple(when.tools),
        when.model,
        match_of(when.unless) if when.unless else None,
        when.json,
        when.function,
    )


def expect_of(written: spec.RequestExpect) -> Expect:
    """A request's and a thread's keys are among those of a step."""
    if written == type(written)():
        return NO_EXPECTATIONS
    expect = spec.Expect(**asdict(written))
    return Expect(
        system=bool(expect.system),
        system_phrases=_if_asked(expect.system) or (),
        minimum_messages=expect.min_messages,
        sequence=tuple(expect.messages),
        response_format=expect.response_format,
        tools=tuple(expect.tools),
        stream=expect.stream,
        request=match_of(expect.request) if expect.request else None,
        sends=phrases_of(expect.sends),
        never_sends=phrases_of(expect.never_sends),
        history=expect.history,
        keeps=phrases_of(expect.keeps),
        max_requests=expect.max_requests,
        backoff=expect.backoff,
        prints=_if_asked(expect.prints) or (),
        prints_anything=expect.prints is True,
        never_prints=phrases_of(expect.never_prints),
        embeds=_if_asked(expect.embeds),
        embeds_once=phrases_of(expect.embeds_once),
        searches=_if_asked(expect.searches),
        max_tokens=expect.max_tokens,
        asks=None if expect.asks is None else expect.asks is not False,
        asks_before=tuple(expect.asks) if isinstance(expect.asks, list) else (),
        question=phrases_of(expect.question),
        runs=_runs(expect.runs),
        in_order=expect.in_order,
        never_runs=_runs(expect.never_runs),
        together=tuple(expect.together),
        log=expect.log,
        status=expect.status,
        carries_on=expect.carries_on,
        event_counts=tuple(expect.events.items()),
        artifacts=tuple(expect.artifacts),
        requirements=tuple(expect.requirements.items()),
    )


def _if_asked(written: bool | Sequence[str | spec.AnyOf]) -> tuple[Phrase, ...] | None:
    if isinstance(written, bool):
        return () if written else None
    return phrases_of(written)


def _runs(written: str | list[str | spec.ToolRun]) -> tuple[ExpectedRun, ...]:
    items = [written] if isinstance(written, str) else written
    return tuple(
        ExpectedRun(item) if isinstance(item, str) else ExpectedRun(**asdict(item))
        for item in items
    )
