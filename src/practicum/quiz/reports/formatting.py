"""A question's text as safe HTML, with its code, tables, maths and pictures."""

import re
from functools import cache
from html import escape, unescape
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markupsafe import Markup

from practicum.quiz.formats.markup import SURELY_HTML
from practicum.quiz.questions.text import Formatted
from practicum.support.errors import needs_extra
from practicum.support.files import MIB

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from nh3 import Cleaner

MAX_PAGE_PICTURE_BYTES = 100 * MIB
_CODE = r"(?P<code><(?P<tag>pre|code|script)\b.*?(?:</(?P=tag)>|\Z)|<[a-z][^<>]*>)"
_MATHS = r"\\\((?P<a>.{1,2000}?)\\\)|\\\[(?P<b>.{1,2000}?)\\\]|\$\$(?P<c>.{1,2000}?)\$\$"
_FORMULAS = {
    "plain": re.compile(_MATHS, re.DOTALL),
    "html": re.compile(f"{_CODE}|{_MATHS}", re.DOTALL),
    "markdown": re.compile(
        rf"(?P<code>```.*?(?:```|\Z)|`[^`]*`)|{_MATHS}"
        rf"|\$(?=\S)(?P<d>[^$\n`]{{1,500}})(?<=\S)\$(?!\w)",
        re.DOTALL,
    ),
}
_PARKED = re.compile("\U000f0001(\\d{1,6})\U000f0002")
_IMAGE = re.compile(r"""<img\s(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_INTERACTIVE = re.compile(r"<(script|canvas|iframe|audio|video|object)\b", re.IGNORECASE)
_COLOURED = re.compile(r"colou?r\s*[:=]|background|<svg", re.IGNORECASE)
_TAGS = """b blockquote br caption code col colgroup dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i
    img ins kbd li mark ol p pre s samp small span strike strong sub sup table tbody td tfoot th
    thead tr tt u ul var math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom
    mprescripts mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder
    munderover svg circle ellipse g line path polygon polyline rect text"""
_ATTRIBUTES = """style align bgcolor border color colspan rowspan span width height start type
    display mathvariant linethickness stretchy accent viewBox cx cy d fill points r rx ry stroke
    stroke-width transform x x1 x2 y y1 y2"""
_STYLES = """background background-color border border-bottom border-collapse border-color
    border-left border-right border-spacing border-style border-top border-width color font-family
    font-style font-weight height list-style-type padding text-align text-decoration vertical-align
    white-space width"""


class PageText:
    """Renders the texts of one page, which share a limit on the size of their pictures."""

    def __init__(self) -> None:
        self._room = MAX_PAGE_PICTURE_BYTES

    def __call__(self, text: str) -> Markup:
        syntax = text.syntax if isinstance(text, Formatted) else "plain"
        formulas: list[str] = []

        def park(found: re.Match[str]) -> str:
            if found.lastgroup == "code":
                return found[0]
            latex = found[found.lastgroup or 0]
            formulas.append(_mathml(unescape(latex) if syntax == "html" else latex))
            return f"\U000f0001{len(formulas) - 1}\U000f0002"

        source = _FORMULAS[syntax].sub(park, text.source if isinstance(text, Formatted) else text)
        if isinstance(text, Formatted):
            is_html = bool(SURELY_HTML.search(source))
            html = source if syntax == "html" else _markdown(is_html).render(source)
            html = _IMAGE.sub(lambda tag: self._picture(tag[0], text), html)
            html += "<p><i>[Interactive content is not shown.]</i></p>" * bool(
                _INTERACTIVE.search(html)
            )
        elif formulas:
            html = escape(source)
        else:
            return Markup.escape(text)
        html = _PARKED.sub(lambda place: "".join(formulas[int(place[1]) :][:1]), html)
        # The cleaner comes last, so nothing that was put in above is trusted either.
        kind = (
            "maths"
            if syntax == "plain"
            else "rich own-colours"
            if _COLOURED.search(source)
            else "rich"
        )
        return Markup('<div class="{}">{}</div>').format(kind, Markup(_cleaner().clean(html)))

    def _picture(self, tag: str, text: Formatted) -> str:
        given = {name.lower(): unescape(a or b or c) for name, a, b, c in _ATTRIBUTE.findall(tag)}
        if latex := given.get("data-equation-content"):
            return _mathml(latex)
        source, alt = given.get("src", ""), given.get("alt", "")
        picture = text.pictures.get(source) or text.pictures.get(unquote(source))
        if not picture or len(picture) > self._room:
            name = alt or source.rpartition("/")[2][:60]
            return f"<i>[Picture not in the file: {escape(name)}]</i>"
        self._room -= len(picture)
        width = escape(given.get("width", ""))
        return f'<img alt="{escape(alt)}" src="{escape(picture)}" width="{width}">'


def _mathml(latex: str) -> str:
    with needs_extra("quiz"):
        from latex2mathml.converter import convert

    as_typed = f"<code>{escape(latex)}</code>"
    if re.search(r"\\(def|(re)?new|Declare)", latex):  # a macro may call itself without end
        return as_typed
    try:
        return str(convert(re.sub(r"<br ?/?>|\xa0", " ", latex)))
    except Exception:  # its errors share no other base
        return as_typed


@cache
def _markdown(allows_html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"html": allows_html, "breaks": True}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"])


@cache
def _cleaner() -> "Cleaner":
    with needs_extra("quiz"):
        from nh3 import Cleaner

    return Cleaner(
        tags=set(_TAGS.split()),
        clean_content_tags={"script", "style", "annotation", "iframe", "object"},
        attributes={"*": set(_ATTRIBUTES.split()), "img": {"src", "alt"}},
        attribute_filter=_unless_it_loads,
        filter_style_properties=set(_STYLES.split()),
        url_schemes={"data"},
    )


def _unless_it_loads(_tag: str, name: str, value: str) -> str | None:
    loads = (
        not value.startswith("data:image/") if name == "src" else re.search(r"(?i)url|\\", value)
    )
    return None if not value or (loads and name != "alt") else value
