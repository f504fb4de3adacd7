"""Things to read or choose from, on top of the page. Esc closes each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from practicum.support.files import MIB, read_text
from practicum.tui.text import FAILURES, advice, one_line
from practicum.tui.widgets.strips import Hint, KeyBar
from practicum.workspace.paths import Workspace

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]

    def __init__(self, title: str, body: list[Widget], *hints: Hint) -> None:
        super().__init__()
        self._box = Container(*body, KeyBar(*hints), id="box")
        self._box.border_title = one_line(title)
        self._outcome: list[T | None] = []

    def compose(self) -> ComposeResult:
        yield self._box

    def action_close(self) -> None:
        self.finish(None)

    def finish(self, result: T | None) -> None:
        """Only the first call counts. Under another dialog, it waits for that to close."""
        if not self._outcome:
            self._outcome.append(result)
            self.on_screen_resume()

    def on_screen_resume(self) -> None:
        if self._outcome and self.is_active:
            self.dismiss(self._outcome[0])


class Notice(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q", "close")]

    def __init__(self, title: str, text: Content, kind: str = "problem") -> None:
        super().__init__(title, [VerticalScroll(Static(text))], Hint("enter", "Close"))
        self._box.add_class(kind)


class Reader(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q", "close")]

    def __init__(self, title: str, body: Widget | Content | Text) -> None:
        view = body if isinstance(body, Widget) else VerticalScroll(Static(body))
        super().__init__(title, [view], Hint("down", "Scroll"), Hint("escape", "Close"))


class Picker(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q", "close")]

    def __init__(self, title: str, rows: Mapping[str, Content], current: str) -> None:
        choices = OptionList(*(Option(row, id=name) for name, row in rows.items()))
        choices.highlighted = list(rows).index(current) if current in rows else 0
        hints = (Hint("down", "Move"), Hint("enter", "Choose"), Hint("escape", "Cancel"))
        super().__init__(title, [choices], *hints)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option.id)


def open_file(app: App[Any], workspace: Workspace, path: Path) -> None:
    from practicum.tui.widgets.document import Document

    try:
        text = read_text(workspace.checked(path), 5 * MIB)
    except FAILURES as error:
        app.push_screen(Notice(f"{path.name} cannot be shown", advice(error)))
    else:
        app.push_screen(Reader(workspace.relative(path), Document(text)))
