"""Starts the student's interpreter, once for each worker. It works on every system."""

import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

import practicum.harness
from practicum.harness.context import RUN_MARKER
from practicum.runner.strays import Strays
from practicum.runner.worker import Worker
from practicum.support.errors import PracticumError

START_SCRIPT = str(Path(practicum.harness.__file__).with_name("start.py"))
_NEW_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
#: Each may hold 100 MiB of libraries.
_MAX_WAITING = 8


class Launch(NamedTuple):
    """How to start an interpreter on this machine."""

    python: str
    root: Path
    environment: dict[str, str]
    script: str = START_SCRIPT
    #: A user and group number for root to run it under.
    account: int | None = None
    #: It shares this terminal, and gets its Ctrl+C.
    attached: bool = False

    def start(
        self, arguments: list[str], streams: Sequence[int | None], pass_fds: Sequence[int] = ()
    ) -> tuple["subprocess.Popen[bytes]", str]:
        """Returns the process, and the marker that all which it starts will inherit."""
        marker = os.urandom(12).hex()
        try:
            process = subprocess.Popen(
                [self.python, self.script, *arguments],
                cwd=self.root,
                env=self.environment | {RUN_MARKER: marker},
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
                pass_fds=pass_fds,
                user=self.account,
                group=self.account,
                extra_groups=None if self.account is None else [],
                # Ctrl+C is for the grader, which then ends the workers in order.
                start_new_session=not self.attached,
                creationflags=0 if self.attached else _NEW_GROUP,
            )
        except OSError as error:
            message = f"Cannot start {self.python}: {error.strerror}."
            raise PracticumError(message, "Name a working interpreter with --python.") from error
        return process, marker


class Spawning:
    """Each worker imports the program's libraries while it waits for its job."""

    def __init__(self, launch: Launch, libraries: Sequence[str]) -> None:
        self._launch, self._libraries = launch, libraries
        self._waiting: list[Worker] = []
        self._used = self._is_guessing = False
        self.expect(1)

    def worker(self, checkpoint: Callable[[], None]) -> Worker:
        # Most runs need one worker. A run that needs a second will probably need a third.
        if self._used and (self._is_guessing or not self._waiting):
            self._is_guessing = True
            self.expect(2)
        self._used = True
        return self._waiting.pop(0)

    def expect(self, workers: int) -> None:
        while len(self._waiting) < min(workers, _MAX_WAITING):
            worker = Spawned(self._launch)
            worker.start(["spawn", *self._libraries], worker.streams)
            self._waiting.append(worker)

    def close(self) -> None:
        while self._waiting:
            self._waiting.pop().end()


class Spawned(Worker):
    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self._launch, self._strays = launch, Strays()

    def start(self, arguments: list[str], streams: Sequence[int | None]) -> None:
        self._process, self._marker = self._launch.start(arguments, streams)

    def processes(self) -> list[psutil.Process]:
        first = psutil.Process(self._process.pid)
        return [first, *first.children(recursive=True)]

    def _wait(self) -> int:
        return self._process.wait()

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._strays.end(self._marker)
