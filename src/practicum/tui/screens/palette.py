"""Ctrl+P. Textual's own palette can end the app when keys come quickly."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from practicum.tui.screens.dialogs import Dialog
from practicum.tui.text import MUTED, plain
from practicum.tui.widgets.strips import Hint

#: By the app's action.
_COMMANDS = {
    "test": ("Run the tests", "Grade your work on this lab"),
    "chat": ("Chat with your harness", "Watch each request as you talk"),
    "package": ("Make the ZIP", "Package this lab for upload"),
    "labs": ("Choose a lab", "Work on another one"),
    "add_lab": ("Add a lab", "From a ZIP, or the ready course"),
    "handout": ("Read the handout", "What this lab asks for"),
    "answer": ("Answer the questions", "Edit this lab's evaluation.md"),
    "guide": ("Interaction Guide", "The tour from Lab 00"),
    "show('live')": ("Connect Live Model", "Chat with a real model"),
    "show('specs')": ("Specs", "Describe this computer"),
    "show('help')": ("Help", "Every key"),
    "accents": ("Accent colour", "Change the highlight"),
    "quit": ("Quit", "Close the workbench"),
}


class Palette(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("up", "up"), Binding("down", "down")]

    def __init__(self) -> None:
        self._matches = OptionList()
        self._matches.can_focus = False
        hints = (Hint("down", "Move"), Hint("enter", "Run"), Hint("escape", "Cancel"))
        super().__init__("Commands", [Input(placeholder="Type to search"), self._matches], *hints)
        self._search("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search(event.value)

    def on_input_submitted(self) -> None:
        self._matches.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option.id)

    def action_up(self) -> None:
        self._matches.action_cursor_up()

    def action_down(self) -> None:
        self._matches.action_cursor_down()

    def _search(self, typed: str) -> None:
        self._matches.set_options(
            Option(plain(f" {title:<24}") + plain(about, MUTED), id=action)
            for action, (title, about) in _COMMANDS.items()
            if all(word in f"{title} {about}".lower() for word in typed.lower().split())
        ).action_first()
