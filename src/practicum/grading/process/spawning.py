"""Starts the student's interpreter, once for each step. It works on every system."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import practicum.harness
from practicum.grading.process import strays
from practicum.grading.process.worker import Streams, Worker
from practicum.harness.context import RUN_MARKER
from practicum.support.errors import PracticumError

START_SCRIPT = str(Path(practicum.harness.__file__).with_name("start.py"))


class Program(NamedTuple):
    python: str
    root: Path
    environment: dict[str, str]
    #: Whose libraries to import ahead of time.
    harness: Path | None
    script: str = START_SCRIPT
    #: A user and group number for root to run it under.
    account: int | None = None


def start_python(
    program: Program, arguments: list[str], streams: tuple[int, ...], pass_fds: tuple[int, ...] = ()
) -> tuple["subprocess.Popen[bytes]", str]:
    marker = os.urandom(12).hex()
    try:
        process = subprocess.Popen(
            [program.python, program.script, *arguments],
            cwd=program.root,
            env=program.environment | {RUN_MARKER: marker},
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            pass_fds=pass_fds,
            user=program.account,
            group=program.account,
            extra_groups=None if program.account is None else [],
            # Ctrl+C is for the grader, which then ends the workers in order.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        message = f"Cannot start {program.python}: {error.strerror}."
        raise PracticumError(message, "Name a working interpreter with --python.") from error
    return process, marker


class Spawning:
    """Starts the next worker's interpreter while the current one runs."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._next = self._spawn()

    def worker(self) -> Worker:
        ready, self._next = self._next, self._spawn()
        return ready

    def close(self) -> None:
        self._next.end()

    def _spawn(self) -> Worker:
        streams, spared = Streams(), strays.running_now()
        try:
            process, marker = start_python(self._program, ["spawn"], streams.theirs)
        finally:
            streams.handed_over()

        def kill() -> None:
            process.kill()
            process.wait()
            strays.end_marked(marker, spared)

        return Worker(streams, process.wait, kill)
