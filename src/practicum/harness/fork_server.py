"""On Linux: imports a harness's libraries once, then forks a clean worker for each step."""

import gc
import os
import signal
import socket
import sys
import threading
from contextlib import suppress

from practicum.harness.preload import preload

assert sys.platform != "win32"


def serve(channel: socket.socket, harness: str) -> bool:
    """Returns True in each new worker, and False in the server once the grader hangs up."""
    gc.disable()
    preload(harness)
    if threading.active_count() > 1:
        return False  # a library's own thread would not exist in a fork
    gc.freeze()
    gc.enable()
    channel.sendall(b"ready\n")
    while streams := socket.recv_fds(channel, 1, 3)[1]:
        if (worker := os.fork()) == 0:
            channel.close()
            os.setsid()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
        for stream in streams:
            os.close(stream)
        if worker == 0:
            return True
        _, status = os.waitpid(worker, 0)
        with suppress(OSError):
            os.killpg(worker, signal.SIGKILL)
        with suppress(OSError):
            channel.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))
    return False
