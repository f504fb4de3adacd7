"""What a written answer earns, for any kind of question."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from unicodedata import normalize

from practicum.quiz.questions.model import FULL, LETTERS, InvalidValue, Kind, Question
from practicum.quiz.questions.numbers import number_readings
from practicum.quiz.questions.options import find_option
from practicum.quiz.questions.text import AS_ASCII, as_exported

_SEPARATORS = ",;|"
_POSITIONS = re.compile(r"[A-Z\d][A-Z\d\s,;/&+|]*")
_ARROW = re.compile(r"[-=]>|→")
_NUMBERED_PART = re.compile(r"(?:^|;\s*)part \d+:", re.IGNORECASE)
_BRACED = re.compile(r"\{([^{}]*)\}")


class Marked(NamedTuple):
    label: str
    """The answer, spelt the same for everyone who gave it."""
    credit: float
    option: int | None = None
    """Which of the question's options or listed answers it is."""
    parts: tuple["Marked", ...] = ()
    """For each part or, in a multi-select, for each option."""
    ticks: frozenset[int] = frozenset()


def mark(question: Question, answer: str) -> Marked | None:
    """None if the answer cannot be read as one to this question."""
    match question.kind:
        case Kind.CHOICE:
            at = named_option(answer, question.options)
            if at is None:
                return None
            return Marked(question.options[at], question.option_credits[at], at)
        case Kind.MULTI_SELECT:
            ticks = _ticks(answer, question)
            return None if ticks is None else mark_ticks(question, ticks)
        case Kind.NUMERIC:
            return _number(question, answer)
        case Kind.SHORT_ANSWER:
            return _words(question, answer)
        case Kind.MATCHING | Kind.ORDERING | Kind.BLANKS:
            return _parts(question, answer)
        case Kind.CALCULATED:
            return None


def named_option(answer: str, options: Sequence[str]) -> int | None:
    """By its text, by what an export makes of that, or else by its letter."""
    for spelling in (str.strip, as_exported):
        given = spelling(answer)
        if given and len(same := [at for at, o in enumerate(options) if spelling(o) == given]) == 1:
            return same[0]
    try:
        return find_option(answer, options)
    except InvalidValue:
        return None


def mark_ticks(question: Question, ticks: set[int]) -> Marked:
    right = set(question.right_options)
    earned = min(max(sum(question.credits[at] for at in ticks), 0), 1)
    credit = float(ticks == right) if question.is_all_or_nothing else earned
    parts = tuple(
        Marked("ticked" if at in ticks else "not ticked", float((at in ticks) == (at in right)))
        for at in range(len(question.options))
    )
    label = ", ".join(LETTERS[at] for at in sorted(ticks))
    return Marked(label, 1 if credit >= FULL else credit, None, parts, frozenset(ticks))


def _ticks(answer: str, question: Question) -> set[int] | None:
    if (by_text := _listed_options(answer, question.options)) is not None:
        return set(by_text)
    positions = answer.strip()[:100].upper().replace(" AND ", " ")
    if not question.has_order or not _POSITIONS.fullmatch(positions):
        return None
    names = re.findall(r"[A-Z]|\d+", positions)
    ticks = {int(name) - 1 if name.isdigit() else LETTERS.index(name) for name in names}
    return ticks if ticks and ticks <= set(range(len(question.options))) else None


def _listed_options(answer: str, options: Sequence[str]) -> list[int] | None:
    """Options may hold the separator themselves, so they are matched from the left."""
    names = [as_exported(option) for option in options]
    rest, found = as_exported(answer.replace("\n", ";")), []
    while rest:
        fits = [
            at
            for at, name in enumerate(names)
            if name and rest.startswith(name) and rest[len(name) : len(name) + 1] in _SEPARATORS
        ]
        if not fits or names.count(names[at := max(fits, key=lambda at: len(names[at]))]) > 1:
            return None
        found.append(at)
        rest = rest[len(names[at]) :].lstrip(_SEPARATORS)
    return found or None


def _number(question: Question, answer: str) -> Marked:
    values = number_readings(answer)
    hits = [
        Marked(f"{value:.12g}", question.credits[at], at)
        for value in values
        for at, (low, high) in enumerate(question.ranges)
        if low - abs(low) * 1e-12 <= value <= high + abs(high) * 1e-12
    ]
    miss = Marked(f"{values[0]:.12g}" if values else " ".join(answer.split()), 0)
    return max(hits, key=lambda hit: hit.credit, default=miss)


def _words(question: Question, answer: str) -> Marked:
    def tidy(text: str) -> str:
        text = " ".join(normalize("NFC", text).translate(AS_ASCII).split())
        return text if question.is_case_sensitive else text.lower()

    given = tidy(answer)
    for at, accepted in enumerate(map(tidy, question.options)):
        if given == accepted or (question.has_wildcards and fnmatchcase(given, _glob(accepted))):
            return Marked(given, question.credits[at], at)
    return Marked(given, 0)


def _glob(accepted: str) -> str:
    """Moodle's only wildcard is a star that has no backslash before it."""
    return re.sub(r"\\(\*)|([?\[])", lambda found: f"[{found[1] or found[2]}]", accepted)


def _parts(question: Question, answer: str) -> Marked | None:
    is_paired = question.kind is Kind.MATCHING and _ARROW.search(answer)
    pieces = _by_prompt(question, answer) if is_paired else _in_order(question, answer)
    if pieces is None:
        return None
    marks = []
    for part, piece in zip(question.parts, pieces, strict=True):
        marked = mark(part, piece) if piece.strip() else Marked("", 0)
        if marked is None:
            return None
        marks.append(marked)
    weights = [part.points or 1 for part in question.parts]
    credit = sum(w * max(m.credit, 0) for w, m in zip(weights, marks, strict=True)) / sum(weights)
    if question.is_all_or_nothing:
        credit = float(credit >= FULL)
    return Marked("; ".join(m.label or "–" for m in marks), credit, parts=tuple(marks))


def _by_prompt(question: Question, answer: str) -> list[str] | None:
    """`prompt=>match,prompt=>match` from Canvas, or `prompt -> match; ...` from Moodle."""
    prompts = [as_exported(_ARROW.sub("→", part.text)) for part in question.parts]
    if len(set(prompts)) < len(prompts) or "" in prompts:
        return None
    names = "|".join(map(re.escape, sorted(prompts, key=len, reverse=True)))
    text = as_exported(_ARROW.sub("→", answer.replace("\\=>", "=>")))
    before, *pairs = re.split(rf"(?:^|[,;])({names})→", text)
    given = dict(zip(pairs[::2], pairs[1::2], strict=True))
    return None if before else [given.get(prompt, "") for prompt in prompts]


def _in_order(question: Question, answer: str) -> list[str] | None:
    listed = _listed_options(answer, question.options) or []
    readings = (
        _NUMBERED_PART.split(answer)[1:],
        _BRACED.findall(answer),
        [question.options[at] for at in listed],
        answer.split(";"),
        [piece.replace("\\,", ",") for piece in re.split(r"(?<!\\),", answer)],
    )
    return next((pieces for pieces in readings if len(pieces) == len(question.parts)), None)
