"""One running worker, seen from the grader."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from practicum.harness.worker import READY

OUTPUT_CHARACTERS = 4000
_KEPT_BYTES = 4 * OUTPUT_CHARACTERS
#: How long a worker has to say where it was stuck, and then to die.
_GRACE_SECONDS = 1.0


class _Tail(threading.Thread):
    """Reads a pipe to its end, and keeps only the last of it."""

    def __init__(self, pipe: int) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self._kept = b""
        self.said_ready = False
        self.start()

    def run(self) -> None:
        while data := os.read(self._pipe, 1 << 16):
            data = self._kept + data
            if not self.said_ready and READY in data:
                self.said_ready, data = True, data.partition(READY)[2]
            self._kept = data[-_KEPT_BYTES:]
        os.close(self._pipe)

    def text(self) -> str:
        self.join(_GRACE_SECONDS)
        return self._kept.decode(errors="replace").replace("\r\n", "\n")[-OUTPUT_CHARACTERS:]


class Streams:
    """The three pipes of a worker that is about to start."""

    def __init__(self) -> None:
        stdin, self.control = os.pipe()
        self.stdout, stdout = os.pipe()
        self.stderr, stderr = os.pipe()
        self.theirs = (stdin, stdout, stderr)

    def handed_over(self) -> None:
        for pipe in self.theirs:
            os.close(pipe)


class Worker:
    def __init__(self, streams: Streams, wait: Callable[[], int], kill: Callable[[], None]) -> None:
        """`wait` blocks until the process ends. `kill` ends it and all that it started."""
        self.exit_code: int | None = None
        #: The limit for which a sandbox ended it, in words.
        self.overran = ""
        self._control = os.fdopen(streams.control, "wb", buffering=0)
        self._tails = _Tail(streams.stdout), _Tail(streams.stderr)
        self._wait, self._kill = wait, kill
        self._watcher: threading.Thread | None = None

    @property
    def reached_student_code(self) -> bool:
        """A death before that is ours; after it, the student's."""
        return self._tails[0].said_ready

    def begin(self, job: dict[str, Any], ended: threading.Event) -> None:
        def watch() -> None:
            with suppress(OSError, ValueError):  # it may have died, or been stopped, already
                self._control.write(json.dumps(job).encode() + b"\n")
            self.exit_code = self._wait()
            ended.set()

        self._watcher = threading.Thread(target=watch, daemon=True)
        self._watcher.start()

    def end(self) -> tuple[str, str]:
        """Leaves nothing running. Returns the last of its output and of its errors."""
        with suppress(OSError):
            self._control.close()
        try:
            if self._watcher:
                self._watcher.join(_GRACE_SECONDS)
        finally:
            self._kill()
        if self._watcher:
            self._watcher.join(_GRACE_SECONDS)
        return self._tails[0].text(), self._tails[1].text()
