"""On Linux, a worker is a fork of a supervisor that has imported the program's libraries.

This is the grader's end of `harness/fork_server.py`, in a sandbox and out of one.
"""

import os
import selectors
import socket
import struct
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from practicum.runner.clock import IMPORT_SECONDS, wait_awake
from practicum.runner.output import Output
from practicum.runner.spawning import Launch
from practicum.runner.strays import Strays
from practicum.runner.worker import CannotStart, Worker

_STOP_SECONDS = 5.0
_MAX_PASSED = 16


class ForkClient(ABC):
    def __init__(self, libraries: Sequence[str]) -> None:
        #: The supervisor ended before its time, or would not end a worker.
        self.lost = False
        #: The descriptors that it sent when it was ready.
        self.passed: list[int] = []
        self._libraries = libraries
        self._open()

    def await_ready(self, checkpoint: Callable[[], None]) -> None:
        """Raises CannotStart."""
        while not (self._pid or self._hears_ready(checkpoint)):
            if not self._libraries:
                self.lost = True
                raise CannotStart(self._shut_down())
            # One of them ended the process, hung, or started a thread that a fork would lack.
            # Each worker then imports them itself, as the program would when run alone.
            self._libraries = ()
            self._restart()

    def worker(self, checkpoint: Callable[[], None]) -> Worker:
        self.await_ready(checkpoint)
        return _Forked(self)

    def expect(self, workers: int) -> None:  # noqa: B027  (a fork needs no notice)
        pass

    def close(self) -> None:
        self._shut_down()

    @abstractmethod
    def _start(self, channel: int, errors: int, libraries: Sequence[str]) -> None:
        """Starts a supervisor on that socket, without waiting for it."""

    @abstractmethod
    def _stop(self) -> None:
        """When it returns, the supervisor and all its workers are gone."""

    def _sweeper(self) -> Callable[[], None]:
        """Ends what the next worker leaves where its supervisor cannot find it."""
        return lambda: None

    def _shut_down(self) -> str:
        """Returns the last of the supervisor's errors."""
        if self._channel.fileno() < 0:
            return ""
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self._channel.close()
        self._stop()
        return self._errors.close()

    def _open(self) -> None:
        self._pid, self._errors = 0, Output()
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._start(theirs.fileno(), self._errors.sink, self._libraries)

    def _restart(self) -> None:
        self.close()
        self.lost = False
        self._open()

    def _hears_ready(self, checkpoint: Callable[[], None]) -> bool:
        passed = receive(self._channel, checkpoint)
        if passed:
            # The kernel gives the number of a socket's maker as it is outside any sandbox.
            with socket.socket(fileno=passed[0]) as made:
                credentials = made.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)  # type: ignore[attr-defined, unused-ignore]
            self._pid, self.passed = struct.unpack("3i", credentials)[0], passed[1:]
        return bool(passed)


def receive(channel: socket.socket, checkpoint: Callable[[], None]) -> list[int]:
    """The descriptors that a process sends once it has started, or none if it does not."""
    with selectors.DefaultSelector() as waiting:
        waiting.register(channel, selectors.EVENT_READ)

        def has_spoken(seconds: float) -> object:
            checkpoint()
            return waiting.select(seconds)

        if not wait_awake(has_spoken, IMPORT_SECONDS):
            return []
    passed: list[int] = []
    with suppress(ConnectionError):
        passed = socket.recv_fds(channel, 1, _MAX_PASSED)[1]  # type: ignore[attr-defined, unused-ignore]
    for descriptor in passed:
        os.set_inheritable(descriptor, False)
    return passed


def send(channel: socket.socket, descriptors: Sequence[int]) -> None:
    with suppress(OSError):  # the missing "ready" of what was to start reports it
        socket.send_fds(channel, [b"!"], descriptors)  # type: ignore[attr-defined, unused-ignore]


class _Forked(Worker):
    def __init__(self, client: ForkClient) -> None:
        super().__init__()
        self._client, self._channel, self._sweep = client, client._channel, client._sweeper()
        self._answered = threading.Event()
        send(self._channel, self.streams)

    def processes(self) -> list[psutil.Process]:
        pid = self._client._pid
        return psutil.Process(pid).children(recursive=True) if pid else []

    def _wait(self) -> int:
        answer = ""
        with suppress(OSError):
            answer = self._channel.recv(256).decode()
        code, _, self.overran = answer.partition(" ")
        self._client.lost |= not code
        self._answered.set()
        return int(code or -1)

    def _kill(self) -> None:
        """When it returns, nothing is left that could change a file as the grader reads it."""
        if not self._answered.is_set():
            with suppress(OSError):
                self._channel.sendall(b"x")
        if not wait_awake(self._answered.wait, _STOP_SECONDS) or self._client.lost:
            self._client.lost = True
            self._client.close()
        self._sweep()


class Forking(ForkClient):
    """A supervisor on this machine. Student code can kill it, and it is then started again."""

    def __init__(self, launch: Launch, libraries: Sequence[str]) -> None:
        self._launch = launch
        super().__init__(libraries)

    def worker(self, checkpoint: Callable[[], None]) -> Worker:
        if self.lost or (self._pid and self._process.poll() is not None):
            self._restart()
        return super().worker(checkpoint)

    def _start(self, channel: int, errors: int, libraries: Sequence[str]) -> None:
        self._strays = Strays()
        arguments = ["fork", str(channel), *libraries]
        streams = [subprocess.DEVNULL, subprocess.DEVNULL, errors]
        self._process, self._marker = self._launch.start(arguments, streams, [channel])

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._strays.end(self._marker)

    def _sweeper(self) -> Callable[[], None]:
        strays, marker = Strays(), self._marker
        return lambda: strays.end(marker)
