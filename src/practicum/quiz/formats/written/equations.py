"""Word's equations, as LaTeX."""

from xml.etree.ElementTree import Element

from practicum.quiz.formats.xml_tree import attributes_of

_FORMS = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSup": "{{{e}}}^{{{sup}}}",
    "sSub": "{{{e}}}_{{{sub}}}",
    "sSubSup": "{{{e}}}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "rad": r"\sqrt[{deg}]{{{e}}}",
    "nary": "{sign}_{{{sub}}}^{{{sup}}}{{{e}}}",
    "limLow": r"\underset{{{lim}}}{{{e}}}",
    "limUpp": r"\overset{{{lim}}}{{{e}}}",
    "bar": r"\overline{{{e}}}",
    "acc": r"\overset{{{sign}}}{{{e}}}",
    "func": r"\mathrm{{{fName}}}\,{e}",
}
_SLOTS = ("e", "num", "den", "sub", "sup", "deg", "lim", "fName")
_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in "{}%#&$_"})


def latex_of(element: Element) -> str:
    tag = element.tag
    if tag == "t":
        return (element.text or "").translate(_ESCAPES)
    if tag in _FORMS:
        slots = dict.fromkeys(_SLOTS, "") | {child.tag: latex_of(child) for child in element}
        sign = _setting(element, "chr", "∫" if tag == "nary" else "^")
        return _FORMS[tag].format_map(slots | {"sign": sign}).replace(r"\sqrt[]", r"\sqrt")
    if tag == "d":
        inside = _setting(element, "sepChr", "|").join(map(latex_of, element.findall("e")))
        return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
    if tag in ("m", "eqArr"):
        rows = [row.findall("e") for row in element.findall("mr")] or [
            [e] for e in element.findall("e")
        ]
        body = r" \\ ".join(" & ".join(map(latex_of, row)) for row in rows)
        return rf"\begin{{matrix}}{body}\end{{matrix}}"
    return "".join(map(latex_of, element))


def _setting(element: Element, name: str, default: str) -> str:
    given = element.find(f"{element.tag}Pr/{name}")
    return default if given is None else attributes_of(given).get("val", "").translate(_ESCAPES)
