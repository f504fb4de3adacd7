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


class Launch(NamedTuple):
    """How to start an interpreter on this machine."""

    python: str
    root: Path
    environment: dict[str, str]
    script: str = START_SCRIPT
    #: A user and group number for root to run it under.
    account: int | None = None

    def start(
        self, arguments: list[str], streams: Sequence[int], pass_fds: Sequence[int] = ()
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
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            message = f"Cannot start {self.python}: {error.strerror}."
            raise PracticumError(message, "Name a working interpreter with --python.") from error
        return process, marker


class Spawning:
    """Each worker imports the program's libraries while it waits for its job."""

    def __init__(self, launch: Launch, libraries: Sequence[str]) -> None:
        self._launch, self._libraries = launch, libraries
        self._waiting = [_Spawned(launch, libraries)]
        self._used = False

    def worker(self, checkpoint: Callable[[], None]) -> Worker:
        # Most runs need one worker. A run that needs a second will probably need a third.
        while self._used and len(self._waiting) < 2:
            self._waiting.append(_Spawned(self._launch, self._libraries))
        self._used = True
        return self._waiting.pop(0)

    def close(self) -> None:
        while self._waiting:
            self._waiting.pop().end()


class _Spawned(Worker):
    def __init__(self, launch: Launch, libraries: Sequence[str]) -> None:
        super().__init__()
        self._strays = Strays()
        self._process, self._marker = launch.start(["spawn", *libraries], self.streams)

    def processes(self) -> list[psutil.Process]:
        first = psutil.Process(self._process.pid)
        return [first, *first.children(recursive=True)]

    def _wait(self) -> int:
        return self._process.wait()

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._strays.end(self._marker)
