"""Blackboard's upload format: one question to a line, with tabs between its parts."""

import re
from collections.abc import Callable
from functools import partial
from itertools import groupby

from practicum.quiz.formats.collector import ESSAY, Collector, Item, Unmarked
from practicum.quiz.formats.markup import SURELY_HTML, from_html
from practicum.quiz.questions import kinds
from practicum.quiz.questions.model import InvalidValue, Question
from practicum.quiz.questions.numbers import parse_accepted

_UNMARKED = {"ESS": ESSAY, "SR": ESSAY, "FIL": "file upload", "OP": "opinion",
             "JUMBLED_SENTENCE": "jumbled sentence", "QUIZ_BOWL": "quiz bowl"}  # fmt: skip
_ENTITY = re.compile(r"&#?\w{1,10};")


def is_blackboard(text: str) -> bool:
    lines = [line for line in text[:200_000].split("\n") if line.strip()]
    known = sum(
        "\t" in line and line.partition("\t")[0].strip().upper() in _READERS | _UNMARKED
        for line in lines
    )
    return known > 0 and known >= len(lines) / 2


def read_blackboard(text: str, found: Collector) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            found.take(number, partial(_item, line))


def _item(line: str) -> Item:
    code, stem, *cells = map(_cell, (line.rstrip() + "\t").split("\t"))
    if code.upper() in _UNMARKED:
        return Unmarked(_UNMARKED[code.upper()], stem)
    if code.upper() not in _READERS:
        fix = "Start each line with a code such as MC, TF or NUM, and keep a question on one line."
        raise InvalidValue(f"'{code[:30]}' is not a kind of question.", fix)
    return _READERS[code.upper()](stem, cells[:-1])


def _cell(cell: str) -> str:
    cell = cell.strip()
    if re.fullmatch(r'"(?:[^"]|"")*+"', cell) and re.search('[,"]', cell[1:-1]):
        cell = cell[1:-1].replace('""', '"')  # as Excel saves it
    return from_html(cell) if SURELY_HTML.search(cell) or _ENTITY.search(cell) else cell


def _pairs(cells: list[str]) -> list[tuple[str, str]]:
    if len(cells) % 2:
        raise InvalidValue("The answers do not come in pairs.", "Look for a lost or a stray tab.")
    return list(zip(cells[::2], cells[1::2], strict=True))


def _options(cells: list[str]) -> kinds.Credited:
    pairs = _pairs(cells)
    if strange := [mark for _, mark in pairs if mark.lower() not in ("correct", "incorrect")]:
        fix = "Follow each option with a tab and 'correct' or 'incorrect'."
        raise InvalidValue(f"An option is marked '{strange[0][:30]}'.", fix)
    return [(option, float(mark.lower() == "correct")) for option, mark in pairs]


def _true_false(stem: str, cells: list[str]) -> Question:
    if [cell.lower() for cell in cells] not in (["true"], ["false"]):
        raise InvalidValue("The answer is neither true nor false.", "End the line with one.")
    return kinds.true_false(stem, cells[0].lower() == "true")


def _blanks(stem: str, cells: list[str]) -> Question:
    """Each blank's name, then its answers. An empty cell comes between blanks."""
    blanks = [list(group) for is_filled, group in groupby(cells, bool) if is_filled]
    parts = [kinds.short_answer(name, [(a, 1) for a in answers]) for name, *answers in blanks]
    return kinds.with_parts(stem, parts)


_READERS: dict[str, Callable[[str, list[str]], Question]] = {
    "MC": lambda stem, cells: kinds.choice(stem, _options(cells)),
    "MA": lambda stem, cells: kinds.ticked(stem, _options(cells)),
    "TF": _true_false,
    "NUM": lambda stem, cells: kinds.numeric(stem, [(parse_accepted("±".join(cells)), 1)]),
    "FIB": lambda stem, cells: kinds.short_answer(stem, [(answer, 1) for answer in cells]),
    "FIB_PLUS": _blanks,
    "MAT": lambda stem, cells: kinds.matching(stem, _pairs(cells)),
    "ORD": kinds.ordering,
}
