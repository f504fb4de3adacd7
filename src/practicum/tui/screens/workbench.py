"""Guided Interaction: choose a prompt, and the lab's simulated model answers."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from practicum.client.guided import describe_event
from practicum.client.simulator import Choice
from practicum.tui.guided_run import GuidedRun
from practicum.tui.screens.page import Page
from practicum.tui.text import FAILURES, MUTED, advice, one_line, plain, prose
from practicum.tui.widgets.panes import Transcript
from practicum.tui.widgets.strips import Hint
from practicum.workspace.paths import GUIDE_LAB, Lab, Workspace

_AT_THE_END = ["Go to the Dashboard", "Start again"]


class Workbench(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "activity"),
        Binding("r", "restart"),
        *(Binding(str(number), f"choose({number - 1})") for number in range(1, 10)),
    ]

    def __init__(self, workspace: Workspace, lab: Lab) -> None:
        super().__init__(workspace, lab)
        self._guided = GuidedRun(workspace, lab)
        self._choices: list[Choice] = []
        self._started = False
        self._talk, self._activity = Transcript(id="talk"), Transcript(id="activity")
        self._menu = OptionList(id="menu")

    def compose(self) -> ComposeResult:
        self._activity.display = False
        yield from (Static(classes="heading"), self._talk, self._activity, self._menu)

    def arrive(self) -> None:
        if not self._started:
            self.action_restart()

    def on_unmount(self) -> None:
        self._guided.close()

    def hints(self) -> Sequence[Hint]:
        other_view = "Model activity" if self._talk.display else "Conversation"
        return [Hint("enter", "Choose"), Hint("a", other_view), Hint("r", "Restart")]

    def action_activity(self) -> None:
        self._talk.display, self._activity.display = self._activity.display, self._talk.display
        for view in (self._talk, self._activity):
            view.scroll_end(animate=False)
        self._show_heading()
        self.changed()

    def action_restart(self) -> None:
        if not self.busy:
            self._talk.remove_children()
            self._activity.remove_children()
            self._take_turn(self._start)

    def action_choose(self, position: int) -> None:
        if self.busy:
            return
        if position < len(self._choices):
            self._take_turn(partial(self._say, self._choices[position]))
        elif not self._choices and position == 0:
            self.app.call_later(self.app.run_action, "show('dashboard')")
        elif not self._choices and position == 1:
            self.action_restart()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_choose(event.option_index)

    def _take_turn(self, job: Callable[[], None]) -> None:
        def attempt() -> list[Choice]:
            job()
            return self._guided.choices()

        async def finish() -> None:
            try:
                self._offer(await asyncio.to_thread(attempt))
            except FAILURES as error:
                for view in (self._talk, self._activity):
                    view.add(advice(error), "problem")
                self._offer([], "Stopped")
            self.busy = False
            self._menu.remove_class("waiting")

        self.busy = True
        self._menu.add_class("waiting")
        self.run_worker(finish())

    def _start(self) -> None:
        self._started = False
        self._guided.start()
        self._started = True
        welcome = "Choose what to say with `↑` `↓` and `Enter`, or by its number."
        if self.lab.id != GUIDE_LAB and self._guided.scenario.suite.requires_harness:
            welcome += " Each prompt is sent on its own: your harness is not used here."
        self.call_later(self._talk.add, prose(welcome), "note")
        self.call_later(self._activity.add, plain("What the server sees and does."), "note")

    def _say(self, choice: Choice) -> None:
        session = self._guided.session
        prompt = session.select(choice)
        self.call_later(self._begin_reply, prompt)
        for piece in self._guided.say(prompt):
            self.call_later(self._extend_reply, piece)
        lines = filter(None, map(describe_event, session.new_events()))
        report = one_line(choice.label, "bold") + plain("".join(f"\n{line}" for line in lines))
        self.call_later(self._end_reply, report)

    def _begin_reply(self, prompt: str) -> None:
        self._talk.add_turn("You", prompt, "user")
        self._reply = self._talk.add_turn("Model", "", "model")

    def _extend_reply(self, piece: str) -> None:
        self._reply.extend(piece)

    def _end_reply(self, report: Content) -> None:
        if not self._reply.text:
            self._reply.extend("(no words)")
        self._activity.add(report, "model")

    def _offer(self, choices: list[Choice], ending: str = "The end of the conversation") -> None:
        same, was_on = choices == self._choices, self._menu.highlighted
        self._choices = choices
        labels = [choice.label for choice in choices] or _AT_THE_END
        self._menu.set_options(
            Content.assemble((f" {number}  ", "$primary"), one_line(label))
            for number, label in enumerate(labels, 1)
        )
        # On a menu that comes back, Enter moves on to the next topic.
        self._menu.highlighted = (
            (was_on + 1) % len(labels) if choices and same and was_on is not None else 0
        )
        self._menu.border_title = "What do you say?" if choices else ending
        self._show_heading()
        self._talk.scroll_end(animate=False)

    def _show_heading(self) -> None:
        name = "Interaction Guide" if self.lab.id == GUIDE_LAB else "Guided Interaction"
        heading = one_line(name if self._talk.display else "Model activity", "bold")
        if self._started:
            scenario, url = self._guided.scenario, self._guided.session.client.url
            about = f"{scenario.model}, a simulated model" if self._talk.display else url
            heading += one_line(f"  {about}", MUTED)
        self.query_one(".heading", Static).update(heading)
