from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown
from rich.segment import Segment
from rich.theme import Theme
from textual.containers import VerticalScroll
from textual.widgets import Static

from practicum.tui.text import plain

_MAX_LINES = 3000
_STYLES = {
    **{f"markdown.h{level}": "bold cyan" for level in range(1, 5)},
    "markdown.code": "yellow",
    "markdown.table.header": "bold",
    "markdown.table.border": "dim",
}


class _Markdown:
    """Rich's, laid out once for each width. Textual's takes half a minute over a long report."""

    def __init__(self, text: str) -> None:
        self._markdown = Markdown(text, code_theme="github-dark", hyperlinks=False)
        self._laid_out: dict[int, list[Segment]] = {}

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if options.max_width not in self._laid_out:
            with console.use_theme(Theme(_STYLES)):
                self._laid_out[options.max_width] = list(console.render(self._markdown, options))
        return self._laid_out[options.max_width]


class Document(VerticalScroll):
    """Markdown to read. Its links are never opened."""

    def __init__(self, markdown: str) -> None:
        lines = plain(markdown).plain.split("\n")
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES:] = ["", "... Open the file in your editor to read the rest."]
        super().__init__(Static(_Markdown("\n".join(lines))))
