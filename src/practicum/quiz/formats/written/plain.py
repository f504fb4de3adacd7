"""Written questions in a text file: Aiken, starred text or Markdown."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import dedent

from practicum.quiz.formats.collector import Collector
from practicum.quiz.formats.markup import from_markdown
from practicum.quiz.formats.pictures import FindPicture
from practicum.quiz.formats.written.lines import Line, Role, tokens_of
from practicum.quiz.formats.written.questions import read_written

_FENCE = re.compile(r"\s*(?:[-+*] +(?:\[.\] +)?|\*?[a-zA-Z][.)] +)?(`{3,}|~{3,})([^`]*)$")
_HEADING = re.compile(r" {0,3}#{1,6}\s+")
_BOLD_LABEL = re.compile(
    r"^(\s*(?:[-+] +)?)\*\*((?:Q(?:uestion)? ?\d{1,5}[.):]?|\d{1,5}[.)]|\(?[a-z][.):]))"
    r"(?:\s+([^*]*?))?\*\*\s*",
    re.IGNORECASE,
)
_SPOILER = re.compile(r"^\s*+(?:<details[^<>]*>)?\s*+<summary[^<>]*>.*?</summary>\s*+(?=\S)")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n| .*\n)+---\n")
_SURELY_MARKDOWN = re.compile(r"`[^`]+`|!\[[^\[\]]*\]\(|\*\*\w[^*]*\*\*")


def read_plain(text: str, found: Collector) -> None:
    read_written(_lines(text, False), partial(_join, False, found.find_picture), found)


def read_markdown(text: str, found: Collector) -> None:
    text = _FRONT_MATTER.sub(lambda front: "\n" * front[0].count("\n"), text)
    read_written(_lines(text, True), partial(_join, True, found.find_picture), found)


def count_keys(text: str) -> int:
    """Roughly how many written questions the text holds."""
    tokens = tokens_of(_lines(text[:200_000], False))
    roles = [token.role for token in tokens]
    keys = sum(t.is_marked and t.role is not Role.NUMBER for t in tokens) + roles.count(Role.ANSWER)
    has_answers = any(token.role is Role.OPTION or token.label == "*" for token in tokens)
    return keys or int(Role.NUMBER in roles and has_answers)


def _lines(text: str, is_markdown: bool) -> Iterator[Line]:
    fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        marks = _FENCE.match(line)
        if fence:
            yield Line(number, line, is_verbatim=True)
            fence = "" if marks and marks[1].startswith(fence) and not marks[2].strip() else fence
        elif marks:
            fence = marks[1]
            if label := line[: marks.start(1)].rstrip():
                yield Line(number, label)
            yield Line(number, " " * marks.start(1) + line[marks.start(1) :], is_verbatim=True)
        else:
            heading = _HEADING.match(line) if is_markdown else None
            line = line[heading.end() :] if heading else _SPOILER.sub("", line, count=1)
            yield Line(number, _BOLD_LABEL.sub(_label_first, line), is_heading=bool(heading))


def _label_first(found: re.Match[str]) -> str:
    return f"{found[1]}{found[2]} " + (f"**{found[3]}** " if found[3] else "")


def _join(is_markdown: bool, find: FindPicture, lines: Sequence[Line]) -> str:
    if not lines:
        return ""
    first, *rest = (line.text.rstrip() for line in lines)
    below = "\n".join(rest)
    if is_markdown or _SURELY_MARKDOWN.search(f"{first}\n{below}"):
        return from_markdown(f"{first.strip()}\n{dedent(below)}", find)
    # Lines that line up under the first are only wrapped. Others may be a block of code.
    return f"{first}\n{below if first.endswith(':') and len(rest) == 1 else dedent(below)}".strip()
