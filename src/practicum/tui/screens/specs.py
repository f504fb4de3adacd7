import asyncio
from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from practicum.support.files import MIB, read_text
from practicum.tui.screens.page import Page
from practicum.tui.text import FAILURES, MUTED, advice, plain, prose
from practicum.tui.widgets.strips import Hint
from practicum.workspace.specs import SPECS_FILE, write_specs

_INTRODUCTION = """\
Some courses ask for a description of your computer, to help choose a model that fits it. \
It holds nothing that identifies you, and it is sent nowhere.

Press `Enter` to write it."""


class Specs(Page):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "write")]

    def compose(self) -> ComposeResult:
        yield Static(
            plain("This computer", "bold") + plain(f"  {SPECS_FILE}", MUTED), classes="heading"
        )
        yield VerticalScroll(Static(id="specs"))

    def arrive(self) -> None:
        path = self.workspace.root / SPECS_FILE
        try:
            self._show(_table(read_text(path, MIB)) if path.exists() else prose(_INTRODUCTION))
        except FAILURES as error:
            self._show(advice(error))

    def hints(self) -> Sequence[Hint]:
        return [Hint("enter", "Describe this computer")]

    def action_write(self) -> None:
        if not self.busy:
            self.busy = True
            self._show(plain("Looking…", MUTED))
            self.run_worker(self._write())

    async def _write(self) -> None:
        try:
            await asyncio.to_thread(write_specs, self.workspace)
            self.arrive()
        except FAILURES as error:
            self._show(advice(error))
        self.busy = False

    def _show(self, content: Content) -> None:
        self.query_one("#specs", Static).update(content)


def _table(report: str) -> Content:
    rows = (line.partition(": ") for line in report.splitlines())
    return Content("\n").join(
        plain(f"{label:<22} ", MUTED) + plain(rest) for label, _, rest in rows
    )
