"""Moodle's GIFT format."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from practicum.quiz.formats import cloze
from practicum.quiz.formats.collector import DESCRIPTION, ESSAY, Collector, Item, Unmarked
from practicum.quiz.formats.markup import readable
from practicum.quiz.questions import kinds
from practicum.quiz.questions.model import InvalidValue, Question

# An escaped character is parked in a private-use plane while the syntax is read.
_PARKED = 0xF0000
_RESTORE = {_PARKED + ord(mark): mark for mark in "\\~=#{}:"} | {_PARKED + ord("n"): "\n"}
_ESCAPE = re.compile(r"\\([\\~=#{}:n])")
_TITLE = re.compile(r"::(.*?)::", re.DOTALL)
_FORMAT = re.compile(r"\[(html|moodle|plain|markdown)\]")
_OPTION = re.compile(r"(~\s*=|[=~])\s*(?:%(-?\d{1,3}(?:[.,]\d+)?)%)?([^=~#]*)[^=~]*")
_TRUTH = re.compile(r"(t|true|f|false)\s*(#.*)?", re.IGNORECASE | re.DOTALL)
_BRACES = "Put an empty line between questions, and write a brace in the text as \\{ or \\}."


def read_gift(text: str, found: Collector) -> None:
    for line, block in _blocks(_ESCAPE.sub(lambda m: chr(_PARKED + ord(m[1])), text)):
        name = ""
        if title := _TITLE.match(block):
            name, block = title[1].translate(_RESTORE).strip(), block[title.end() :].strip()
        found.take(line, partial(_item, block), name)


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Questions end at an empty line, unless what follows can only be more of the same one."""
    start, lines, after_gap = 0, list[str](), False
    for number, indented in enumerate(map(str.rstrip, text.split("\n")), 1):
        line = indented.lstrip()
        if line.startswith(("//", "$CATEGORY:")):
            after_gap = after_gap or line.startswith("$")
            continue
        if line and after_gap and lines and not line.startswith(tuple("{}=~#")):
            yield start, "\n".join(lines).strip()
            lines = []
        after_gap = not line
        if line:
            start = start if lines else number
            lines.append(indented)
    if lines:
        yield start, "\n".join(lines).strip()


def _item(block: str) -> Item:
    read = partial(_text, declared[1] if (declared := _FORMAT.match(block)) else "moodle")
    pieces = re.split(r"\{([^{}]*)\}", block)
    words, gaps = pieces[::2], [gap.partition("####")[0].strip() for gap in pieces[1::2]]
    # Answers that each end a line are questions with no empty line between them.
    is_run_on = len(gaps) > 1 and all(re.match(r" *(\n|$)", after) for after in words[1:])
    if re.search("[{}]", "".join(words)) or (is_run_on and not cloze.FIELD.match(gaps[0])):
        raise InvalidValue("The question needs exactly one { and one } round its answers.", _BRACES)
    if not gaps:
        return Unmarked(DESCRIPTION, read(block))
    if len(gaps) == 1 and not words[1].strip():
        words.pop()
    stem = read(f" {cloze.GAP} ".join(part.strip(" \t") for part in words))
    if not all(gaps):
        return Unmarked(ESSAY, stem)
    if len(gaps) == 1:
        return _question(stem, gaps[0], read)
    parts = [_question(f"Blank {number}", gap, read) for number, gap in enumerate(gaps, 1)]
    return kinds.with_parts(stem, parts)


def _question(stem: str, answers: str, read: Callable[[str], str]) -> Question:
    if field := cloze.FIELD.fullmatch(answers.translate(_RESTORE)):
        return kinds.with_parts(stem, [cloze.read_field(stem or "Blank", field)])
    if truth := _TRUTH.fullmatch(answers):
        return kinds.true_false(stem, truth[1][0] in "tT")
    if answers.startswith("#"):
        numbers = _credited(answers[1:].partition("~")[0])
        return kinds.numeric(stem, [(cloze.moodle_number(n), credit) for n, credit in numbers])
    if "~" in answers:
        if not answers.startswith(("=", "~")):
            raise InvalidValue("The first option has no mark.", "Start it with = if right, else ~.")
        options = [(read(option), credit) for option, credit in _credited(answers)]
        # Moodle lets several be ticked when no option is marked with =.
        is_single = "=" in answers or sum(credit > 0 for _, credit in options) < 2
        return (kinds.choice if is_single else kinds.multi_select)(stem, options)
    if "=" in answers and "->" in answers:
        pairs = [pair.partition("->") for pair, _ in _credited(answers)]
        return kinds.matching(stem, [(read(a), _text("plain", b)) for a, _, b in pairs])
    typed = [(_text("plain", answer), credit) for answer, credit in _credited(answers)]
    return kinds.short_answer(stem, typed, wildcards=True)


def _credited(answers: str) -> kinds.Credited:
    marked = answers if answers.lstrip().startswith(("=", "~")) else f"={answers}"
    return [
        (text, float(weight.replace(",", ".") or 100 * mark.endswith("=")) / 100)
        for mark, weight, text in _OPTION.findall(marked)
    ]


def _text(text_format: str, source: str) -> str:
    source = source.strip()
    if declared := _FORMAT.match(source):
        source, text_format = source[declared.end() :], declared[1]
    return readable(source.translate(_RESTORE), text_format)
