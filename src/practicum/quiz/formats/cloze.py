"""Moodle's embedded answers, such as `{1:SHORTANSWER:=Paris~%50%Pariss}`."""

import re
from collections.abc import Callable
from dataclasses import replace
from html import unescape

from practicum.quiz.formats.markup import readable
from practicum.quiz.questions import kinds
from practicum.quiz.questions.model import InvalidValue, Question
from practicum.quiz.questions.numbers import Accepted, around, between, parse_number

GAP = "_____"
FIELD = re.compile(r"(\d{0,6}):([A-Z_]{2,20}):((?:[^\\}]|\\.)*+)", re.DOTALL)
_EMBEDDED = re.compile(rf"\{{{FIELD.pattern}\}}", re.DOTALL)
_ANSWER = re.compile(r"\s*(=|%(-?\d{1,3}(?:[.,]\d+)?)%)?(.*)", re.DOTALL)


def read_cloze(source: str, read_text: Callable[[str], str]) -> Question:
    fields = enumerate(_EMBEDDED.finditer(source), 1)
    parts = [read_field(f"Blank {number}", field) for number, field in fields]
    if not parts:
        fix = "Write each like {1:SHORTANSWER:=Paris}."
        raise InvalidValue("This cloze question has no embedded answer.", fix)
    return kinds.with_parts(read_text(_EMBEDDED.sub(GAP, source)), parts)


def read_field(name: str, field: re.Match[str]) -> Question:
    weight, kind, body = field.groups()
    answers = []
    for written in re.split(r"(?<!\\)~", body):
        found = _ANSWER.fullmatch(re.split(r"(?<![\\&])#", written)[0])
        if found and (text := re.sub(r"\\([}#~/\"\\])", r"\1", found[3]).strip()):
            credit = float((found[2] or "0").replace(",", ".")) / 100 + (found[1] == "=")
            answers.append((text, credit))
    return replace(_part(name, kind, answers), points=float(weight or 1))


def _part(name: str, kind: str, answers: kinds.Credited) -> Question:
    if kind in ("NUMERICAL", "NM"):
        return kinds.numeric(name, [(moodle_number(text), credit) for text, credit in answers])
    if kind.startswith(("SHORTANSWER", "SA", "MW")):
        typed = [(unescape(text), credit) for text, credit in answers]
        return kinds.short_answer(name, typed, case=kind.endswith("C"), wildcards=True)
    options = [(readable(unescape(text), "moodle"), credit) for text, credit in answers]
    if kind.startswith(("MULTIRESPONSE", "MR")):
        return kinds.ticked(name, options)
    if kind.startswith(("MULTICHOICE", "MC")):
        return kinds.choice(name, options)
    fix = "Use SHORTANSWER, NUMERICAL, MULTICHOICE or MULTIRESPONSE."
    raise InvalidValue(f"'{kind}' is not a kind of embedded answer.", fix)


def moodle_number(text: str) -> Accepted | None:
    """`3.14:0.01` or `1..5`. A comma is a decimal mark."""
    first, mark, second = text.replace(",", ".").partition(".." if ".." in text else ":")
    value, other = parse_number(first), parse_number(second.strip() or "0")
    if value is None or other is None:
        return None
    return between(value, other) if mark == ".." else around(value, other)
