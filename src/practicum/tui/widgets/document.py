from textual.containers import VerticalScroll
from textual.widgets import Markdown

from practicum.tui.text import plain

#: Each paragraph is a widget, so a much longer page would hold the keyboard up.
_MAX_LINES = 1500


class Document(VerticalScroll):
    """Markdown to read. Its links are never opened."""

    def __init__(self, markdown: str) -> None:
        lines = plain(markdown).plain.split("\n")
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES:] = ["", "... Open the file in your editor to read the rest."]
        super().__init__(Markdown("\n".join(lines), open_links=False))
