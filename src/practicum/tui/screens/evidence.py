import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.widgets import OptionList, Static

from practicum.submission.state import EVIDENCE
from practicum.support.files import MIB
from practicum.tui.screens.page import Page
from practicum.tui.text import FAILURES, MUTED, advice, one_line, plain, prose
from practicum.tui.widgets.panes import Pane
from practicum.tui.widgets.strips import Hint

SHOWN = 200
_TAIL_BYTES = 2 * MIB
_HASH = re.compile(r"\b([0-9a-f]{16})[0-9a-f]{48}\b")
#: On nearly every record, and so listed after what is particular to one.
_COMMON = ("scenario_", "event_", "session_id", "attempt_id", "backend", "correlation_id", "run_")


class Evidence(Page):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("s", "switch")]
    _from_tests = True
    _records: Sequence[dict[str, Any]] = ()

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        yield Container(OptionList(), Pane(Static(id="record"), classes="detail"), classes="split")

    def arrive(self) -> None:
        tested, talked = (_written(self._file(from_tests)) for from_tests in (True, False))
        self._show(from_tests=tested >= talked)

    def hints(self) -> Sequence[Hint]:
        other = "Last conversation" if self._from_tests else "Last test run"
        return [Hint("down", "Move"), Hint("pagedown", "Scroll"), Hint("s", other)]

    def action_switch(self) -> None:
        self._show(not self._from_tests)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if (position := event.option_list.highlighted) is not None:
            self.query_one("#record", Static).update(_fields(self._records[position]))
            self.query_one(Pane).scroll_home(animate=False)

    def _file(self, from_tests: bool) -> Path | None:
        if from_tests:
            return path if (path := self.lab.results / EVIDENCE).is_file() else None
        return max(self.lab.session_evidence.glob("*.jsonl"), key=_written, default=None)

    def _show(self, from_tests: bool) -> None:
        self._from_tests, self._records = from_tests, []
        how = "Press `t` to run the tests." if from_tests else "`F3` starts a conversation."
        heading = prose(f"Evidence is the server's record of each request. None yet. {how}")
        try:
            if path := self._file(from_tests):
                self._records = _last_records(self.workspace.checked(path))
                heading = plain(f"Last {len(self._records)} records", "bold")
                heading += one_line(f"  {self.workspace.relative(path)}", MUTED)
        except FAILURES as error:
            heading = advice(error)
        self.query_one(".heading", Static).update(heading)
        self.query_one(".split").visible = bool(self._records)
        self.query_one(OptionList).set_options(map(_row, self._records)).action_last()
        self.changed()


def _written(path: Path | None) -> int:
    return path.lstat().st_mtime_ns if path else 0


def _last_records(path: Path) -> list[dict[str, Any]]:
    """A line that is cut short, at either end, is passed over."""
    with path.open("rb") as source:
        source.seek(max(0, source.seek(0, os.SEEK_END) - _TAIL_BYTES))
        lines = source.read().splitlines()[-SHOWN:]
    records = []
    for line in lines:
        with suppress(ValueError, RecursionError):
            records.append(json.loads(line))
    return [record for record in records if isinstance(record, dict)]


def _row(record: dict[str, Any]) -> Content:
    where = record.get("test_step_id") or record.get("state_after") or ""
    return one_line(f" {record.get('event_type')!s:<28} ") + one_line(str(where), MUTED)


def _abridged(text: str) -> str:
    """Nobody reads a whole hash."""
    return _HASH.sub(r"\1…", text[:2000])


def _fields(record: dict[str, Any]) -> Content:
    def line(key: str) -> Content:
        value = record[key]
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return one_line(f"{key:<24} ", MUTED) + one_line(_abridged(text))

    return Content("\n").join(map(line, sorted(record, key=lambda key: key.startswith(_COMMON))))
