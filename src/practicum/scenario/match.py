"""Conditions on a request. They choose its reply, and they serve as checks."""

import re
from collections.abc import Iterator

from msgspec import Struct

from practicum.chat.request import ChatRequest, Message
from practicum.chat.text import normalise
from practicum.scenario.phrases import Phrase

_NOTHING = Message("user", "")


class RequestText:
    """A request's text in the form in which it is compared, worked out once and when needed."""

    __slots__ = ("_everything", "_system", "end", "last", "message", "request")

    def __init__(self, request: ChatRequest, end: int | None = None) -> None:
        """With `end`, the request as it was when it had only that many messages."""
        self.request = request
        self.end = len(request.messages) if end is None else end
        self.message = request.messages[self.end - 1] if self.end else _NOTHING
        self.last = normalise(self.message.content)
        self._system: str | None = None
        self._everything: str | None = None

    @property
    def system(self) -> str:
        if self._system is None:
            self._system = normalise(self.request.system)
        return self._system

    @property
    def everything(self) -> str:
        if self._everything is None:
            self._everything = text_of(self.request.messages[: self.end])
        return self._everything


def text_of(messages: list[Message]) -> str:
    """All that they say, with the arguments of their calls, normalised."""
    parts = (
        part
        for message in messages
        for part in (message.content, *(call.arguments for call in message.tool_calls))
    )
    return normalise("\n".join(parts))


class Match(Struct, frozen=True):
    """Every condition that is set must hold. The first five are on the last message."""

    role: str | None = None
    #: Normalised.
    exact: str | None = None
    any_of: tuple[Phrase, ...] = ()
    all_of: tuple[Phrase, ...] = ()
    regex: re.Pattern[str] | None = None
    system: tuple[Phrase, ...] = ()
    anywhere: tuple[Phrase, ...] = ()
    tools: tuple[str, ...] = ()
    model: str | None = None
    unless: "Match | None" = None

    def accepts(self, text: RequestText) -> bool:
        # The two commonest misses first: this runs for every rule on every request.
        if self.exact is not None and self.exact != text.last:
            return False
        if self.role is not None and self.role != text.message.role:
            return False
        return next(self.unmet(text), None) is None

    def unmet(self, text: RequestText) -> Iterator["Match"]:
        """Each condition that does not hold, as a match of its own."""
        yield from self._unmet_by_last_message(text)
        yield from (Match(system=(one,)) for one in self.system if not one.found_in(text.system))
        for phrase in self.anywhere:
            if not phrase.found_in(text.everything):
                yield Match(anywhere=(phrase,))
        for name in self.tools:
            if not any(tool.name == name for tool in text.request.tools):
                yield Match(tools=(name,))
        if self.model is not None and self.model != text.request.model:
            yield Match(model=self.model)
        if self.unless is not None and self.unless.accepts(text):
            yield Match(unless=self.unless)

    def _unmet_by_last_message(self, text: RequestText) -> Iterator["Match"]:
        if self.role is not None and self.role != text.message.role:
            yield Match(self.role)
        if self.exact is not None and self.exact != text.last:
            yield Match(exact=self.exact)
        if self.any_of and not any(phrase.found_in(text.last) for phrase in self.any_of):
            yield Match(any_of=self.any_of)
        yield from (Match(all_of=(one,)) for one in self.all_of if not one.found_in(text.last))
        if self.regex is not None and not self.regex.search(text.message.content):
            yield Match(regex=self.regex)

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        return (*self.any_of, *self.all_of, *self.system, *self.anywhere)

    @property
    def is_specific(self) -> bool:
        """It asks a request to have something, and not only to have a role or to lack something."""
        return (
            bool(self.phrases or self.regex or self.tools or self.model) or self.exact is not None
        )

    def __str__(self) -> str:
        def each(phrases: tuple[Phrase, ...], between: str = " and ") -> str:
            return between.join(phrase.quoted for phrase in phrases)

        conditions = (
            self.role and f"the last message has the role {self.role}",
            self.exact is not None and f"the last message is {self.exact!r}",
            self.any_of and f"the last message holds {each(self.any_of, ' or ')}",
            self.all_of and f"the last message holds {each(self.all_of)}",
            self.regex and f"the last message matches /{self.regex.pattern}/",
            self.system and f"the system message holds {each(self.system)}",
            self.anywhere and f"the request holds {each(self.anywhere)}",
            self.tools and f"the request offers {' and '.join(self.tools)}",
            self.model and f"the model is {self.model}",
            self.unless is not None and f"it is not so that {self.unless}",
        )
        return (
            ", and ".join(item for item in conditions if isinstance(item, str)) or "anything else"
        )


ALWAYS = Match()
NEVER = Match(unless=ALWAYS)
