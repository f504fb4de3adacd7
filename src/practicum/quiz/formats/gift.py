"""Moodle's GIFT format."""

import re
from collections.abc import Iterator

from practicum.quiz.formats.collector import DESCRIPTION, SEVERAL_ANSWERS, Collector
from practicum.quiz.formats.markup import readable
from practicum.quiz.formats.typed import TRUE_FALSE

# An escaped character is parked in a private-use plane while the syntax is read.
_PARKED = 0xF0000
_RESTORE = {_PARKED + ord(mark): mark for mark in "\\~=#{}:"} | {_PARKED + ord("n"): "\n"}
_ESCAPE = re.compile(r"\\([\\~=#{}:n])")
_TITLE = re.compile(r"::(.*?)::")
_FORMAT = re.compile(r"\[(html|moodle|plain|markdown)\]")
_OPTION = re.compile(r"([=~])\s*(?:%(-?\d+(?:[.,]\d+)?)%)?([^=~#]*)[^=~]*")
_TRUTH = re.compile(r"(t|true|f|false)\s*(#.*)?", re.IGNORECASE)


def read_gift(text: str, found: Collector) -> None:
    for line, block in _blocks(_ESCAPE.sub(lambda m: chr(_PARKED + ord(m[1])), text)):
        _read_question(line, block, found)


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Questions end at an empty line, unless what follows can only be more of the same one."""
    start, lines, after_gap = 0, list[str](), False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith(("//", "$CATEGORY:")):
            continue
        if line and after_gap and lines and not line.startswith(tuple("{}=~#")):
            yield start, " ".join(lines)
            lines = []
        after_gap = not line
        if line:
            start = start if lines else number
            lines.append(line)
    if lines:
        yield start, " ".join(lines)


def _read_question(line: int, block: str, found: Collector) -> None:
    name = ""
    if title := _TITLE.match(block):
        name, block = title[1].translate(_RESTORE).strip(), block[title.end() :].strip()
    text_format = declared[1] if (declared := _FORMAT.match(block)) else "moodle"
    before, _, rest = block.partition("{")
    answers, _, after = rest.partition("}")
    wording = f"{before.strip()} _____ {after.strip()}" if after.strip() else before
    stem = _text(wording, text_format)
    braces = "".join(re.findall("[{}]", block))
    answers = answers.partition("####")[0].strip()
    if not braces:
        found.skip(line, DESCRIPTION, stem, name)
    elif braces != "{}":
        fix = r"Put an empty line between questions, and write a brace in the text as \{ or \}."
        found.reject(line, "The question needs exactly one { and one } round its answers.", fix)
    elif truth := _TRUTH.fullmatch(answers):
        found.add(line, stem, TRUE_FALSE, key=truth[1], id=name)
    elif kind := _other_kind(answers):
        found.skip(line, kind, stem, name)
    elif not answers.startswith(("=", "~")):
        found.reject(line, "The first option has no mark.", "Start it with = if right, else ~.")
    else:
        options = [
            (_text(option, text_format), float(weight.replace(",", ".") or 100 * (mark == "=")))
            for mark, weight, option in _OPTION.findall(answers)
        ]
        credits = [credit for _, credit in options if credit > 0]
        if len(credits) > 1 and max(credits) < 100:
            found.skip(line, SEVERAL_ANSWERS, stem, name)
        else:
            found.add_by_credit(line, name, stem, options)


def _other_kind(answers: str) -> str:
    if not answers:
        return "essay"
    if answers.startswith("#"):
        return "numerical"
    if "~" in answers:
        return ""
    return "matching" if "->" in answers else "short answer"


def _text(source: str, text_format: str) -> str:
    source = source.strip()
    if declared := _FORMAT.match(source):
        source, text_format = source[declared.end() :], declared[1]
    return readable(source.translate(_RESTORE), text_format)
