"""On Linux: imports a harness's libraries once, then forks a clean worker for each step."""

import gc
import os
import signal
import socket
import sys
import threading
from contextlib import suppress

from practicum.harness.preload import preload

assert sys.platform == "linux"


class Keeper:
    """What the server does around each worker."""

    def before_fork(self) -> None:
        pass

    def in_worker(self) -> None:
        os.setsid()

    def wait(self, worker: int) -> bytes:
        """The line that tells the grader how the worker ended."""
        _, status = os.waitpid(worker, 0)
        with suppress(OSError):
            os.killpg(worker, signal.SIGKILL)
        return b"%d\n" % os.waitstatus_to_exitcode(status)


def serve(channel: socket.socket, harness: str, keeper: Keeper) -> bool:
    """Returns True in each new worker, and False in the server once the grader hangs up."""
    gc.disable()
    preload(harness)
    if threading.active_count() > 1:
        return False  # a library's own thread would not exist in a fork
    gc.freeze()
    gc.enable()
    channel.sendall(b"ready\n")
    while (message := socket.recv_fds(channel, 1, 3))[0]:
        if not (streams := message[1]):
            continue  # an order to stop a worker that had already ended
        keeper.before_fork()
        if (worker := os.fork()) == 0:
            channel.close()
            keeper.in_worker()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
        for stream in streams:
            os.close(stream)
        if worker == 0:
            return True
        ending = keeper.wait(worker)
        with suppress(OSError):
            channel.sendall(ending)
    return False
