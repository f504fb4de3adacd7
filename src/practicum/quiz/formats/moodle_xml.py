"""Moodle's XML export."""

from xml.etree.ElementTree import Element

from practicum.quiz.formats.collector import SEVERAL_ANSWERS, Collector
from practicum.quiz.formats.markup import readable
from practicum.quiz.formats.xml_tree import line_of, number_in

_KINDS = {"shortanswer": "short answer", "multichoiceset": SEVERAL_ANSWERS, "match": "matching"}


def read_moodle_xml(root: Element, found: Collector) -> None:
    for question in root.iter("question"):
        kind, line = question.get("type", "unknown"), line_of(question)
        name = question.findtext("name/text", "").strip()
        stem = _text(question.find("questiontext"))
        if kind == "category":
            continue
        if kind not in ("multichoice", "truefalse"):
            found.skip(line, _KINDS.get(kind, kind), stem, name)
        elif question.findtext("single", "").strip().lower() in ("false", "0"):
            found.skip(line, SEVERAL_ANSWERS, stem, name)
        else:
            options = [(_text(a), number_in(a.get("fraction"))) for a in question.findall("answer")]
            if kind == "truefalse":  # Moodle shows True first, whatever the file's order
                options = sorted(((t.capitalize(), credit) for t, credit in options), reverse=True)
            found.add_by_credit(line, name, stem, options)


def _text(holder: Element | None) -> str:
    if holder is None or (text := holder.find("text")) is None:
        return ""
    return readable("".join(text.itertext()), holder.get("format", "moodle"))
