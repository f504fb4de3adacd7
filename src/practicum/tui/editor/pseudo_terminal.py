"""A program in a terminal of its own: a pty on POSIX, and pywinpty on Windows."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

_READ_SIZE = 65536

if sys.platform == "win32":
    from practicum.support.errors import PracticumError, needs_extra

    class PseudoTerminal:
        def __init__(self, command: list[str], env: dict[str, str], cols: int, rows: int) -> None:
            with needs_extra("terminal"):
                import winpty  # type: ignore[import-not-found, unused-ignore]
            #: How pywinpty says that the terminal has closed, or never opened.
            self._closed = (EOFError, OSError, winpty.WinptyError)
            try:
                self._process = winpty.PtyProcess.spawn(command, env=env, dimensions=(rows, cols))
            except self._closed as error:
                raise PracticumError(
                    f"A terminal for the workbench could not be opened: {error}",
                    "Run `practicum` in a terminal of your own instead.",
                ) from error

        def output(self) -> Iterator[str]:
            with suppress(*self._closed):
                while True:
                    yield self._process.read(_READ_SIZE)

        def type(self, text: str) -> None:
            with suppress(*self._closed):
                self._process.write(text)

        def resize(self, cols: int, rows: int) -> None:
            with suppress(*self._closed):
                self._process.setwinsize(rows, cols)

        def kill(self) -> None:
            with suppress(*self._closed):
                self._process.terminate(force=True)

        def wait(self) -> int:
            return int(self._process.wait() or 0)

else:
    import codecs
    import subprocess
    import termios

    class PseudoTerminal:
        def __init__(self, command: list[str], env: dict[str, str], cols: int, rows: int) -> None:
            """Make it before starting any thread: Python runs between the fork and the exec."""
            self._ours, theirs = os.openpty()
            self.resize(cols, rows)
            self._process = subprocess.Popen(
                command, env=env, preexec_fn=lambda: os.login_tty(theirs)
            )
            os.close(theirs)

        def output(self) -> Iterator[str]:
            decoder = codecs.getincrementaldecoder("utf-8")("replace")
            with suppress(OSError):  # how Linux says that the other end has closed
                while data := os.read(self._ours, _READ_SIZE):
                    yield decoder.decode(data)

        def type(self, text: str) -> None:
            data = text.encode(errors="replace")
            with suppress(OSError):
                while data:
                    data = data[os.write(self._ours, data) :]

        def resize(self, cols: int, rows: int) -> None:
            termios.tcsetwinsize(self._ours, (rows, cols))

        def kill(self) -> None:
            self._process.kill()

        def wait(self) -> int:
            return self._process.wait()
