"""Moodle's XML export."""

import re
from base64 import b64decode
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from xml.etree.ElementTree import Element

from practicum.quiz.formats import cloze
from practicum.quiz.formats.collector import Collector, Item, Unmarked
from practicum.quiz.formats.markup import readable
from practicum.quiz.formats.pictures import data_uri, file_of
from practicum.quiz.formats.xml_tree import line_of, number_in
from practicum.quiz.questions import kinds
from practicum.quiz.questions.model import InvalidValue, Question

_NUMBERED_GAP = re.compile(r"\[\[(\d{1,4})\]\]")


def read_moodle_xml(root: Element, found: Collector) -> None:
    for question in root.iter("question"):
        if question.get("type") != "category":
            found.take(
                line_of(question),
                partial(_item, question),
                question.findtext("name/text", "").strip(),
                points=number_in(question.findtext("defaultgrade")) or None,
                is_shuffled=_is_set(question, "shuffleanswers"),
            )


def _item(question: Element) -> Item:
    kind = question.get("type", "unknown")
    if kind in ("cloze", "multianswer"):
        holder = question.find("questiontext")
        return cloze.read_cloze(_source(holder), partial(_text, holder))
    stem = _text(question.find("questiontext"))
    return _READERS[kind](stem, question) if kind in _READERS else Unmarked(kind, stem)


def _is_set(question: Element, tag: str) -> bool:
    return question.findtext(tag, "").strip().lower() in ("true", "1")


def _source(holder: Element | None) -> str:
    text = None if holder is None else holder.find("text")
    return "" if text is None else "".join(text.itertext()).strip()


def _text(holder: Element | None, source: str | None = None) -> str:
    if holder is None:
        return ""

    def find(address: str) -> str | None:
        name = file_of(address).name
        file = next((file for file in holder.findall("file") if file.get("name") == name), None)
        try:
            return None if file is None else data_uri(name, b64decode(file.text or ""))
        except ValueError:
            return None

    return readable(source or _source(holder), holder.get("format", "moodle"), find)


def _answers(question: Element, read: Callable[[Element], str] = _text) -> kinds.Credited:
    return [(read(a), number_in(a.get("fraction")) / 100) for a in question.findall("answer")]


def _multichoice(stem: str, question: Element) -> Question:
    is_multiple = question.findtext("single", "").strip().lower() in ("false", "0")
    return (kinds.multi_select if is_multiple else kinds.choice)(stem, _answers(question))


def _true_false(stem: str, question: Element) -> Question:
    """Moodle shows True first, whatever the file's order."""
    options = ((text.capitalize(), credit) for text, credit in _answers(question))
    return kinds.choice(stem, sorted(options, reverse=True))


def _short_answer(stem: str, question: Element) -> Question:
    answers, case = _answers(question, _source), _is_set(question, "usecase")
    return kinds.short_answer(stem, answers, case=case, wildcards=True)


def _numerical(stem: str, question: Element) -> Question:
    answers = _answers(question, lambda a: f"{_source(a)}:{a.findtext('tolerance', '')}")
    listed = [(text, credit) for text, credit in answers if not text.startswith("*")]
    return kinds.numeric(stem, [(cloze.moodle_number(text), credit) for text, credit in listed])


def _calculated(stem: str, question: Element) -> Question:
    formulas = [formula for formula, credit in _answers(question, _source) if credit > 0]
    return kinds.calculated(stem, formulas)


def _matching(stem: str, question: Element) -> Question:
    pairs = [(_text(s), _text(s.find("answer"))) for s in question.findall("subquestion")]
    return kinds.matching(stem, pairs)


def _ordering(stem: str, question: Element) -> Question:
    items = sorted(_answers(question), key=lambda item: item[1])  # its fraction is its place
    return kinds.ordering(stem, [text for text, _ in items])


def _numbered_gaps(stem: str, question: Element) -> Question:
    """`[[2]]` is a gap whose answer is the second choice. It offers those of the same group."""
    choices = question.findall("selectoption") + question.findall("dragbox")
    parts = []
    for number, right in enumerate(map(int, _NUMBERED_GAP.findall(stem)), 1):
        if not 0 < right <= len(choices):
            raise InvalidValue(f"There is no choice {right} for [[{right}]].", "Add it.")
        answer = choices[right - 1]
        offered = [c for c in choices if c.findtext("group") == answer.findtext("group")]
        options = [(_text(choice), float(choice is answer)) for choice in offered]
        build = kinds.choice if len(options) > 1 else kinds.short_answer
        parts.append(build(f"Blank {number}", options))
    holder = question.find("questiontext")
    return kinds.with_parts(_text(holder, _NUMBERED_GAP.sub(cloze.GAP, _source(holder))), parts)


def _statements(stem: str, question: Element) -> Question:
    """Several statements, each of which is true or false."""
    weights = {
        (weight.get("rownumber"), weight.get("columnnumber")): number_in(weight.findtext("value"))
        for weight in question.findall("weight")
    }
    columns = {c.get("number"): _text(c.find("responsetext")) for c in question.findall("column")}
    parts = [
        kinds.choice(
            _text(row.find("optiontext")),
            [(text, weights.get((row.get("number"), at), 0)) for at, text in columns.items()],
        )
        for row in question.findall("row")
    ]
    return kinds.with_parts(stem, parts)


_READERS: dict[str, Callable[[str, Element], Question]] = {
    "multichoice": _multichoice,
    "oumultiresponse": lambda stem, question: kinds.ticked(stem, _answers(question)),
    "multichoiceset": lambda stem, question: replace(
        kinds.ticked(stem, _answers(question)), is_all_or_nothing=True
    ),
    "truefalse": _true_false,
    "shortanswer": _short_answer,
    "numerical": _numerical,
    "ordering": _ordering,
    **dict.fromkeys(("matching", "match", "ddmatch"), _matching),
    **dict.fromkeys(("gapselect", "ddwtos"), _numbered_gaps),
    **dict.fromkeys(("mtf", "kprime"), _statements),
    **dict.fromkeys(("calculated", "calculatedsimple", "calculatedmulti"), _calculated),
}
