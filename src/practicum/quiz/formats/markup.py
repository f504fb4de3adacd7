"""The HTML in an LMS's questions, as the text that a student would read."""

import re
from html.parser import HTMLParser

_BLOCKS = {"p", "div", "br", "li", "tr", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
_EMPHASIS = {"b", "strong", "i", "em", "u"}
_UNSEEN = {"script", "style", "annotation"}
_BEFORE = {"sup": "^", "sub": "_", "td": " ", "th": " "}
_NEGATIVE = re.compile(r"\b(not|except|least|never|cannot|false|incorrect)\b", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)
_NOT_A_TAG = re.compile(r'<(?!(?:[^<>"]++|"[^"]*+")*+>)')
_SURELY_HTML = re.compile(r"</[a-z][a-z\d]{0,12}>|<br ?/?>|<img\s", re.IGNORECASE)


def html_to_text(html: str) -> str:
    if "<" not in html and "&" not in html:
        return " ".join(html.split())
    parser = _Text()
    # html.parser loses the text after an unclosed "<", slowly, and asserts on Word's "<![if".
    parser.feed(_NOT_A_TAG.sub("&lt;", _COMMENT.sub("", html)).replace("<![", "<!"))
    parser.close()
    lines = (" ".join(line.split()) for line in "".join(parser.parts).split("\n"))
    return "\n".join(filter(None, lines))


def readable(text: str, text_format: str) -> str:
    """Text in one of Moodle's formats. Its default one may or may not hold HTML."""
    is_default = text_format.startswith("moodle")
    if text_format == "html" or (is_default and _SURELY_HTML.search(text)):
        return html_to_text(text)
    return text.strip()


def image_label(alt: str | None, source: str | None) -> str:
    file = "" if not source or source.startswith("data:") else source.rpartition("/")[2]
    return f"[IMAGE: {alt or file}]" if alt or file else "[IMAGE]"


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._open: set[str] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open.add(tag)
        if tag == "img":
            self.parts.append(f" {image_label(dict(attrs).get('alt'), dict(attrs).get('src'))} ")
        self.parts.append("\n" if tag in _BLOCKS else _BEFORE.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._open.discard(tag)
        if tag in _BLOCKS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if self._open & _UNSEEN:
            return
        if self._open & _EMPHASIS and len(data.split()) <= 2:
            data = _NEGATIVE.sub(lambda word: word[0].upper(), data)  # so it still stands out
        self.parts.append(data if "pre" in self._open else data.replace("\n", " "))
