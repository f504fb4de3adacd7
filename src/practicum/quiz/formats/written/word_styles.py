"""What a Word file keeps apart from its text: automatic numbers, headings and emphasis."""

import re
from xml.etree.ElementTree import Element

from practicum.quiz.formats.xml_tree import attributes_of
from practicum.quiz.questions.model import LETTERS

_OFF = ("0", "false", "none", "auto", "000000", "FFFFFF", "baseline", "white")
_TAGS = {"b": "b", "i": "i", "u": "u", "strike": "s", "highlight": "mark"}
_MONOSPACE = re.compile(r"courier|consolas|mono|menlo|console|code", re.IGNORECASE)
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")


def value_of(element: Element | None, name: str = "val") -> str:
    return "" if element is None else attributes_of(element).get(name, "")


class WordStyles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {value_of(style, "styleId"): style for style in styles.findall("style")}
        schemes = {value_of(s, "abstractNumId"): s for s in numbering.findall("abstractNum")}
        self._levels = {
            (value_of(use, "numId"), value_of(level, "ilvl")): level
            for use in numbering.findall("num")
            for level in schemes.get(value_of(use.find("abstractNumId")), use).findall("lvl")
        }
        self._counts: dict[str, dict[str, int]] = {}

    def is_heading(self, paragraph: Element) -> bool:
        name = value_of(self._style(paragraph, "pPr/pStyle").find("name"))
        return name.lower().startswith(("heading", "title"))

    def tags(self, run: Element) -> frozenset[str]:
        """As HTML has them. Colour is taken for highlighting."""
        settings = {
            setting.tag: setting
            for holder in (self._style(run, "rPr/rStyle"), run)
            for setting in holder.findall("rPr/*")
        }
        on = {name: value_of(s) for name, s in settings.items() if value_of(s) not in _OFF}
        tags = {_TAGS[name] for name in on.keys() & _TAGS.keys()}
        if "vertAlign" in on:
            tags.add("sub" if on["vertAlign"] == "subscript" else "sup")
        if _is_bright(on.get("color", "")) or _is_bright(value_of(settings.get("shd"), "fill")):
            tags.add("mark")
        if _MONOSPACE.search(value_of(settings.get("rFonts"), "ascii")):
            tags.add("code")
        return frozenset(tags)

    def next_label(self, paragraph: Element) -> str:
        """The number, letter or bullet that Word shows before it. Ask for each one in turn."""
        is_own = paragraph.find("pPr/numPr/numId") is not None
        holder = paragraph if is_own else self._style(paragraph, "pPr/pStyle")
        name = value_of(holder.find("pPr/numPr/numId"))
        depth = value_of(holder.find("pPr/numPr/ilvl")) or "0"
        if (level := self._levels.get((name, depth))) is None:
            return ""
        form, start = value_of(level.find("numFmt")), value_of(level.find("start"))
        counts = {at: count for at, count in self._counts.get(name, {}).items() if at <= depth}
        count = counts.get(depth, int(start) - 1 if start.isdecimal() else 0) + 1
        self._counts[name] = counts | {depth: count}
        if form.endswith("Letter"):
            letter = LETTERS[(count - 1) % len(LETTERS)]
            return f"{letter if form == 'upperLetter' else letter.lower()}) "
        if form.endswith("Roman"):
            return f"{_ROMAN[(count - 1) % len(_ROMAN)]} – "
        if form == "bullet":
            return "• "
        return f"{count}. " if depth == "0" else f"({count}) "

    def _style(self, element: Element, path: str) -> Element:
        return self._styles.get(value_of(element.find(path)), Element("none"))


def _is_bright(colour: str) -> bool:
    """Text that was pasted from the web is often a dark grey, which marks nothing."""
    if not re.fullmatch("[0-9A-Fa-f]{6}", colour):
        return False
    channels = bytes.fromhex(colour)
    return max(channels) - min(channels) > 60
