"""`python -m cit_course_tools.terminal_bridge`: the workbench's terminal, as lines of JSON."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from practicum.support.errors import PracticumError
from practicum.tui.editor.pseudo_terminal import PseudoTerminal
from practicum.workspace.paths import Workspace

_MAX_LINE_BYTES = 400_000
_MAX_INPUT = 65_536
_MAX_DATA = 8192
_GRACE_SECONDS = 3.0
_CTRL_C = "\x03"


def main() -> int:
    try:
        Workspace.find()
        failure = _Relay(_start_workbench()).run()
    except (PracticumError, OSError) as error:
        failure = str(error)
    if failure:
        _send("error", message=failure, code=2)
        return 2
    _send("exit", code=0)
    return 0


def _start_workbench() -> PseudoTerminal:
    # An inherited COLUMNS or LINES would win over the terminal's real size.
    env = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
    env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    return PseudoTerminal([sys.executable, "-P", "-m", "practicum"], env, 80, 24)


class _Relay:
    def __init__(self, terminal: PseudoTerminal) -> None:
        self.terminal = terminal
        #: Why to end: a failure in words, or "" for none. Safe to use from a signal handler.
        self.endings: SimpleQueue[str] = SimpleQueue()

    def run(self) -> str:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.endings.put(""))
        _send("ready", protocol=1)
        output = _in_background(self._pass_output)
        _in_background(self._pass_input)
        failure = self._first_ending()
        _in_background(lambda: self.terminal.type(_CTRL_C))
        output.join(_GRACE_SECONDS)
        if output.is_alive():
            self.terminal.kill()
            output.join(_GRACE_SECONDS)
        return failure

    def _first_ending(self) -> str:
        while True:
            with suppress(Empty):  # Windows runs signal handlers only between waits
                return self.endings.get(timeout=0.5)

    def _pass_output(self) -> None:
        for text in self.terminal.output():
            for start in range(0, len(text), _MAX_DATA):
                _send("data", data=text[start : start + _MAX_DATA])
        code = self.terminal.wait()
        self.endings.put(f"The workbench ended with code {code}." if code else "")

    def _pass_input(self) -> None:
        # Not sys.stdin, whose lock this thread would still hold when Python shuts down.
        with open(0, "rb", closefd=False) as lines:
            try:
                while (line := lines.readline(_MAX_LINE_BYTES)) and self._obey(line):
                    pass
            except (ValueError, RecursionError) as error:
                self.endings.put(f"Invalid message: {error}")
            finally:
                self.endings.put("")

    def _obey(self, line: bytes) -> bool:
        if len(line) >= _MAX_LINE_BYTES:
            raise ValueError(f"a line must be under {_MAX_LINE_BYTES} bytes.")
        match json.loads(line):
            case {"type": "input", "data": str(data)} if len(data) <= _MAX_INPUT:
                self.terminal.type(data)
            case {"type": "resize", "cols": int(cols), "rows": int(rows)}:
                self.terminal.resize(min(max(cols, 72), 240), min(max(rows, 20), 100))
            case {"type": "stop"}:
                return False
            case _:
                raise ValueError(
                    f"send input (data, at most {_MAX_INPUT} characters), "
                    "resize (cols, rows) or stop."
                )
        return True


def _in_background(job: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=job, daemon=True)
    thread.start()
    return thread


def _send(kind: str, **fields: object) -> None:
    data = json.dumps({"type": kind, **fields}).encode() + b"\n"
    with suppress(OSError):  # the editor has gone, and the end of its input stops us
        while data:
            data = data[os.write(1, data) :]
