"""QTI 1.2, which Canvas exports, and QTI 2."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element

from practicum.quiz.formats.collector import DESCRIPTION, SEVERAL_ANSWERS, Collector
from practicum.quiz.formats.markup import html_to_text, image_label
from practicum.quiz.formats.xml_tree import line_of, number_in

_RESPONSES = {
    "response_lid": "multiple choice",
    "response_str": "written answer",
    "response_num": "numerical",
    "response_xy": "hotspot",
    "response_grp": "matching",
}
_NOT_IN_THE_STEM = {"simpleChoice", "feedbackInline", "feedbackBlock", "rubricBlock"}


def read_qti1(root: Element, found: Collector) -> None:
    if (assessment := root.find("assessment")) is not None:
        found.title = found.title or assessment.get("title", "")
    for element in root.iter():
        if element.tag == "item":
            _read_item1(element, found)
        elif element.tag == "sourcebank_ref":
            message = "Questions are drawn here from a bank that this file does not hold."
            found.report(line_of(element), message, "Export the bank too, and check that.")


def _read_item1(item: Element, found: Collector) -> None:
    line, name = line_of(item), item.get("title", "").strip()
    name = "" if name == "Question" else name  # Canvas's title for an untitled question
    presentation = item.find("presentation")
    stem = "" if presentation is None else _material(presentation)
    responses = [element for element in item.iter() if element.tag in _RESPONSES]
    if kind := _other_kind1(item, responses):
        found.skip(line, kind, stem, name)
        return
    credits = _credits1(item)
    labels = responses[0].iter("response_label")
    options = [(_material(label), credits[label.get("ident", "")]) for label in labels]
    found.add_by_credit(line, name, stem, options)


def _other_kind1(item: Element, responses: list[Element]) -> str:
    fields = item.iter("qtimetadatafield")
    metadata = {field.findtext("fieldlabel"): field.findtext("fieldentry") for field in fields}
    declared = (metadata.get("question_type") or "").removesuffix("_question").replace("_", " ")
    if declared and declared not in ("multiple choice", "true false"):
        return DESCRIPTION if declared == "text only" else declared
    if len(responses) != 1:
        return "several parts" if responses else DESCRIPTION
    if responses[0].tag != "response_lid":
        return _RESPONSES[responses[0].tag]
    return "" if responses[0].get("rcardinality", "single").lower() == "single" else SEVERAL_ANSWERS


def _material(holder: Element) -> str:
    return "\n".join(filter(None, _material_parts(holder)))


def _material_parts(holder: Element) -> Iterator[str]:
    for part in holder:
        if part.tag in ("mattext", "matemtext", "mat_formattedtext"):
            text = "".join(part.itertext())
            is_html = "html" in part.get("texttype", part.get("type", "")).lower()
            yield html_to_text(text) if is_html else text.strip()
        elif part.tag == "matimage":
            yield image_label(part.get("label"), part.get("uri"))
        elif not part.tag.startswith("render_"):
            yield from _material_parts(part)


def _credits1(item: Element) -> dict[str, float]:
    credits: dict[str, float] = defaultdict(float)
    for condition in item.iter("respcondition"):
        awards = [
            number_in(award.text)
            for award in condition.iter("setvar")
            if award.get("action", "set").lower() in ("set", "add")
        ]
        negated = {test for negation in condition.iter("not") for test in negation.iter("varequal")}
        for test in set(condition.iter("varequal")) - negated:
            option = (test.text or "").strip()
            credits[option] = max([credits[option], *awards])
    return credits


def read_qti2(item: Element, found: Collector) -> None:
    line, name = line_of(item), item.get("title", "").strip()
    body = item.find("itemBody")
    stem = "" if body is None else html_to_text(_html(body))
    interactions = [element for element in item.iter() if element.tag.endswith("Interaction")]
    if len(interactions) != 1:
        found.skip(line, "several parts" if interactions else DESCRIPTION, stem, name)
        return
    interaction = interactions[0]
    declarations = {d.get("identifier"): d for d in item.iter("responseDeclaration")}
    declaration = declarations.get(interaction.get("responseIdentifier"), Element("none"))
    if interaction.tag != "choiceInteraction":
        found.skip(line, interaction.tag.removesuffix("Interaction"), stem, name)
    elif interaction.get("maxChoices", "1") != "1" and declaration.get("cardinality") != "single":
        found.skip(line, SEVERAL_ANSWERS, stem, name)
    else:
        right = {(v.text or "").strip(): 1.0 for v in declaration.findall("correctResponse/value")}
        entries = declaration.iter("mapEntry")
        credits = right or {e.get("mapKey", ""): number_in(e.get("mappedValue")) for e in entries}
        options = [
            (html_to_text(_html(choice)), credits.get(choice.get("identifier", ""), 0))
            for choice in interaction.iter("simpleChoice")
        ]
        found.add_by_credit(line, name, stem, options)


def _html(element: Element) -> str:
    """What is inside an element, without options and feedback."""
    parts = [escape(element.text or "")]
    for child in element:
        if child.tag in ("img", "object"):
            parts.append(escape(image_label(child.get("alt"), child.get("src", child.get("data")))))
        elif child.tag not in _NOT_IN_THE_STEM:
            tag = "p" if child.tag == "prompt" else child.tag
            parts.append(f"<{tag}>{_html(child)}</{tag}>")
        parts.append(escape(child.tail or ""))
    return "".join(parts)
