import asyncio
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar

import click
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from practicum.grading.results import RunRecord, StepResult, unmarked
from practicum.reports.feedback import notices, points
from practicum.reports.terminal import step_feedback
from practicum.scenario.graph import Step
from practicum.submission.state import REPORT, SUMMARY, load_record
from practicum.tui.screens.dialogs import Notice, Reader, open_file
from practicum.tui.screens.page import Page
from practicum.tui.text import FAILURES, MUTED, advice, one_line, plain, prose
from practicum.tui.widgets.panes import Pane
from practicum.tui.widgets.strips import Hint
from practicum.workspace.paths import Lab, Workspace

_MARKS = {
    "passed": ("✓", "$success"),
    "failed": ("✗", "$error"),
    "error": ("!", "bold $warning"),
    "not_run": ("○", MUTED),
    "running": ("●", "$primary"),
}
_BAR_WIDTH = 20


class _Cancelled(KeyboardInterrupt):
    """Grading cleans up after it just as it does after Ctrl+C."""


class Tests(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "run(True)"),
        Binding("s", "run_step"),
        Binding("r", "report"),
        Binding("o", "open_trace"),
        Binding("escape", "cancel"),
    ]

    def __init__(self, workspace: Workspace, lab: Lab) -> None:
        super().__init__(workspace, lab)
        self._record: RunRecord | None = None
        self._steps: dict[str, StepResult] = {}
        self._waiting = self._selected = 0
        self._cancel = threading.Event()
        self._heading, self._list = Static(classes="heading"), OptionList()
        self._feedback = Static()

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Container(self._list, Pane(self._feedback, classes="detail"), classes="split")

    def arrive(self) -> None:
        if not self.busy and ((record := load_record(self.lab)) != self._record or not record):
            self._show(record)

    def on_unmount(self) -> None:
        self._cancel.set()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_feedback)

    def hints(self) -> Sequence[Hint]:
        if self.busy:
            return [Hint("escape", "Stop")]
        if not self._steps:
            return [Hint("t", "Run the tests")]
        reruns = [Hint("t", "All"), Hint("c", "Failed"), Hint("s", "Step")]
        return [Hint("enter", "Read"), *reruns, Hint("r", "Report"), Hint("o", "Trace")]

    def action_run(self, only_failed: bool = False, case: str | None = None) -> None:
        if not self.busy:
            self.busy = True
            self._cancel.clear()
            self._heading.update(plain("Starting…", "bold"))
            self.changed()
            self.run_worker(self._run(only_failed, case))

    def action_run_step(self) -> None:
        if step := self._highlighted():
            self.action_run(case=step.id)

    def action_cancel(self) -> None:
        self._cancel.set()

    def action_report(self) -> None:
        if self._steps and not self.busy:
            open_file(self.app, self.workspace, self.lab.results / SUMMARY)

    async def action_open_trace(self) -> None:
        if self._steps and not self.busy:
            path = self.lab.results / REPORT
            await asyncio.to_thread(click.launch, str(path))
            news = f"It opens in your web browser. If it does not, open this file there:\n\n{path}"
            self.app.push_screen(Notice("The trace of the last run", plain(news), "news"))

    def on_option_list_option_highlighted(self) -> None:
        self._show_feedback()

    def on_option_list_option_selected(self) -> None:
        if step := self._highlighted():
            self.app.push_screen(Reader(step.title, _feedback(step, self.app.size.width - 8)))

    async def _run(self, only_failed: bool, case: str | None) -> None:
        try:
            await asyncio.to_thread(self._assess, only_failed, case)
        except FAILURES as error:
            self.app.push_screen(Notice("The tests could not run", advice(error)))
        self.call_later(self._finish, case)  # behind the results that are still on their way

    def _assess(self, only_failed: bool, case: str | None) -> None:
        from practicum.submission.assessment import Assessment, TestOptions

        def started(step: Step) -> None:
            self.call_later(self._step_started, step)

        def ended(result: StepResult) -> None:
            self.call_later(self._step_ended, result)

        def checkpoint() -> None:
            if self._cancel.is_set():
                raise _Cancelled

        options = TestOptions(only_failed=only_failed, case=case)
        assessment = Assessment(self.workspace, self.lab.id, options)
        self.call_later(self._begin, assessment.steps, assessment.selected)
        with suppress(_Cancelled):
            assessment.run(started, ended, checkpoint)

    def _begin(self, steps: list[Step], selected: list[Step]) -> None:
        kept = {step.id: self._steps.get(step.id) or unmarked(step, "not_run") for step in steps}
        self._list_steps(kept | {step.id: unmarked(step, "not_run") for step in selected})
        self._waiting = self._selected = len(selected)
        self._show_progress()

    def _step_started(self, step: Step) -> None:
        self._list.replace_option_prompt(step.id, _row(self._steps[step.id], "running"))
        self._list.highlighted = self._list.get_option_index(step.id)

    def _step_ended(self, result: StepResult) -> None:
        self._steps[result.id] = result
        self._waiting -= 1
        self._list.replace_option_prompt(result.id, _row(result, result.status))
        self._show_progress()
        self._show_feedback()

    def _finish(self, case: str | None) -> None:
        self.busy = False
        self._show(load_record(self.lab))
        if case and case in self._steps:
            self._list.highlighted = self._list.get_option_index(case)

    def _show_progress(self) -> None:
        done = self._selected - self._waiting
        filled = _BAR_WIDTH * done // max(self._selected, 1)
        bar = (("━" * filled, "$primary"), ("━" * (_BAR_WIDTH - filled), "$panel"))
        count = (f"  {done} of {self._selected}", MUTED)
        self._heading.update(Content.assemble(("Testing  ", "bold"), *bar, count))

    def _show(self, record: RunRecord | None) -> None:
        self._record = record
        finished = record if record and record.mode != "running" else None
        self._list_steps(dict(finished.steps) if finished else {})
        if finished:
            self._heading.update(_verdict(finished))
        else:
            state = "The last run did not finish." if record else "No tests have been run yet."
            self._heading.update(prose(f"{state} Press `t` to run them."))
        self.changed()

    def _list_steps(self, steps: dict[str, StepResult]) -> None:
        self._steps = steps
        self._list.set_options(Option(_row(s, s.status), id=s.id) for s in steps.values())
        unpassed = (n for n, s in enumerate(steps.values()) if s.status in ("failed", "error"))
        self._list.highlighted = next(unpassed, 0) if steps else None
        self.query_one(".split").visible = bool(steps)
        self._show_feedback()

    def _highlighted(self) -> StepResult | None:
        option = self._list.highlighted_option
        return self._steps.get(option.id or "") if option else None

    def _show_feedback(self) -> None:
        pane = self.query_one(Pane)
        if step := self._highlighted():
            pane.border_title = one_line(step.id)
            self._feedback.update(_feedback(step, max(pane.size.width - 2, 40)))
            pane.scroll_home(animate=False)


def _row(step: StepResult, status: str) -> Content:
    marks = points(step) if step.graded else ""
    title = one_line(step.title, MUTED if step.carried_forward or status == "not_run" else "")
    return Content.assemble(" ", _MARKS[status], (f" {marks:>11}  ", MUTED), title)


def _verdict(record: RunRecord) -> Content:
    passed = sum(step.status == "passed" for step in record.steps.values())
    everything = passed == len(record.steps)
    verdict = Content.assemble(
        (f"Score {record.score}", "bold $success" if everything else "bold"),
        (f"  {passed} of {len(record.steps)} steps passed", MUTED),
    )
    lines = [plain(notice, "$warning") for notice in notices(record)]
    if everything and record.submission_ready:
        lines.append(prose("Well done. `F2` shows what is left before you hand in."))
    return Content("\n").join([verdict, *lines])


def _feedback(step: StepResult, width: int) -> Content | Text:
    if step.status == "not_run":
        return plain("Not run yet.", MUTED)
    if step.status == "passed":
        lines = [Content.assemble(_MARKS["passed"], one_line(f" {c.label}")) for c in step.checks]
        return Content("\n").join([*lines, *(plain(text, "$warning") for text in step.warnings)])
    # The same words as `practicum test`, whose only escapes are its own colours.
    _heading, _, body = step_feedback(step, width).partition("\n")
    return Text.from_ansi(body.encode(errors="replace").decode())
