"""From the outline of a written question to the question: its kind, and its key."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

from practicum.quiz.formats.collector import ESSAY, Collector, Item, Unmarked
from practicum.quiz.formats.typed import TRUTHS, parse_pairs
from practicum.quiz.formats.written.lines import Line, Role, Token, tokens_of
from practicum.quiz.formats.written.outline import Option, Outline, lines_of, outlines_of
from practicum.quiz.questions import kinds
from practicum.quiz.questions.marking import named_option
from practicum.quiz.questions.model import LETTERS, InvalidValue
from practicum.quiz.questions.numbers import parse_number
from practicum.quiz.questions.options import find_options

Join = Callable[[Sequence[Line]], str]
"""Makes one text of lines, as their format has it."""

_LEADING_LETTER = re.compile(r"(?:option )?\(?([a-z])(?:[.):]|\s+[-–—(]|\s*$)\s*(.*)", re.I)
_SEVERAL_LETTERS = re.compile(r"\(?[A-Z][.)]?(?:(?:\s*(?:,|&|and))+\s*\(?[A-Z][.)]?)+(?!\w)", re.I)
_TITLE = re.compile(r"[^?]{0,50}[^?.:]")
_POINTS = re.compile(r"[(\[](\d{1,3}(?:\.\d\d?)?) ?(?:points?|pts?\.?|marks?)[)\]]", re.I)
_STARRED = re.compile(r"\s*\*\s*([^*]+)|([^*]+)\*\s*")
_NO_ONE_ANSWER = re.compile(
    r"\W*((student )?(answers?|responses?) (will |may |can )?var(y|ies)\b.*|varies|open.ended"
    r"|see (the )?(above|below|rubric)|(sample|possible|model) (answer|response)s?\b.*)\W*",
    re.IGNORECASE,
)
_SECOND_HABIT = 5
_HOW_TO_MARK = "Put * before its letter, or end the question with a line such as 'ANSWER: B'."


def read_written(lines: Iterable[Line], join: Join, found: Collector) -> None:
    outlines, settings = outlines_of(tokens := tokens_of(lines))
    found.title = settings.get("quiz title") or _title(tokens, outlines)
    found.shuffles = settings.get("shuffle answers", "").lower() == "true"
    for outline in outlines:
        _take_listed_options(outline)
    for mark in (_mark_by_star, _mark_by_emphasis):
        mark([outline for outline in outlines if outline.options and not outline.has_key])
    for outline in outlines:
        name = outline.settings.get("title") or str(outline.number or "")
        found.take(outline.line, partial(_item, outline, join), name, points=_points(outline))


def _title(tokens: list[Token], outlines: list[Outline]) -> str:
    """A heading at the very top, unless it is the first question's."""
    top = next((token for token in tokens if token.role is not Role.EMPTY), None)
    is_title = top and top.line.is_heading and outlines and top.line.number < outlines[0].line
    return top.line.text.strip(" *")[:200] if top and is_title else ""


def _points(outline: Outline) -> float | None:
    prose = (token.line.text for token in outline.stem if not token.line.is_verbatim)
    stated = [points for text in prose for points in _POINTS.findall(text)]
    usual = stated[0] if len(stated) == 1 else outline.section_points
    return parse_number(outline.settings.get("points", usual))


def _take_listed_options(outline: Outline) -> None:
    """With no lettered options, a list that ends the question's text holds them."""
    if outline.options or outline.is_essay:
        return
    listed = [
        at for at, t in enumerate(outline.stem) if at and t.role in (Role.BULLET, Role.NUMBER)
    ]
    if not listed:
        return
    label = outline.stem[listed[0]].label
    items = [outline.stem[at] for at in listed]
    if label in "-+*•":  # other marks begin feedback
        items = [token for token in items if token.label == label]
    offers_choice = re.search(r"(?i)\bwhich\b", outline.stem[0].line.text) and len(items) > 2
    is_short_answer = label == "*" and outline.key is None and not offers_choice
    if len(items) > 1 or is_short_answer:
        outline.options = [Option(token._replace(label="")) for token in items]
        del outline.stem[listed[0] :]
        if is_short_answer and not outline.has_key and not _emphasised(outline):
            outline.settings.setdefault("type", "F")


def _emphasised(outline: Outline) -> set[str]:
    """The kinds of emphasis that some of its options have, and others lack."""
    styles = [option.token.rest.emphasis for option in outline.options]
    return set(frozenset.union(*styles) - frozenset.intersection(*styles))


def _mark_by_star(unkeyed: list[Outline]) -> None:
    """Word's automatic letters come before any star. `*p` may be code, so it takes a habit."""
    starred = []
    for outline in unkeyed:
        found = [(o, m) for o in outline.options if (m := _STARRED.fullmatch(o.token.rest.text))]
        if 0 < len(found) < len(outline.options):
            starred.append(found)
    for option, star in chain(*starred) if len(starred) >= len(unkeyed) / 2 else ():
        text = option.token.rest.cut(*star.span(1 if star[1] else 2))
        option.token = option.token._replace(rest=text, is_marked=True)


def _mark_by_emphasis(unkeyed: list[Outline]) -> None:
    """Bold or highlighted options are the keys, if that is the document's habit.

    A bank that was pasted together may have another habit in its remaining questions.
    """
    fewest = 1
    while habits := Counter(name for outline in unkeyed for name in sorted(_emphasised(outline))):
        [(name, uses)] = habits.most_common(1)
        if uses < max(fewest, len(unkeyed) / 2):
            return
        for outline in unkeyed:
            for option in outline.options if name in _emphasised(outline) else ():
                if name in (text := option.token.rest).emphasis:
                    option.token = option.token._replace(
                        rest=text.without_emphasis(name), is_marked=True
                    )
        unkeyed, fewest = [outline for outline in unkeyed if not outline.has_key], _SECOND_HABIT


def _item(outline: Outline, join: Join) -> Item:
    stem, kind = _stem(outline, join), outline.settings.get("type", "").upper()
    options = [join([o.token.rest, *lines_of(o.more)]) for o in outline.options]
    key = re.sub(r"\*\*|__+", "", outline.key or "").strip()
    if not stem:
        raise InvalidValue("No question comes before this line.", "Add its text above.")
    if not options and _NO_ONE_ANSWER.fullmatch(key):
        return Unmarked(ESSAY, stem)
    if (outline.is_essay and not key) or kind == "E":
        return Unmarked(ESSAY, stem)
    if kind in ("F", "S", "FB"):
        return kinds.short_answer(stem, [(option, 1) for option in options])
    if not options:
        return _typed(stem, key)
    if not outline.has_key or (_NO_ONE_ANSWER.fullmatch(key) and parse_pairs(options)):
        is_paired = kind == "MT" or re.search(r"(?i)\bmatch", stem)
        if is_paired and (pairs := parse_pairs(options)):
            return kinds.matching(stem, pairs)
        raise InvalidValue("No option is marked as right.", _HOW_TO_MARK)
    letters = "".join(option.letter for option in outline.options)
    if key and not LETTERS.startswith(letters):
        message = f"The options are lettered {', '.join(letters[:20])}."
        raise InvalidValue(message, "Letter them A, B, C and so on, in order.")
    right = _right_options(outline, key, options)
    build = kinds.ticked if kind in ("MA", "MR") else kinds.choice_or_ticked
    return build(stem, [(option, float(at in right)) for at, option in enumerate(options)])


def _stem(outline: Outline, join: Join) -> str:
    tokens = outline.stem
    asides = [at for at, token in enumerate(tokens) if at and token.role is Role.ASIDE]
    tokens = tokens[: min(asides, default=len(tokens))]
    # A short heading above the question's text is only a title.
    is_heading = tokens and tokens[0].role is Role.HEADING and not tokens[0].is_marked
    is_title = is_heading and _TITLE.fullmatch(tokens[0].line.text.strip())
    if is_title and any(t.role is Role.TEXT and not t.line.is_verbatim for t in tokens[1:]):
        tokens = tokens[1:]
    return join(lines_of([token for token in tokens if token.role is not Role.RULE]))


def _typed(stem: str, key: str) -> Item:
    if not key or len(key.split()) > 12:  # a model answer, which no machine could mark against
        return Unmarked(ESSAY if key else "no options", stem)
    if key.casefold().rstrip(".") in TRUTHS:
        return kinds.true_false(stem, key[0] in "tT")
    if re.fullmatch(r"[A-Ea-e][.)]?", key):
        fix = "Give each option a line of its own, starting with A), B) and so on."
        raise InvalidValue(f"The key is {key}, but the question has no options.", fix)
    return kinds.numeric_or_short(stem, re.split(r"\s*\|\s*", key.strip("`")))


def _right_options(outline: Outline, key: str, options: list[str]) -> set[int]:
    marked = {at for at, option in enumerate(outline.options) if option.token.is_marked}
    if not key:
        return marked
    try:
        named = _named(key, options)
    except InvalidValue:
        if marked:
            return marked  # the line explains the answer, and does not name it
        raise
    if marked and marked != named:
        raise InvalidValue("The marked option and the answer line disagree.", "Make them agree.")
    return named


def _named(key: str, options: list[str]) -> set[int]:
    letters = LETTERS[: len(options)]
    if several := _SEVERAL_LETTERS.match(key):
        names = re.findall(r"\b[A-Z]\b", several[0].upper())
        if set(names) <= set(letters):
            return set(map(letters.index, names))
    if (lead := _LEADING_LETTER.fullmatch(key)) and lead[1].upper() in letters:
        at = letters.index(lead[1].upper())
        if lead[2] not in options or options[at] == lead[2]:
            return {at}
    if (by_text := named_option(key.rstrip("."), options)) is not None:
        return {by_text}
    with suppress(ValueError):
        if 0 < int(key) <= len(options):
            return {int(key) - 1}
    return set(find_options(key, options))
