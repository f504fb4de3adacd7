"""One process in which student code is to run, however it was started."""

import os
import threading
from abc import ABC, abstractmethod
from contextlib import suppress

import psutil

from practicum.runner.clock import wait_awake
from practicum.runner.output import Output

#: How long a worker has to say where it was stuck, and then to die.
_GRACE_SECONDS = 1.0


class CannotStart(Exception):
    """No student code was reached. Its text is the last line of what the interpreter said."""

    def __init__(self, errors: str, otherwise: str = "it did not start") -> None:
        super().__init__(errors.strip().rpartition("\n")[2] or otherwise)


class Worker(ABC):
    def __init__(self) -> None:
        self.exit_code: int | None = None
        #: The limit for which a sandbox ended it, in words.
        self.overran = ""
        self.stdout, self.stderr = Output(), Output()
        self._stdin, control = os.pipe()
        self._control = os.fdopen(control, "wb", buffering=0)
        self._begun, self._ended = False, threading.Event()

    @property
    def streams(self) -> tuple[int, int, int]:
        """Its standard input, output and error."""
        return self._stdin, self.stdout.sink, self.stderr.sink

    def begin(self, orders: bytes, ended: threading.Event) -> None:
        def watch() -> None:
            with suppress(OSError, ValueError):  # it may have died, or been stopped, already
                self._control.write(orders + b"\n")
            self.exit_code = self._wait()
            self._ended.set()
            ended.set()

        os.close(self._stdin)
        self._begun = True
        threading.Thread(target=watch, daemon=True).start()

    def end(self) -> tuple[str, str]:
        """Leaves nothing running. Returns the last of its output and of its errors."""
        with suppress(OSError):
            self._control.close()
        try:
            if self._begun:
                wait_awake(self._ended.wait, _GRACE_SECONDS)
            else:
                os.close(self._stdin)
        finally:
            self._kill()
        if self._begun:
            wait_awake(self._ended.wait, _GRACE_SECONDS)
        return self.stdout.close(), self.stderr.close()

    @abstractmethod
    def processes(self) -> list[psutil.Process]:
        """It, and what it has started."""

    @abstractmethod
    def _wait(self) -> int:
        """Blocks until it ends."""

    @abstractmethod
    def _kill(self) -> None:
        """Ends it, and all that it started."""
