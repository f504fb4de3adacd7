import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList, Static

from practicum.tui.screens.page import Page
from practicum.tui.text import FAILURES, MUTED, advice, one_line, prose
from practicum.tui.widgets.panes import Pane
from practicum.tui.widgets.strips import Hint

if TYPE_CHECKING:
    from practicum.tui.journey import Journey, Stage

_MARKS = {"done": ("✓", "$success"), "attention": ("!", "bold $warning")}
_LOOK_SECONDS = 1.0


class Dashboard(Page):
    journey: "Journey | None" = None
    handout_read = False
    _seen: object = None
    _looking = False

    def compose(self) -> ComposeResult:
        yield OptionList(id="stages")
        yield Pane(Static(id="advice"), id="card")

    def on_mount(self) -> None:
        self.set_interval(_LOOK_SECONDS, self.arrive)

    def arrive(self) -> None:
        if self.display and not self._looking:
            self._looking = True
            self.run_worker(self._look())

    def hints(self) -> Sequence[Hint]:
        actions = [Hint("t", "Test"), Hint("f8", "Chat"), Hint("z", "ZIP")]
        return [Hint("down", "Move"), Hint("enter", "Go"), *actions]

    async def _look(self) -> None:
        try:
            journey = await asyncio.to_thread(self._trace)
        except FAILURES as error:
            self.query_one("#advice", Static).update(advice(error))
        else:
            if journey and journey != self.journey:
                self._show(journey)
        self._looking = False

    def _trace(self) -> "Journey | None":
        from practicum.tui.journey import journey_inputs, trace_journey

        inputs = (journey_inputs(self.workspace, self.lab), self.handout_read)
        if inputs == self._seen:
            return None
        journey = trace_journey(self.workspace, self.lab, self.handout_read)
        self._seen = inputs
        return journey

    def _show(self, journey: "Journey") -> None:
        self.journey = journey
        stages = self.query_one(OptionList)
        stages.set_options(_row(s, n == journey.next) for n, s in enumerate(journey.stages))
        stages.highlighted = journey.next
        self.changed()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self.journey is None or (position := event.option_list.highlighted) is None:
            return
        stage, is_next = self.journey.stages[position], position == self.journey.next
        card = self.query_one(Pane).set_class(is_next, "next")
        card.border_title = f"Next step: {stage.title}" if is_next else stage.title
        text = prose(stage.advice)
        if stage.action:
            key = (" Enter ", "bold $background on $primary")
            text = Content.assemble(text, "\n\n", key, (f" {stage.verb}", "bold"))
        self.query_one("#advice", Static).update(text)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.journey and (action := self.journey.stages[event.option_index].action):
            self.handout_read |= action == "handout"
            self.app.call_later(self.app.run_action, action)


def _row(stage: "Stage", is_next: bool) -> Content:
    mark = _MARKS.get(stage.standing, ("●", "$primary") if is_next else ("○", MUTED))
    title = one_line(f"  {stage.title:<24}", "bold" if is_next else "")
    return Content.assemble(" ", mark, title, one_line(stage.fact, MUTED))
