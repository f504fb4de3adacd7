"""Two ways to have a fresh worker ready for each step."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import practicum.harness
from practicum.grading.process import strays
from practicum.grading.process.worker import Streams, Worker
from practicum.harness.context import RUN_MARKER
from practicum.support.errors import PracticumError

START_SCRIPT = str(Path(practicum.harness.__file__).with_name("start.py"))
_PRELOAD_SECONDS = 60.0


class Program(NamedTuple):
    python: str
    root: Path
    environment: dict[str, str]
    #: Whose libraries to import ahead of time.
    harness: Path | None
    script: str = START_SCRIPT
    #: A user and group number for root to run it under.
    account: int | None = None


class Launcher(Protocol):
    def worker(self) -> Worker: ...

    def close(self) -> None: ...


def start_launcher(program: Program) -> Launcher:
    """Returns at once; the interpreter starts in the background."""
    forks = sys.platform == "linux" and not os.environ.get("PRACTICUM_NO_FORK")
    return Forking(program) if forks else Spawning(program)


def _start(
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
            process, marker = _start(self._program, ["spawn"], streams.theirs)
        finally:
            streams.handed_over()

        def kill() -> None:
            process.kill()
            process.wait()
            strays.end_marked(marker, spared)

        return Worker(streams, process.wait, kill)


class Forking:
    """Keeps one interpreter with the harness's libraries loaded, and forks it for each step."""

    _server: "subprocess.Popen[bytes]"
    _marker: str
    _ready: bool
    #: A worker was forked, and has not been seen to end.
    _busy: bool

    def __init__(self, program: Program) -> None:
        self._program = program
        self._fallback: Spawning | None = None
        self._start_server()

    def worker(self) -> Worker:
        if self._busy or (self._ready and self._server.poll() is not None):
            self._stop_server()  # student code killed it, or a worker would not die
            self._start_server()
        if not self._fallback and not self._await_server():
            self._stop_server()
            self._fallback = Spawning(self._program)
        if self._fallback:
            return self._fallback.worker()
        streams, spared, marker = Streams(), strays.running_now(), self._marker
        with suppress(OSError):  # the worker's missing "ready" reports it
            socket.send_fds(self._channel, [b"!"], streams.theirs)
        streams.handed_over()
        self._busy, channel = True, self._channel

        def wait() -> int:
            if not (line := _read_line(channel)).lstrip(b"-").isdigit():
                return -1
            self._busy = False
            return int(line)

        return Worker(streams, wait, lambda: strays.end_marked(marker, spared))

    def close(self) -> None:
        self._stop_server()
        if self._fallback:
            self._fallback.close()

    def _start_server(self) -> None:
        self._channel, theirs = socket.socketpair()
        self._ready = self._busy = False
        self._spared = strays.running_now()
        with theirs:
            arguments = ["fork", str(theirs.fileno()), str(self._program.harness or "")]
            silent = (subprocess.DEVNULL,) * 3
            self._server, self._marker = _start(
                self._program, arguments, silent, (theirs.fileno(),)
            )

    def _await_server(self) -> bool:
        if not self._ready:
            self._channel.settimeout(_PRELOAD_SECONDS)
            self._ready = _read_line(self._channel) == b"ready"
            self._channel.settimeout(None)
        return self._ready

    def _stop_server(self) -> None:
        self._channel.close()
        self._server.kill()
        self._server.wait()
        strays.end_marked(self._marker, self._spared)
        self._ready = self._busy = False


def _read_line(channel: socket.socket) -> bytes:
    """The server sends one short line, and then waits."""
    try:
        return channel.recv(64).strip()
    except OSError:
        return b""
