"""On Linux: imports a harness's libraries once, then forks a clean worker for each job."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from practicum.harness.preload import preload

assert sys.platform == "linux"

_TICK_SECONDS = 0.02


class ForkSupervisor:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        #: Descriptors for the grader.
        self._passed: list[int] = []
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})

    def serve(self, libraries: Sequence[str]) -> None:
        """Returns only in a new worker."""
        preload_for_forks(libraries)
        # The grader learns from a socket which process made it.
        passed = [socket.socketpair()[0].detach(), *self._passed]
        socket.send_fds(self._channel, [b"!"], passed)
        _close(passed)
        while (message := socket.recv_fds(self._channel, 1, 3))[0]:
            if not (streams := message[1]):
                continue  # an order to stop a worker that had already ended
            self._before_fork()
            if (worker := os.fork()) == 0:
                self._in_worker(streams)
                return
            _close(streams)
            ending = self._wait(worker)
            with suppress(OSError):
                self._channel.sendall(ending.encode())
        os._exit(0)

    def _before_fork(self) -> None:
        pass

    def _in_worker(self, streams: list[int]) -> None:
        self._channel.close()
        os.setsid()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGCHLD})
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        _close(streams)

    def _excess(self) -> str:
        """The limit that the worker has passed, in words."""
        return ""

    def _end(self, worker: int, statuses: dict[int, int]) -> None:
        with suppress(ProcessLookupError):
            os.killpg(worker, signal.SIGKILL)
        if worker not in statuses:
            os.kill(worker, signal.SIGKILL)
            statuses[worker] = os.waitpid(worker, 0)[1]

    def _wait(self, worker: int) -> str:
        """The worker's exit code, and any limit for which it was ended."""
        statuses: dict[int, int] = {}
        overran = ""
        while not overran and not self._told_to_stop():
            signal.sigtimedwait({signal.SIGCHLD}, _TICK_SECONDS)
            if worker in (ended := reap(os.WNOHANG)):
                statuses = ended
                break
            overran = self._excess()
        self._end(worker, statuses)
        return f"{os.waitstatus_to_exitcode(statuses[worker])} {overran}"

    def _told_to_stop(self) -> bool:
        try:
            self._channel.recv(1, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        return True


def preload_for_forks(libraries: Sequence[str]) -> None:
    preload(libraries)
    if threading.active_count() > 1:
        os._exit(1)  # a library's own thread would not exist in a fork


def reap(options: int) -> dict[int, int]:
    """The status of each child that has ended. In a sandbox, every orphan becomes one."""
    statuses: dict[int, int] = {}
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, options))[0]:
            statuses.setdefault(*ended)
    return statuses


def _close(descriptors: list[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
