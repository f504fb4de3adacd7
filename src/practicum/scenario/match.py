"""Conditions on a request. They choose its reply, and they serve as checks."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from practicum.chat.request import ChatRequest, Message
from practicum.chat.text import normalise
from practicum.scenario.from_python import Function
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
    def so_far(self) -> ChatRequest:
        return replace(self.request, messages=self.request.messages[: self.end])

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


def _all_found(phrases: tuple[Phrase, ...], normalised: str) -> bool:
    return all(phrase.found_in(normalised) for phrase in phrases)


def _asks_for_json(request: ChatRequest) -> bool:
    return request.response_format is not None and request.response_format.type != "text"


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
    json: bool | None = None
    function: Function | None = None

    def accepts(self, text: RequestText) -> bool:
        # It runs for every rule on every request, so it spends nothing on a condition not set.
        last, request = text.last, text.request
        if self.exact is not None and self.exact != last:
            return False
        if self.role is not None and self.role != text.message.role:
            return False
        if self.any_of and True not in [phrase.found_in(last) for phrase in self.any_of]:
            return False
        return not (
            (self.all_of and not _all_found(self.all_of, last))
            or (self.regex is not None and not self.regex.search(text.message.content))
            or (self.system and not _all_found(self.system, text.system))
            or (self.anywhere and not _all_found(self.anywhere, text.everything))
            or (self.tools and not {tool.name for tool in request.tools}.issuperset(self.tools))
            or (self.model is not None and self.model != request.model)
            or (self.json is not None and self.json != _asks_for_json(request))
            or (self.unless is not None and self.unless.accepts(text))
            # Last, so that it is called only for a request that meets the rest.
            or (self.function is not None and not self.function.run(text.so_far, bool))
        )

    def unmet(self, text: RequestText) -> Iterator["Match"]:
        """Each condition that does not hold, as a match of its own."""
        conditions = (
            *(Match(self.role), Match(exact=self.exact), Match(any_of=self.any_of)),
            *(Match(all_of=(phrase,)) for phrase in self.all_of),
            Match(regex=self.regex),
            *(Match(system=(phrase,)) for phrase in self.system),
            *(Match(anywhere=(phrase,)) for phrase in self.anywhere),
            *(Match(tools=(name,)) for name in self.tools),
            *(Match(model=self.model), Match(json=self.json), Match(unless=self.unless)),
            Match(function=self.function),
        )
        return (condition for condition in conditions if not condition.accepts(text))

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        return (*self.any_of, *self.all_of, *self.system, *self.anywhere)

    @property
    def is_specific(self) -> bool:
        """It asks a request to have something, and not only to have a role or to lack something."""
        asked = self.phrases or self.regex or self.tools or self.model or self.function
        return bool(asked) or self.exact is not None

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
            self.json is not None and f"the request asks for {'JSON' if self.json else 'words'}",
            self.unless is not None and f"it is not so that {self.unless}",
            self.function and f"the function {self.function} returns true",
        )
        return (
            ", and ".join(item for item in conditions if isinstance(item, str)) or "anything else"
        )


ALWAYS = Match()
NEVER = Match(unless=ALWAYS)
