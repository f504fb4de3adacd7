"""A small editor for a lab's evaluation.md. However it is left, what was typed is saved."""

import time
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import TextArea

from practicum.support.files import read_text, write_atomic
from practicum.tui.screens.dialogs import Dialog, Notice
from practicum.tui.text import FAILURES, advice, plain
from practicum.tui.widgets.strips import Hint
from practicum.workspace.inputs import MAX_FILE_BYTES
from practicum.workspace.paths import Lab, Workspace

_SAVE_SECONDS = 2.0


class _Sheet(TextArea):
    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if line.plain.startswith("#"):
            line.stylize(f"bold {self.app.current_theme.primary}")
        return line

    def go_to_next_question(self) -> None:
        """To the end of its answer, with a blank line before the question after it."""
        lines, (row, _) = self.document.lines, self.cursor_location
        headings = [number for number, line in enumerate(lines) if line.startswith("## ")]
        if not headings:
            return
        heading = next((number for number in headings if number > row), headings[0])
        end = next((number for number in headings if number > heading), len(lines))
        last = max(number for number in range(heading, end) if lines[number].strip())
        if last == heading:
            self.insert("\n" * max(0, 3 - (end - heading)), (heading, len(lines[heading])))
            last += 1
        self.move_cursor((last, len(self.document.lines[last])), center=True)


class Answers(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "next_question", priority=True),
        Binding("ctrl+s", "close"),
    ]

    def __init__(self, workspace: Workspace, lab: Lab) -> None:
        self._workspace = workspace
        self._original = self._path = workspace.checked(lab.evaluation)
        self._on_disk = read_text(self._path, MAX_FILE_BYTES)
        self._saved = plain(self._on_disk).plain
        self._area = _Sheet(self._saved, highlight_cursor_line=False, compact=True)
        hints = (Hint("tab", "Next question"), Hint("escape", "Save and close"))
        super().__init__(workspace.relative(self._path), [self._area], *hints)

    def on_mount(self) -> None:
        self.action_next_question()
        self.set_interval(_SAVE_SECONDS, self._save_quietly)

    def on_unmount(self) -> None:
        self._save_quietly()

    def action_next_question(self) -> None:
        self._area.go_to_next_question()

    def action_close(self) -> None:
        try:
            self._save()
        except FAILURES as error:
            self.app.push_screen(Notice("Your answers are not saved yet", advice(error)))
            return
        self.finish(None)
        if self._path != self._original:
            news = (
                f"{self._original.name} was changed in another program, and is as that left it. "
                f"What you typed here is in {self._workspace.relative(self._path)}."
            )
            self.app.push_screen(Notice("Both versions are kept", plain(news)))

    def _save_quietly(self) -> None:
        with suppress(*FAILURES):  # Esc tries again, and says why
            self._save()

    def _save(self) -> None:
        text = self._area.text
        if text.split() == self._saved.split():
            return
        if self._path.exists() and read_text(self._path, MAX_FILE_BYTES) != self._on_disk:
            self._path = _beside(self._original)
        write_atomic(self._path, text)
        self._saved = self._on_disk = text


def _beside(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-{time.strftime('%Y%m%d-%H%M%S')}")
