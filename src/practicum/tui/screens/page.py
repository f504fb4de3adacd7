from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget

from practicum.tui.widgets.panes import Pane
from practicum.tui.widgets.strips import Hint
from practicum.workspace.paths import Lab, Workspace


class Page(Widget, can_focus=True):
    """What a tab shows for one lab. It is made on the first visit, and kept until the end."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "turn(-1)", priority=True),
        Binding("pagedown", "turn(1)", priority=True),
    ]
    FOCUS_ON_CLICK = False
    #: Whether letters are typed here, and so are not shortcuts.
    takes_text = False

    class Changed(Message):
        """Its hints or its title are new."""

    def __init__(self, workspace: Workspace, lab: Lab) -> None:
        super().__init__()
        self.workspace = workspace
        self.lab = lab
        self.busy = False

    def arrive(self) -> None:
        """Called each time that the page comes into view."""

    def hints(self) -> Sequence[Hint]:
        return ()

    def changed(self) -> None:
        self.post_message(self.Changed())

    def take_focus(self) -> None:
        usable = (widget for widget in self.query("*") if widget.focusable and widget.display)
        self.screen.set_focus(next(usable, self), scroll_visible=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "turn" or bool(self.query(Pane))

    def action_turn(self, pages: int) -> None:
        for pane in self.query(Pane):
            if pane.display:
                pane.scroll_relative(y=pages * (pane.size.height - 1), animate=False)
