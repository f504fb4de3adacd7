"""QTI 2."""

from functools import partial
from html import escape
from xml.etree.ElementTree import Element

from practicum.quiz.formats.cloze import GAP
from practicum.quiz.formats.collector import DESCRIPTION, ESSAY, Collector, Item, Unmarked
from practicum.quiz.formats.markup import from_html
from practicum.quiz.formats.pictures import FindPicture
from practicum.quiz.formats.xml_tree import attributes_of, line_of, number_in
from practicum.quiz.questions import kinds
from practicum.quiz.questions.model import Question
from practicum.quiz.questions.numbers import parse_accepted

_CHOICES = {"simpleChoice", "inlineChoice", "simpleAssociableChoice", "gapText", "hottext"}
_NOT_IN_THE_STEM = _CHOICES - {"hottext"} | {"feedbackInline", "feedbackBlock", "rubricBlock"}
_GAPS = {"textEntryInteraction", "inlineChoiceInteraction", "gap"}
_READ = (
    "choice",
    "inlineChoice",
    "hottext",
    "textEntry",
    "order",
    "match",
    "associate",
    "gapMatch",
)


def read_qti2(item: Element, found: Collector) -> None:
    shuffles = any(element.get("shuffle") == "true" for element in item.iter())
    read = partial(_item, item, found.find_picture)
    found.take(line_of(item), read, item.get("title", "").strip(), is_shuffled=shuffles)


def _item(item: Element, find: FindPicture) -> Item:
    body = item.find("itemBody")
    stem = "" if body is None else from_html(_html(body), find)
    interactions = [element for element in item.iter() if element.tag.endswith("Interaction")]
    names = [interaction.tag.removesuffix("Interaction") for interaction in interactions]
    if kind := next((name for name in names or [DESCRIPTION] if name not in _READ), None):
        return Unmarked(ESSAY if kind == "extendedText" else kind, stem)
    declarations = {d.get("identifier"): d for d in item.iter("responseDeclaration")}
    parts = [
        _question(
            f"Blank {number}" if len(interactions) > 1 else stem,
            interaction,
            declarations.get(interaction.get("responseIdentifier"), Element("none")),
            find,
        )
        for number, interaction in enumerate(interactions, 1)
    ]
    return kinds.with_parts(stem, parts)


def _question(stem: str, interaction: Element, declared: Element, find: FindPicture) -> Question:
    right = {(v.text or "").strip(): 1.0 for v in declared.findall("correctResponse/value")}
    mapped = {
        e.get("mapKey", ""): number_in(e.get("mappedValue")) for e in declared.iter("mapEntry")
    }
    best = max([*mapped.values(), 1e-9])
    credits = {name: value / best for name, value in mapped.items()} | right
    texts = {
        choice.get("identifier", ""): from_html(_html(choice), find)
        for choice in interaction.iter()
        if choice.tag in _CHOICES
    }
    match interaction.tag.removesuffix("Interaction"):
        case "textEntry" if declared.get("baseType") in ("float", "integer"):
            return kinds.numeric(stem, [(parse_accepted(text), c) for text, c in credits.items()])
        case "textEntry":
            return kinds.short_answer(stem, list(credits.items()))
        case "order":
            return kinds.ordering(stem, [texts[name] for name in right if name in texts])
        case "match" | "associate" | "gapMatch":
            return _matching(stem, interaction, [p for p in credits if credits[p] > 0], texts)
    options = [(text, credits.get(name, 0)) for name, text in texts.items()]
    is_single = interaction.get("maxChoices", "1") == "1" or declared.get("cardinality") == "single"
    return (kinds.choice if is_single else kinds.ticked)(stem, options)


def _matching(stem: str, interaction: Element, right: list[str], texts: dict[str, str]) -> Question:
    """A right pair is two identifiers. Where one is a gap, the text that fills it comes first."""
    gaps = {g.get("identifier", ""): f"Blank {n}" for n, g in enumerate(interaction.iter("gap"), 1)}
    pairs = [names[:: -1 if gaps else 1] for names in map(str.split, right) if len(names) == 2]
    names, prompts = texts | gaps, {prompt for prompt, _ in pairs}
    spare = [("", text) for name, text in texts.items() if name not in prompts]
    return kinds.matching(stem, [(names.get(a, ""), names.get(b, "")) for a, b in pairs] + spare)


def _html(element: Element) -> str:
    """What is inside an element, without options and feedback."""
    parts = [escape(element.text or "")]
    for child in element:
        if child.tag in ("img", "object"):
            alt, source = child.get("alt", ""), child.get("src", child.get("data", ""))
            parts.append(f'<img alt="{escape(alt)}" src="{escape(source)}">')
        elif child.tag in _GAPS:
            parts.append(GAP)
        elif child.tag == "prompt" or child.tag.endswith(("Interaction", "MatchSet")):
            parts.append(f"<p>{_html(child)}</p>")
        elif child.tag not in _NOT_IN_THE_STEM:
            given = "".join(f' {k}="{escape(v)}"' for k, v in attributes_of(child).items())
            closing = "" if child.tag == "br" else f"</{child.tag}>"
            parts.append(f"<{child.tag}{given}>{_html(child)}{closing}")
        parts.append(escape(child.tail or ""))
    return "".join(parts)
