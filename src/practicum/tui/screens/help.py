from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from practicum.tui.screens.page import Page
from practicum.tui.text import MUTED, plain, prose
from practicum.tui.widgets.strips import Hint

#: A key, what it does, and the command that does the same.
_KEYS = {
    "Screens": [
        ("← →", "Change screen, as F1 to F7 do", ""),
        ("F2", "Dashboard: your next step", ""),
        ("F3", "Workbench: talk to the lab's model", "practicum serve, run"),
        ("F4", "Tests: your score, and why", ""),
        ("F5", "Evidence: what the server recorded", ""),
        ("F6", "Live: chat with a real model", "practicum live"),
        ("F7", "Specs: describe this computer", "practicum specs"),
    ],
    "From any screen": [
        ("t", "Run the tests", "practicum test LAB"),
        ("F8", "Chat with your own harness", "practicum chat LAB"),
        ("z", "Make the ZIP to upload", "practicum package LAB"),
        ("l  h", "Choose a lab; read its handout", ""),
        ("g", "Open the Interaction Guide", ""),
        ("PgUp PgDn", "Scroll feedback or a conversation", ""),
        ("Ctrl+P", "Search the commands", ""),
        ("q  Ctrl+C", "Quit", ""),
    ],
}


class Help(Page):
    def compose(self) -> ComposeResult:
        lines = [prose("Lost? Press `F2`, then `Enter`. The bottom line shows each screen's keys.")]
        for heading, keys in _KEYS.items():
            lines.append(plain(f"\n{heading}", "bold"))
            lines += [
                prose(f"`{key:<11}`{job:<37}") + plain(command, MUTED) for key, job, command in keys
            ]
        yield VerticalScroll(Static(Content("\n").join(lines)))

    def hints(self) -> Sequence[Hint]:
        return [Hint("down", "Scroll")]
