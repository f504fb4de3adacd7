"""QTI 1.2, which Canvas exports."""

from collections.abc import Iterator
from functools import partial
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element

from practicum.quiz.formats.collector import DESCRIPTION, ESSAY, Collector, Item, Unmarked
from practicum.quiz.formats.markup import from_html
from practicum.quiz.formats.pictures import FindPicture
from practicum.quiz.formats.xml_tree import line_of, number_in
from practicum.quiz.questions import kinds
from practicum.quiz.questions.model import Question
from practicum.quiz.questions.numbers import Accepted, around, between, parse_number

_RESPONSES = ("response_lid", "response_str", "response_num", "response_xy", "response_grp")
_UNMARKED = {"text only": DESCRIPTION, "essay": ESSAY} | {
    kind: kind for kind in ("file upload", "hot spot", "categorization")
}


class _Test(NamedTuple):
    """One comparison in a condition that awards points."""

    element: Element
    condition: Element
    award: float

    @property
    def value(self) -> str:
        return (self.element.text or "").strip()


def read_qti1(root: Element, found: Collector) -> None:
    if (assessment := root.find("assessment")) is not None:
        found.title = found.title or assessment.get("title", "")
    for element in root.iter():
        if element.tag == "item":
            name, fields = element.get("title", "").strip(), _metadata(element)
            shuffles = (c.get("shuffle", "").lower() for c in element.iter("render_choice"))
            found.take(
                line_of(element),
                partial(_item, element, fields.get("question_type", ""), found.find_picture),
                "" if name == "Question" else name,  # Canvas's title for an untitled question
                points=number_in(fields.get("points_possible")) or None,
                is_shuffled="yes" in shuffles,
            )
        elif element.tag == "sourcebank_ref":
            message = "Questions are drawn here from a bank that this file does not hold."
            found.report(line_of(element), message, "Export the bank too, and check that.")


def _metadata(item: Element) -> dict[str, str]:
    fields = item.iter("qtimetadatafield")
    return {field.findtext("fieldlabel", ""): field.findtext("fieldentry", "") for field in fields}


def _item(item: Element, declared: str, find: FindPicture) -> Item:
    kind = declared.removesuffix("_question").replace("_", " ")
    presentation = item.find("presentation")
    stem = "" if presentation is None else _material(presentation, find)
    responses = [element for element in item.iter() if element.tag in _RESPONSES]
    tests = list(_tests(item))
    if kind in _UNMARKED or not responses or responses[0].tag == "response_xy":
        return Unmarked(_UNMARKED.get(kind, "hot spot" if responses else DESCRIPTION), stem)
    if kind == "calculated":
        return kinds.calculated(stem, [formula.text or "" for formula in item.iter("formula")])
    if not tests and responses[0].tag == "response_str":
        return Unmarked(ESSAY, stem)
    if len(responses) == 1 and kind != "matching":
        return _response(stem, responses[0], tests, kind, find)
    own = [[t for t in tests if t.element.get("respident") == r.get("ident")] for r in responses]
    if kind == "matching" or (not kind and _share_options(responses, find)):
        return kinds.matching(stem, list(_pairs(responses, own, find)))
    parts = [
        _response(f"Blank {number}", response, own[number - 1], kind, find)
        for number, response in enumerate(responses, 1)
    ]
    return kinds.with_parts(stem, parts)


def _response(
    stem: str, response: Element, tests: list[_Test], kind: str, find: FindPicture
) -> Question:
    best = max((test.award for test in tests), default=1)
    credits = {t.value: t.award / best for t in sorted(tests, key=lambda test: test.award)}
    if response.tag in ("response_str", "response_num"):
        types = {box.get("fibtype", "").lower() for box in response.iter("render_fib")}
        if kind == "numerical" or response.tag == "response_num" or types & {"decimal", "integer"}:
            return kinds.numeric(stem, [(number, award / best) for number, award in _ranges(tests)])
        return kinds.short_answer(stem, list(credits.items()))
    labels = _labels(response, find)
    cardinality = response.get("rcardinality", "").lower()
    if kind == "fill in multiple blanks":  # its labels are the accepted answers
        return kinds.short_answer(stem, [(text, 1) for text in labels.values()])
    if cardinality == "ordered":
        return kinds.ordering(stem, [labels[test.value] for test in tests if test.value in labels])
    options = [(text, credits.get(name, 0)) for name, text in labels.items()]
    return (kinds.ticked if cardinality == "multiple" else kinds.choice)(stem, options)


def _labels(response: Element, find: FindPicture) -> dict[str, str]:
    """Without the empty ones, which Canvas leaves in for boxes that were never filled."""
    labels = response.iter("response_label")
    return {label.get("ident", ""): text for label in labels if (text := _material(label, find))}


def _share_options(responses: list[Element], find: FindPicture) -> bool:
    offered = {tuple(_labels(response, find).values()) for response in responses}
    return len(offered) == 1 and all(offered) and all(_material(r, find) for r in responses)


def _pairs(
    responses: list[Element], tests: list[list[_Test]], find: FindPicture
) -> Iterator[tuple[str, str]]:
    for response, own in zip(responses, tests, strict=True):
        labels = _labels(response, find)
        yield _material(response, find), labels.get(own[0].value, "") if own else ""
        yield from (("", spare) for spare in labels.values())


def _tests(item: Element) -> Iterator[_Test]:
    for condition in item.iter("respcondition"):
        awards = [
            number_in(award.text)
            for award in condition.iter("setvar")
            if award.get("action", "set").lower() in ("set", "add")
        ]
        negated = {test for negation in condition.iter("not") for test in negation.iter()}
        for test in condition.iter() if max(awards, default=0) > 0 else ():
            if test.tag.startswith("var") and test not in negated:
                yield _Test(test, condition, max(awards))


def _ranges(tests: list[_Test]) -> Iterator[tuple[Accepted, float]]:
    for condition in dict.fromkeys(test.condition for test in tests):
        own = [test for test in tests if test.condition is condition]
        values = {test.element.tag.removesuffix("e"): parse_number(test.value) for test in own}
        low, high, exact = values.get("vargt"), values.get("varlt"), values.get("varequal")
        if low is not None and high is not None:
            yield between(low, high), own[0].award
        elif exact is not None:
            yield around(exact), own[0].award


def _material(holder: Element, find: FindPicture) -> str:
    parts = [(text, is_html) for text, is_html in _material_parts(holder) if text]
    if not any(is_html for _, is_html in parts):
        return "\n".join(text for text, _ in parts)
    return from_html("<br>".join(t if is_html else escape(t) for t, is_html in parts), find)


def _material_parts(holder: Element) -> Iterator[tuple[str, bool]]:
    for part in holder:
        if part.tag in ("mattext", "matemtext", "mat_formattedtext"):
            is_html = "html" in part.get("texttype", part.get("type", "")).lower()
            yield "".join(part.itertext()).strip(), is_html
        elif part.tag == "matimage":
            alt, source = escape(part.get("label", "")), escape(part.get("uri", ""))
            yield f'<img alt="{alt}" src="{source}">', True
        elif not part.tag.startswith("render_") and not _is_one_of_several(part, holder):
            yield from _material_parts(part)


def _is_one_of_several(part: Element, holder: Element) -> bool:
    """The text in such a response is its own prompt, and no part of the question's."""
    return part.tag in _RESPONSES and len(holder.findall(part.tag)) > 1
