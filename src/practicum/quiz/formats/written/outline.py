"""Dividing a written quiz into its questions, each with its options and its answer line."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile

from practicum.quiz.formats.written.key_list import without_key_list
from practicum.quiz.formats.written.lines import Line, Role, Token

_ANSWERING = (Role.OPTION, Role.BOX, Role.ANSWER, Role.ESSAY)
_SECTION = re.compile(r"\W*(part|section) (\d\d?|[a-z]|[ivx]+)\b.*", re.IGNORECASE)
_POINTS_EACH = re.compile(r"(\d{1,3}(?:\.\d\d?)?) ?(?:points?|pts?\.?|marks?) each", re.IGNORECASE)
_LINK = re.compile(r"\s*\[[^\[\]]*\]\(\S*\)\s*")


@dataclass
class Option:
    token: Token
    more: list[Token] = field(default_factory=list)

    @property
    def letter(self) -> str:
        return self.token.label.strip("().:").upper()


@dataclass
class Outline:
    """One question. `number` is the one written before it, if any is."""

    line: int
    number: int | None
    stem: list[Token]
    settings: dict[str, str]
    options: list[Option] = field(default_factory=list)
    key: str | None = None
    is_essay: bool = False
    section_points: str = ""
    """From a line above it, such as "2 points each"."""

    @property
    def is_answered(self) -> bool:
        return bool(self.options) or self.key is not None or self.is_essay

    @property
    def has_key(self) -> bool:
        return bool(self.key) or any(option.token.is_marked for option in self.options)


def outlines_of(tokens: list[Token]) -> tuple[list[Outline], dict[str, str]]:
    """The questions, and the settings of the whole quiz."""
    tokens, keys = without_key_list(tokens)
    reader = _Reader(tokens)
    for at, token in enumerate(tokens):
        reader.read(at, token)
    reader.finish_options()
    outlines = reader.outlines
    for outline in outlines:
        if listed := keys.get(outline.number or 0):
            outline.key = outline.key or listed[0]
            del listed[0]
    # Among numbered questions, lettered lines with no key belong to an explanation.
    numbered = sum(outline.number is not None for outline in outlines)
    is_whole = numbered > len(outlines) / 2
    outlines = [
        o
        for o in outlines
        if o.number is not None
        or (o.has_key and o.options)
        or not (is_whole or (numbered and not o.stem))
    ]
    return outlines, reader.quiz_settings


class _Reader:
    def __init__(self, tokens: list[Token]) -> None:
        self.outlines: list[Outline] = []
        self.quiz_settings: dict[str, str] = {}
        self._settings: dict[str, str] = {}
        self._loose: list[Token] = []
        """The lines since the last option or answer: its feedback, or the next question."""
        self._is_between_sections = False
        self._section_points = ""
        self._margin = 0
        self._listed = 0
        """The last number of a list inside a question or its explanation."""
        self._leads_to_answers = _leading_to_answers(tokens)
        leaders = (t for at, t in enumerate(tokens) if self._leads_to_answers[at])
        starts = (t for t in leaders if t.role in (Role.NUMBER, Role.HEADING))
        styles = Counter((token.role, token.is_marked) for token in starts)
        habit = max(styles, key=styles.__getitem__, default=None)
        self._numbers_are_plain = habit == (Role.NUMBER, False)
        self._uses_headings = habit is not None and habit[0] is Role.HEADING

    @property
    def _open(self) -> Outline | None:
        """The question whose text is still being read."""
        last = self.outlines[-1] if self.outlines else None
        return last if last and not (last.is_answered or self._is_between_sections) else None

    def read(self, at: int, token: Token) -> None:
        if token.role is Role.NUMBER and token.line.is_heading and self._numbers_are_plain:
            token = token._replace(role=Role.HEADING)  # a numbered section
        if token.role in (Role.HEADING, Role.TEXT) and not self._leads_to_answers[at]:
            self._note_section(token.line)
        if token.role is Role.NUMBER and self._starts_question(at, token):
            self._begin(token.line.number, int(token.label), [token._replace(line=token.rest)])
        elif token.role is Role.HEADING and self._heads_question(at):
            self._begin(token.line.number, None, [token])
        elif token.role is Role.SETTING and (not self._open or token.label == "points"):
            self._setting(token)
        elif not (token.role in _ANSWERING and self._answering(token)):
            self._text(token)

    def _note_section(self, line: Line) -> None:
        """A section's title ends a question whose key is elsewhere, and may give the points."""
        if line.is_verbatim:
            return
        is_titled = _SECTION.fullmatch(line.text)
        is_heading = line.is_heading and not self._uses_headings
        if is_heading or (is_titled and (line.emphasis or not self._open)):
            self._is_between_sections |= bool(is_titled) or self._numbers_are_plain
            self._section_points = ""
        if not self._open and (each := _POINTS_EACH.search(line.text)):
            self._section_points = each[1]

    def _text(self, token: Token) -> None:
        last = self.outlines[-1] if self.outlines else None
        if self._open:
            self._open.stem.append(token)
        elif last and last.key == "" and token.role in (Role.TEXT, Role.BULLET):
            last.key = token.rest.text.strip()  # on the line after "Answer:"
        else:
            self._loose.append(token)

    def _setting(self, token: Token) -> None:
        is_of_quiz = token.label in ("quiz title", "shuffle answers")
        settings = self.quiz_settings if is_of_quiz else self._settings
        if self._open and not any(t.role is Role.BULLET for t in self._open.stem):
            settings = self._open.settings
        settings[token.label] = token.rest.text.strip()

    def _heads_question(self, at: int) -> bool:
        is_inside = self._open and self._open.number is not None and not self._uses_headings
        return self._leads_to_answers[at] and not is_inside

    def _starts_question(self, at: int, token: Token) -> bool:
        number, leads = int(token.label), self._leads_to_answers[at]
        last = next((o.number for o in reversed(self.outlines) if o.number is not None), 0)
        goes_on = self._listed and number == self._listed + 1
        if token.is_marked:
            starts = True
        elif not self._numbers_are_plain:
            starts = leads and number == last + 1 > 1 and not (goes_on or self._open)
        elif self._open and self._open.number is not None:
            is_nested = token.line.indent > self._margin + 1
            starts = not (goes_on or is_nested) and (leads or number == last + 1)
        else:
            starts = leads or (number == last + 1 and not goes_on)
        self._margin = token.line.indent if starts else self._margin
        self._listed = 0 if starts else number
        if starts and number == 1 and leads and last > 1 and len(self.outlines) == last:
            has_questions = any(outline.is_answered for outline in self.outlines)
            self.outlines = self.outlines if has_questions else []  # numbered instructions
        return starts

    def _begin(self, line: int, number: int | None, stem: list[Token]) -> None:
        self.finish_options()
        self._loose = []
        self.outlines.append(Outline(line, number, stem, self._settings))
        self.outlines[-1].section_points = self._section_points
        self._settings, self._is_between_sections = {}, False

    def _answering(self, token: Token) -> bool:
        """False if the line only looks like an option or an answer."""
        if token.role is Role.ESSAY:
            if asking := self._open:
                asking.is_essay = True
            return bool(asking)
        if token.role is not Role.ANSWER:
            return self._option(token)
        if not self.outlines or self.outlines[-1].key is not None:
            self._begin_from_loose(token)
        self.finish_options()
        self._loose = []
        self.outlines[-1].key = token.rest.text.strip()
        return True

    def _option(self, token: Token) -> bool:
        option, last = Option(token), self.outlines[-1] if self.outlines else None
        if last and last.options and last.key is None and self._continues(last, option):
            last.options[-1].more = list(takewhile(lambda t: t.role is not Role.ASIDE, self._loose))
        elif option.letter not in ("A", ""):
            return False
        elif last and last.options and self._were_statements(last, option):
            last.stem += [t for o in last.options for t in (o.token, *o.more)] + self._loose
            last.options = []
        elif not self._open:
            self._begin_from_loose(token)
        self.outlines[-1].options.append(option)
        self._loose, self._listed = [], 0
        return True

    def _continues(self, last: Outline, option: Option) -> bool:
        previous = last.options[-1]
        prose = (t.line for t in self._loose if t.role is Role.TEXT and not t.line.is_verbatim)
        if option.token.role is not previous.token.role:
            return False
        if option.token.role is Role.BOX:
            return last.number is not None or all(line.indent for line in prose)
        is_next = ord(option.letter) == ord(previous.letter) + 1
        return is_next or (option.letter != "A" and not next(prose, None))

    def _were_statements(self, last: Outline, option: Option) -> bool:
        """Lettered lines in the question's own text, which the real options follow."""
        is_other_style = last.options[0].token.label != option.token.label
        return is_other_style and not last.has_key and last.number is not None

    def _begin_from_loose(self, token: Token) -> None:
        """A question with no number is the text since the last one, less any explanation."""
        self.finish_options()
        paragraphs: list[list[Token]] = [[]]
        for loose in self._loose:
            if loose.role in (Role.RULE, Role.HEADING):
                paragraphs = [[]]
            elif loose.role is Role.EMPTY:
                paragraphs.append([loose])
            else:
                paragraphs[-1].append(loose)
        kept = [list(takewhile(lambda t: t.role is not Role.ASIDE, p)) for p in paragraphs]
        kept = [p for p in kept if any(t.role is not Role.EMPTY for t in p)]
        if not self.outlines and kept[1:] and kept[0][-1].line.text.rstrip()[-1:].isalnum():
            del kept[0]  # a title
        if not kept:  # an explanation ran straight on into the question
            kept = [[t] for t in self._loose[-1:] if t.role is Role.TEXT]
        stem = list(dropwhile(lambda t: t.role is Role.EMPTY, (t for p in kept for t in p)))
        self._loose = []
        self._begin((stem[0] if stem else token).line.number, None, stem)

    def finish_options(self) -> None:
        """Gives the last option the lines below it: indented ones, or a block as others have."""
        last = self.outlines[-1] if self.outlines else None
        if not last or not last.options or last.key is not None or last.options[-1].more:
            return
        option = last.options[-1]
        has_code = not option.token.rest.text.strip() or any(
            token.line.is_verbatim or token.role is Role.NUMBER
            for other in last.options
            for token in other.more
        )
        below = list(dropwhile(lambda token: token.role is Role.EMPTY, self._loose))
        if has_code:
            option.more = list(takewhile(lambda t: t.role in (Role.TEXT, Role.NUMBER), below))
        else:
            depth = option.token.line.indent
            is_near = bool(below) and below[0] is self._loose[0]
            deeper = takewhile(lambda t: t.role is Role.TEXT and t.line.indent > depth, below)
            option.more = [t for t in deeper if is_near and not _LINK.fullmatch(t.line.text)]
        self._loose = below[len(option.more) :] if option.more else self._loose


def _leading_to_answers(tokens: list[Token]) -> list[bool]:
    """For each line, whether options or an answer come before the next number or heading."""
    leads, below_heading, is_starred, result = False, False, False, []
    for token in reversed(tokens):
        is_heading = token.role is Role.HEADING or (token.role is Role.NUMBER and token.is_marked)
        # A heading's own question may hold a numbered list, so that does not end its reach.
        result.append(below_heading if token.is_marked and is_heading else leads)
        result[-1] |= is_starred and token.role is Role.NUMBER  # typed answers, as in text2qti
        below_heading = below_heading and not is_heading
        is_bullet = token.role is Role.BULLET
        if token.role in _ANSWERING or (is_bullet and (token.is_marked or token.rest.emphasis)):
            leads = below_heading = True
        elif token.role in (Role.NUMBER, Role.HEADING):
            leads = is_starred = False
        is_starred = is_starred or (is_bullet and token.label == "*" and not token.line.indent)
    return result[::-1]


def lines_of(tokens: list[Token]) -> list[Line]:
    return [token.line for token in tokens]
