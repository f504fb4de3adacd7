from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from textual.widget import Widget
from textual.widgets import Input, Static

from practicum.tui.screens.dialogs import Dialog
from practicum.tui.text import FAILURES, MUTED, advice, one_line, plain
from practicum.tui.widgets.strips import Hint

T = TypeVar("T")


class Field(NamedTuple):
    label: str
    value: str = ""
    placeholder: str = ""


class Form(Dialog[T]):
    """Enter hands the fields to `submit`. If that fails, the form stays, with the advice."""

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        verb: str,
        submit: Callable[..., Awaitable[T]],
        *,
        interruptible: bool = True,
    ) -> None:
        self._submit, self._interruptible, self._working = submit, interruptible, False
        self._status = Static(id="status")
        body: list[Widget] = []
        for field in fields:
            entry = Input(one_line(field.value).plain, field.placeholder, select_on_focus=False)
            body += [Static(plain(field.label)), entry]
        more = [Hint("tab", "Next field")] if len(fields) > 1 else []
        hints = (Hint("enter", verb), *more, Hint("escape", "Cancel"))
        super().__init__(title, [*body, self._status], *hints)

    def on_input_submitted(self) -> None:
        if not self._working:
            self._working = True
            self._status.update(plain("One moment…", MUTED))
            self.run_worker(self._attempt())

    def action_close(self) -> None:
        if self._interruptible or not self._working:
            super().action_close()

    async def _attempt(self) -> None:
        try:
            result = await self._submit(*(entry.value.strip() for entry in self.query(Input)))
        except FAILURES as error:
            self._status.update(advice(error, "\n").stylize_before("$warning"))
            self._working = False
        else:
            self.finish(result)
