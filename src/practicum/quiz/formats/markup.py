"""HTML and Markdown in questions, as text that keeps its formatting."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from html import escape
from html.parser import HTMLParser

from practicum.quiz.formats.pictures import FindPicture, no_pictures
from practicum.quiz.questions.text import formatted

_BLOCKS = {"p", "div", "br", "li", "tr", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
_EMPHASIS = {"b", "strong", "i", "em", "u"}
_WRAPPERS = {"p", "div", "br", "span", "font", "html", "body", "o:p"}
_UNSEEN = {"script", "style", "annotation"}
_DRAWINGS = {"table", "svg", "canvas", "iframe", "audio", "video", "object", "hr"}
_BEFORE = {"sup": "^", "sub": "_", "td": " ", "th": " "}
_NO_MEANING = {"dir", "lang", "id", "face", "size", "align"}
_IDLE_STYLE = re.compile(r"(text-align|font-size|font-family|line-height|mso-[\w-]+) ?:[^;]*;? ?")
_NEGATIVE = re.compile(r"\b(not|except|least|never|cannot|false|incorrect)\b", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)
_NOT_A_TAG = re.compile(r'<(?!(?:[^<>"]++|"[^"]*+")*+>)')
_SPACES = re.compile(r"[ \t\r\n]+")
SURELY_HTML = re.compile(r"</[a-z][a-z\d]{0,12}>|<br ?/?>|<img\s", re.IGNORECASE)
_MARKDOWN = re.compile(r"[`*_$|\\<&~\[]|\n")
_MARKDOWN_FIGURE = re.compile(r"```|~~~|!\[|<img\s|\n\s*\||\n    |\$")
_MARKDOWN_PICTURE = re.compile(r"!\[[^\[\]]*\]\(<?([^()\s>]+)|<img\s[^<>]*?src=[\"']([^\"']+)")


def from_html(html: str, find: FindPicture = no_pictures) -> str:
    if "<" not in html and "&" not in html:
        return " ".join(html.split())
    reader = _Reader(find, keeps_spaces="white-space" in html)
    # html.parser loses the text after an unclosed "<", slowly, and asserts on Word's "<![if".
    html = _NOT_A_TAG.sub("&lt;", _COMMENT.sub("", html)).replace("<![", "<!")
    reader.feed(html)
    reader.close()
    plain, shape = "\n".join(_lines(reader.plain)), "\n".join(_lines(reader.shape, " "))
    if not plain and reader.tags:
        if not reader.tags & _DRAWINGS:
            return "" if reader.tags <= _WRAPPERS | _EMPHASIS else html.strip()
        plain = "[FIGURE]"
    if not reader.tags and shape == plain.strip():
        return shape
    has_figure = bool(reader.tags - {"b", "strong", "i", "em"})
    return formatted(plain, html, "html", shape, has_figure=has_figure, pictures=reader.pictures)


def from_markdown(text: str, find: FindPicture = no_pictures) -> str:
    """The source is itself the plain text. It is rendered only for a report."""
    text = text.strip("\n").rstrip()
    if not _MARKDOWN.search(text):
        return text.strip()
    sources = (link or tag for link, tag in _MARKDOWN_PICTURE.findall(text))
    pictures = {source: _picture(source, find) for source in sources}
    shape = "\n".join(map(str.rstrip, text.split("\n"))) + "".join(map(_digest, pictures.values()))
    has_figure = bool(_MARKDOWN_FIGURE.search(text))
    return formatted(text, text, "markdown", shape, has_figure=has_figure, pictures=pictures)


def readable(text: str, text_format: str, find: FindPicture = no_pictures) -> str:
    """Text in one of Moodle's formats. Its default one may or may not hold HTML."""
    if text_format == "html" or (text_format.startswith("moodle") and SURELY_HTML.search(text)):
        return from_html(text, find)
    return from_markdown(text.strip(), find) if text_format == "markdown" else text.strip()


def _picture(source: str, find: FindPicture) -> str | None:
    return source if source.startswith("data:image/") else find(source)


def _digest(picture: str | None) -> str:
    return blake2b(picture.encode(errors="replace"), digest_size=8).hexdigest() if picture else ""


def _lines(parts: list[str], between_words: str | None = None) -> Iterator[str]:
    """Spaces that must stay have been made no-break ones by now."""
    for line in "".join(parts).split("\n"):
        if line.strip():
            line = line.strip(" ").rstrip()
            words = " ".join(filter(None, line.split(between_words))).lstrip("\xa0")
            yield " " * (len(line) - len(line.lstrip("\xa0"))) + words.replace("\xa0", " ")


class _Reader(HTMLParser):
    """`plain` is what a student reads. `shape` adds each tag that changes what they see."""

    def __init__(self, find: FindPicture, *, keeps_spaces: bool) -> None:
        super().__init__()
        self.plain: list[str] = []
        self.shape: list[str] = []
        self.tags: set[str] = set()
        self.pictures: dict[str, str | None] = {}
        self._find, self._keeps_spaces = find, keeps_spaces
        self._open: set[str] = set()
        self._wrappers: list[bool] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open.add(tag)
        given = {name: value or "" for name, value in attrs if name not in _NO_MEANING}
        if style := _IDLE_STYLE.sub("", given.pop("style", "")).strip():
            given["style"] = style
        if tag == "img":
            self._image(given)
        self.plain.append("\n" if tag in _BLOCKS else _BEFORE.get(tag, ""))
        matters = tag not in _WRAPPERS or bool(given)
        if tag in _WRAPPERS and tag != "br":
            self._wrappers.append(matters)
        if matters:
            self.tags.add(tag)
            self.shape.append(f"<{tag}{given or ''}>")
        self.shape.append("\n" * (tag in _BLOCKS))

    def handle_endtag(self, tag: str) -> None:
        self._open.discard(tag)
        if tag not in _WRAPPERS or (tag != "br" and self._wrappers and self._wrappers.pop()):
            self.tags.add(tag)
            self.shape.append(f"</{tag}>")
        if tag in _BLOCKS:
            self.plain.append("\n")
            self.shape.append("\n")

    def handle_data(self, data: str) -> None:
        is_code = "pre" in self._open or ("code" in self._open and "\n" in data)
        kept = data.expandtabs(4).replace(" ", "\xa0")
        flowed = kept if is_code else _SPACES.sub(" ", data)
        shown = kept if self._keeps_spaces else flowed
        self.shape.append(escape(shown, quote=False) if self.tags else shown)
        if self._open & _UNSEEN:
            return
        if self._open & _EMPHASIS and len(data.split()) <= 2:
            flowed = _NEGATIVE.sub(lambda word: word[0].upper(), flowed)  # so it still stands out
        self.plain.append(flowed)

    def _image(self, given: dict[str, str]) -> None:
        source = given.get("src", "")
        file = "" if source.startswith("data:") else source.rpartition("/")[2]
        name = given.get("alt") or file
        self.plain.append(f" [IMAGE: {name}] " if name else " [IMAGE] ")
        if "data-equation-content" not in given:  # Canvas's formulas, which a report typesets
            self.pictures[source] = picture = _picture(source, self._find)
            given["src"] = _digest(picture) or source
