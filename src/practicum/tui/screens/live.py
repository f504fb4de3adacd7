"""Connect Live Model: free chat with a real model."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Static

from practicum.client.live import LiveChat, connect
from practicum.harness.live import DEFAULT_MODEL_URL
from practicum.tui.screens.forms import Field, Form
from practicum.tui.screens.page import Page
from practicum.tui.text import FAILURES, MUTED, advice, one_line, plain, prose
from practicum.tui.widgets.panes import Transcript, Turn
from practicum.tui.widgets.strips import Hint
from practicum.workspace.paths import Lab, Workspace

_INTRODUCTION = """\
Chat with a real model, and compare it with the simulator. No lab's marks depend on this.

First start a model's server, such as llama-server, Ollama or LM Studio. \
Then press `Enter` to give its address."""


class _Prompt(Input):
    """While it is empty, ← and → change tabs as they do everywhere else."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.value) or action not in ("cursor_left", "cursor_right")


class Live(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,ctrl+o", "connect"),
        Binding("ctrl+n", "forget"),
        Binding("escape", "cancel"),
    ]

    def __init__(self, workspace: Workspace, lab: Lab) -> None:
        super().__init__(workspace, lab)
        self._chat: LiveChat | None = None
        self._heading = Static(plain("Connect Live Model", "bold"), classes="heading")
        self._talk = Transcript(Static(prose(_INTRODUCTION)))
        self._prompt = _Prompt(placeholder="Type a message", select_on_focus=False)
        self._prompt.display = False

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._talk, self._prompt)

    def hints(self) -> Sequence[Hint]:
        if self.busy:
            return [Hint("escape", "Stop the reply")]
        if self._chat is None:
            return [Hint("enter", "Connect")]
        return [Hint("enter", "Send"), Hint("ctrl+n", "New chat"), Hint("ctrl+o", "Other model")]

    def action_connect(self) -> None:
        if self.busy:
            return
        address = Field("The server's address", self._chat.url if self._chat else DEFAULT_MODEL_URL)
        model = Field("Model", placeholder="Leave empty for the server's first")
        self.app.push_screen(
            Form("Connect Live Model", [address, model], "Connect", connect), self._connected
        )

    def action_forget(self) -> None:
        if self._chat and not self.busy:
            self._connected(LiveChat(self._chat.url, self._chat.model))

    def action_cancel(self) -> None:
        self.workers.cancel_node(self)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._chat and not self.busy and (prompt := event.value.strip()):
            self._prompt.clear()
            self.run_worker(self._say(self._chat, prompt))

    def _connected(self, chat: LiveChat | None) -> None:
        if chat is None:
            return
        self._chat = chat
        self._heading.update(one_line(chat.model, "bold") + one_line(f"  {chat.url}", MUTED))
        self._talk.remove_children()
        self._talk.add(plain("Each message is sent with the conversation so far."), "note")
        self._prompt.display = self.takes_text = True
        self.changed()

    async def _say(self, chat: LiveChat, prompt: str) -> None:
        self.busy = True
        self.changed()
        self._talk.add_turn("You", prompt, "user")
        reply = self._talk.add_turn(chat.model, "", "model")
        note = "Stopped. The model will not remember this exchange."
        try:
            async for piece in chat.say(prompt):
                reply.extend(piece)
            note = "The reply reached the length limit." if chat.finish_reason == "length" else ""
        except FAILURES as error:
            note = ""
            self._talk.add(advice(error), "problem")
            self._prompt.insert_text_at_cursor("" if self._prompt.value else prompt)
        finally:
            self.busy = False
            self.call_later(self._end_reply, reply, note)

    def _end_reply(self, reply: Turn, note: str) -> None:
        if not reply.text:
            reply.remove()
        if note:
            self._talk.add(plain(note), "note")
        self.changed()
