"""What the class's pages share: their templates, highlighted source, and Markdown."""

import base64
import hashlib
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import find_lexer_class_for_filename

from practicum.classroom.out_folder import feedback_name, marking_name
from practicum.classroom.results import figure
from practicum.classroom.source_text import is_code
from practicum.reports import feedback
from practicum.reports.html import render_page
from practicum.workspace.paths import NOTEBOOK

_TEMPLATES = Path(__file__).with_name("templates")
#: Some lexers take quadratic time on a long line, as in a minified file.
_LONGEST_HIGHLIGHTED_LINE = 1000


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
    lines = text.removesuffix("\n").split("\n")
    suffix = PurePosixPath(name).suffix.lower().replace(NOTEBOOK, ".py")
    lexer = _lexer(suffix) if is_code(name) else None
    if lexer is None or max(map(len, lines)) > _LONGEST_HIGHLIGHTED_LINE:
        return [*map(escape, lines)]
    marked_up = highlight(text, lexer(stripnl=False), _formatter())
    return [*map(Markup, marked_up.split("\n")[: len(lines)])]


def markdown(text: str) -> Markup:
    return Markup(_parser().render(text))


@cache
def _lexer(suffix: str) -> type | None:
    return find_lexer_class_for_filename(f"file{suffix}")


@cache
def _formatter() -> "HtmlFormatter[str]":
    return HtmlFormatter(nowrap=True)


@cache
def _parser() -> MarkdownIt:
    """HTML in a write-up stays text, and an image becomes a link."""
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
