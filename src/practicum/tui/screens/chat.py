"""`practicum chat`, on top of the page. Closing it ends the harness."""

import asyncio
import threading
from contextlib import ExitStack
from typing import ClassVar, assert_never

from click import unstyle
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, OptionList

from practicum.conversation.events import Activity, Ended, Event, Printed, PromptWanted, Question
from practicum.conversation.scripted import scripted_chat
from practicum.harness.live import is_yes
from practicum.submission.assessment import TestOptions
from practicum.tui.screens.dialogs import Dialog
from practicum.tui.text import FAILURES, MUTED, advice, one_line, plain, prose
from practicum.tui.widgets.panes import Transcript, Turn
from practicum.tui.widgets.strips import Hint
from practicum.workspace.paths import Lab, Workspace

_STYLES = {"heading": "bold $primary", "plain": "", "quiet": MUTED, "problem": "$warning"}
#: A program that never stops would otherwise slow the screen to a halt.
_MAX_ENTRIES, _MAX_CHARACTERS = 100, 4000


class ChatDialog(Dialog[bool]):
    """Its result is True if the person wants to start again."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "turn(-1)"),
        Binding("pagedown", "turn(1)"),
        Binding("ctrl+n", "again"),
    ]

    class Happened(Message):
        def __init__(self, event: Event) -> None:
            super().__init__()
            self.event = event

    def __init__(self, workspace: Workspace, lab: Lab) -> None:
        self._workspace, self._lab = workspace, lab
        self._talk, self._activity = Transcript(), Transcript(id="doings")
        self._offers, self._entry = OptionList(), Input(placeholder="Starting your harness…")
        self._offers.can_focus = False
        self._chatting, self._is_closing = ExitStack(), False
        #: The harness is held up while the screen is this many events behind it.
        self._room = threading.Semaphore(8)
        self._asked: PromptWanted | Question | None = None
        self._turn: Turn | None = None
        body = [Horizontal(self._talk, self._activity), self._offers, self._entry]
        hints = [Hint("enter", "Send"), Hint("down", "Prompts"), Hint("ctrl+n", "Restart")]
        super().__init__(f"Chat with your harness: {lab.id}", body, *hints, Hint("escape", "Close"))

    def on_mount(self) -> None:
        self._offers.display = False
        self.run_worker(self._start())

    async def on_unmount(self) -> None:
        self._is_closing = True
        await asyncio.to_thread(self._chatting.close)

    def action_again(self) -> None:
        self.finish(True)

    def action_move(self, step: int) -> None:
        (self._offers.action_cursor_down if step > 0 else self._offers.action_cursor_up)()

    def action_turn(self, pages: int) -> None:
        for pane in (self._talk, self._activity):
            pane.scroll_relative(y=pages * (pane.size.height - 1), animate=False)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._answer(str(event.option_index + 1))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._answer(event.value)

    def on_chat_dialog_happened(self, message: Happened) -> None:
        self.call_after_refresh(self._room.release)
        match event := message.event:
            case Printed(text):
                self._print(unstyle(text[-_MAX_CHARACTERS:]))
            case Activity(lines):
                shown = (plain(text, _STYLES[tone]) for text, tone in lines)
                self._activity.add(Content("\n").join(shown), lines[0].tone)
                self._activity.remove_children(self._activity.children[:-_MAX_ENTRIES])
            case PromptWanted(offers, upcoming):
                self._offers.set_options(one_line(f" {n}  {o}") for n, o in enumerate(offers, 1))
                self._offers.highlighted, self._offers.display = upcoming, bool(offers)
                self._wait_for(event, "Type a message, or press Enter to send the marked prompt")
            case Question(text):
                self._talk.add(plain(text), "problem")
                self._wait_for(event, "Your harness asks you. Type y or n")
            case Ended(problem):
                said = plain(f"{problem or 'Your harness has ended.'}\n")
                self._end(said + prose("`Ctrl+N` starts it again, with your latest edits."))
            case _:
                assert_never(event)

    async def _start(self) -> None:
        def tell(event: Event) -> None:
            while not (self._is_closing or self._room.acquire(timeout=0.1)):
                pass
            self.post_message(self.Happened(event))

        place = self._workspace, self._lab.id, TestOptions(), tell
        try:
            chat = await asyncio.to_thread(scripted_chat, *place, at_terminal=False)
        except FAILURES as error:
            self._end(advice(error))
        else:
            self._chatting.enter_context(chat)

    def _print(self, text: str) -> None:
        if self._turn and len(self._turn.text) < _MAX_CHARACTERS:
            self._turn.extend(text)
        elif text.strip():
            self._turn = self._talk.add_turn("Your harness", text, "model")
            self._talk.remove_children(self._talk.children[:-_MAX_ENTRIES])

    def _wait_for(self, asked: PromptWanted | Question | None, placeholder: str) -> None:
        self._asked, self._turn, self._entry.placeholder = asked, None, placeholder
        for pane in (self._talk, self._activity):
            self.call_after_refresh(pane.scroll_end, animate=False)

    def _end(self, why: Content) -> None:
        self._talk.add(why, "problem")
        self._offers.display = False
        self._wait_for(None, "Your harness is not running")

    def _answer(self, typed: str) -> None:
        asked = self._asked
        if asked is None or asked.answer.done():
            return
        if isinstance(asked, Question):
            said = "Yes" if is_yes(typed) else "No"
            asked.answer.set_result(is_yes(typed))
        elif said := asked._replace(next=self._offers.highlighted).meant_by(typed):
            asked.answer.set_result(said)
        else:
            return
        self._entry.clear()
        self._talk.add_turn("You", said, "user")
        self._wait_for(None, "Your harness is at work…")
