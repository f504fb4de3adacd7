"""What the class's pages share: their templates, highlighted source, and Markdown."""

import base64
import hashlib
from functools import cache, lru_cache
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

from practicum.classroom.out_folder import feedback_name, marking_name
from practicum.classroom.results import figure
from practicum.classroom.similarity.tokens import pieces
from practicum.classroom.source_text import is_code
from practicum.reports import feedback
from practicum.reports.html import render_page

_TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, **values: object) -> str:
    helpers = {"figure": figure, "feedback_name": feedback_name, "marking_name": marking_name}
    return render_page(template, _TEMPLATES, feedback=feedback, **helpers, **values)


@cache
def table_script() -> dict[str, Markup]:
    """The script that sorts and filters, and the hash by which a page allows it and no other."""
    text = (_TEMPLATES / "table.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return {"text": Markup(text), "digest": Markup(digest)}


@lru_cache(maxsize=64)
def highlighted(name: str, text: str) -> list[Markup]:
    """One for each line."""
    html = []
    for kind, piece in pieces(name, text) if is_code(name) else [("", text)]:
        opening, closing = (f'<span class="{kind}">', "</span>") if kind else ("", "")
        html.append(opening + escape(piece).replace("\n", f"{closing}\n{opening}") + closing)
    return [*map(Markup, "".join(html).split("\n")[: text.removesuffix("\n").count("\n") + 1])]


def markdown(text: str) -> Markup:
    return Markup(_parser().render(text))


@cache
def _parser() -> MarkdownIt:
    """HTML in a write-up stays text, and an image becomes a link."""
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
