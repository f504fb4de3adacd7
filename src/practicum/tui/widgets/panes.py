"""Each page has one widget that takes keys, so a click elsewhere never strands the keyboard."""

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from practicum.tui.text import plain

_REDRAW_SECONDS = 0.04


class Pane(VerticalScroll, can_focus=False):
    """Its page scrolls it with PgUp and PgDn, and so does the mouse's wheel."""


class Transcript(Pane):
    def add(self, content: Content, kind: str) -> Static:
        entry = Static(content, classes=kind)
        self.mount(entry)
        self.scroll_end(animate=False)
        return entry

    def add_turn(self, speaker: str, text: str, kind: str) -> "Turn":
        turn = Turn(speaker, text, kind)
        self.mount(turn)
        self.scroll_end(animate=False)
        return turn


class Turn(Static):
    _drawn = True

    def __init__(self, speaker: str, text: str, kind: str) -> None:
        super().__init__(classes=kind)
        self._speaker = plain(speaker, "bold $primary" if kind == "model" else "bold")
        self.text = text
        self._redraw()

    def extend(self, piece: str) -> None:
        """A quick model sends pieces faster than a long reply can be laid out again."""
        self.text += piece
        if self._drawn:
            self._drawn = False
            self.set_timer(_REDRAW_SECONDS, self._redraw)

    def _redraw(self) -> None:
        self._drawn = True
        self.update(self._speaker + "\n" + plain(self.text.strip("\n") or "…"))
        # Someone who has scrolled up to read is left there.
        if isinstance(pane := self.parent, Pane) and pane.max_scroll_y - pane.scroll_y <= 3:
            pane.scroll_end(animate=False)
