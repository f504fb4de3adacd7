"""On Linux, a step's worker is a fork of an interpreter that is already warm."""

import socket
import subprocess
import sys
from contextlib import suppress

from practicum.grading.process import strays
from practicum.grading.process.spawning import Program, Spawning, start_python
from practicum.grading.process.worker import Streams, Worker

assert sys.platform == "linux"

_PRELOAD_SECONDS = 60.0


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
            self._server, self._marker = start_python(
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
