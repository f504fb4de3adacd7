"""The one-line strips round the page. Clicking an item presses its key."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget

from practicum.tui.text import MUTED, one_line

_KEY_NAMES = {"enter": "Enter", "escape": "Esc", "pagedown": "PgDn", "ctrl+n": "Ctrl+N"}
_KEY_NAMES |= {"ctrl+o": "Ctrl+O", "ctrl+c": "Ctrl+C", "down": "↑↓", "tab": "Tab", "f8": "F8"}


class Hint(NamedTuple):
    key: str
    label: str


class _Strip(Widget):
    ALLOW_SELECT = False

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
        elif action := event.style.meta.get("action"):
            self.app.call_later(self.app.run_action, action)

    def spread(self, left: Content, right: Content) -> Content:
        room = self.size.width - right.cell_length
        return left.truncate(max(room - 1, 0), ellipsis=True, pad=True) + " " + right


def _clickable(content: Content, **meta: str) -> Content:
    return content.stylize(Style.from_meta(meta))


class Toolbar(_Strip):
    lab = reactive("")
    lab_title = reactive("")
    accent = reactive("")

    def render(self) -> Content:
        lab = one_line(self.lab, "bold") + one_line(f" {self.lab_title}".rstrip())
        left = Content.assemble(
            ("Practicum  ", "bold $primary"),
            _clickable(lab + Content.styled(" ▾", MUTED), action="labs"),
        )
        accent = Content.assemble(("● ", "$primary"), one_line(self.accent, MUTED))
        return self.spread(left, _clickable(accent, action="accents"))


class TabStrip(_Strip):
    current = reactive("")

    def __init__(self, tabs: Sequence[str]) -> None:
        super().__init__()
        self.tabs = tabs

    def render(self) -> Content:
        gap = " " if self.size.width >= 79 else ""
        items = []
        for number, name in enumerate(self.tabs, 1):
            label = Content.assemble((f" F{number} ", MUTED), name.title() + gap)
            if name == self.current:
                label = Content.styled(label.plain, "bold $background on $primary")
            items.append(_clickable(label, key=f"f{number}"))
        return Content("").join(items)


class KeyBar(_Strip):
    hints: reactive[Sequence[Hint]] = reactive(())
    #: Shown at the right, as far as there is room. The last is dropped last.
    extras: reactive[Sequence[Hint]] = reactive(())

    def __init__(self, *hints: Hint) -> None:
        super().__init__()
        self.set_reactive(KeyBar.hints, hints)

    def render(self) -> Content:
        left, extras = _hints(self.hints), self.extras
        while extras and left.cell_length + _hints(extras).cell_length + 3 > self.size.width:
            extras = extras[1:]
        return self.spread(left, _hints(extras))


def _hints(hints: Sequence[Hint]) -> Content:
    def shown(hint: Hint) -> Content:
        key = (_KEY_NAMES.get(hint.key, hint.key), "bold $primary")
        return _clickable(Content.assemble(key, one_line(f" {hint.label}", MUTED)), key=hint.key)

    return Content("  ").join(map(shown, hints))
