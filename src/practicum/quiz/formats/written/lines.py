"""The lines of a written quiz, and the part that each seems to play."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple, Self

from practicum.quiz.formats.languages import translations

_QUESTION = f"q|question|{translations('question')}"
_TICK = r"(?:\*(?!\*)|[✓✔✅☑]\ufe0f?)"
_NUMBER = re.compile(
    rf"\s*(?:(?:{_QUESTION})[ .#]{{0,2}}(\d{{1,5}})(?: ?[.):–-]|\s|$)|(\d{{1,5}}) ?[.)](?!\d))\s*",
    re.IGNORECASE,
)
_UNNUMBERED = re.compile(r"(?:Q|Question) ?[.:] +")
_OPTION = re.compile(
    rf"\s*(?:[-+•] +|\* +)?(?P<tick>{_TICK} ?)?"
    r"(?P<label>\(?(?P<letter>[a-z])(?:\)|\.(?![a-z]\.)|:(?=\s)))\s*",
    re.IGNORECASE,
)
_LATER_OPTION = re.compile(rf"(?<=\s){_TICK}?\(?([b-hB-H])[.)](?=\s)")
_BOX = re.compile(r"\s*(?:(?:[-+*]|\d\d?\.) +)?(?:\[([ xX*]?)\](?!\()|[☐]|([☒☑]))\s*")
_BULLET = re.compile(r"\s*([-+*•]|\(\d\d?\))\s+")
_ANSWER = re.compile(
    # Only the plainest label may be far indented, since `key = 1` could be code.
    r"(?:\s++(?=ans(?:wer)? ?:)|[^\w\n]{0,12})"
    r"(?:the )?(?:(?:correct|right) (?:answers?|options?|choices?)|ans(?:wers?)?"
    rf"|correct|key|{translations('answer', 'right answer')})"
    r"(?:\(s\))?(?: is)?[*_ \xa0]{0,3}[:：=][*_]{0,2}-?(?!\d)\s*|\s*ans\.\s+"
    # Anything longer than a letter is a worked solution.
    rf"|\s*(?:solution|soln|{translations('key')})\s?:\s*(?=[a-h][.)]?\s*$)"
    r"|\s*ans(?:wer)?:(?=[-\d])",
    re.IGNORECASE,
)
_VALUE = re.compile(r"=\s+(?=[-+\d\[.])")
_ESSAY = re.compile(r"(_{4,}|\^{3,})\s*$")
_SETTING = re.compile(
    r"(quiz title|quiz description|title|points|type|shuffle answers|text title|text):\s*", re.I
)
_ASIDE = re.compile(
    r"\s*(?:\.\.\. |[@~] |</?details|[>*_ ]*(?:explanation|rationale|feedback|references?|hint"
    r"|solution|dif|ref|pts|obj|top)[*_]*:)",
    re.IGNORECASE,
)
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|___|={3,}|GROUP|END_GROUP)\s*$")
_MARK_AFTER = re.compile(
    rf"\s+{_TICK}\s*$|\s*[✓✔✅]\ufe0f?\s*$|(?<=[a-z]{{3}})\*\s*$"
    r"|\s*[(\[]correct(?: answer)?[)\]]\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    is_verbatim: bool = False
    """In a block of code or a table, where nothing is a label."""
    is_heading: bool = False

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def emphasis(self) -> frozenset[str]:
        """What is true of all its text, such as `b` for bold."""
        return frozenset("b" if re.fullmatch(r"\*\*[^*]+\*\*", self.text.strip()) else "")

    @property
    def cells(self) -> tuple[tuple[str, ...], ...]:
        """The rows of a table that it holds."""
        text = self.text.strip()
        is_row = text.startswith("|")
        return (tuple(cell.strip(" *") for cell in text.strip("|").split("|")),) * is_row

    def without_emphasis(self, _name: str) -> Self:
        return replace(self, text=self.text.strip()[2:-2])

    def cut(self, start: int, end: int | None = None) -> Self:
        return replace(self, text=self.text[start:end])


class Role(Enum):
    NUMBER = auto()
    OPTION = auto()
    BOX = auto()
    BULLET = auto()
    ANSWER = auto()
    ESSAY = auto()
    SETTING = auto()
    ASIDE = auto()
    """Feedback, an explanation or a source."""
    RULE = auto()
    HEADING = auto()
    TEXT = auto()
    EMPTY = auto()


class Token(NamedTuple):
    role: Role
    line: Line
    rest: Line
    """The line without its label."""
    label: str = ""
    is_marked: bool = False
    """An option marked as right, or a number or heading that can only be a question's."""


def tokens_of(lines: Iterable[Line]) -> list[Token]:
    return [_token(part) for line in lines for part in _options_apart(line)]


def _options_apart(line: Line) -> Iterator[Line]:
    """`a) red   b) green   c) blue` is three lines."""
    starts = [0]
    if not line.is_verbatim and (first := _OPTION.match(line.text)):
        for later in _LATER_OPTION.finditer(line.text, first.end()):
            if ord(later[1]) == ord(first["letter"]) + len(starts):
                starts.append(later.start())
    is_spaced = all(re.search(r"\t|  ", line.text[at - 2 : at]) for at in starts[1:])
    if len(starts) == 1 or not (is_spaced or len(starts) > 2):
        yield line
    else:
        yield from (line.cut(start, end) for start, end in pairwise([*starts, len(line.text)]))


def _token(line: Line) -> Token:
    text = line.text
    if line.is_verbatim or not text.strip():
        return Token(Role.TEXT if line.is_verbatim else Role.EMPTY, line, line)
    if found := _BOX.match(text):
        is_marked = bool((found[1] or found[2] or "").strip())
        return Token(Role.BOX, line, line.cut(found.end()), is_marked=is_marked)
    if found := _NUMBER.match(text):
        is_sure = bool(found[1]) or line.is_heading
        return Token(Role.NUMBER, line, line.cut(found.end()), found[1] or found[2], is_sure)
    if found := _UNNUMBERED.match(text):
        return Token(Role.HEADING, line.cut(found.end()), line, is_marked=True)
    if found := _OPTION.match(text):
        return _marked(
            Token(Role.OPTION, line, line.cut(found.end()), found["label"]), found["tick"]
        )
    if found := _ANSWER.match(text) or _VALUE.match(text):
        return Token(Role.ANSWER, line, line.cut(found.end()))
    if found := _SETTING.match(text):
        return Token(Role.SETTING, line, line.cut(found.end()), found[1].lower())
    for role, pattern in ((Role.ESSAY, _ESSAY), (Role.ASIDE, _ASIDE), (Role.RULE, _RULE)):
        if pattern.match(text):
            return Token(role, line, line)
    if found := _BULLET.match(text):
        return _marked(Token(Role.BULLET, line, line.cut(found.end()), found[1]), None)
    return Token(Role.HEADING if line.is_heading else Role.TEXT, line, line)


def _marked(token: Token, tick: str | None) -> Token:
    """The mark of the right option may also follow its text."""
    if not tick and (after := _MARK_AFTER.search(token.rest.text[-40:])):
        kept = token.rest.cut(0, len(token.rest.text) - len(after[0]))
        if kept.text.strip() and not ("*" in after[0] and "*" in kept.text):
            return token._replace(rest=kept, is_marked=True)
    return token._replace(is_marked=bool(tick))
