"""The first process of a browser's sandbox. It starts the browser, and keeps it within memory."""

import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

assert sys.platform == "linux"

from practicum.harness.fork_server import reap  # noqa: E402  (only on Linux)
from practicum.harness.sandbox import AREA, usage  # noqa: E402

_TICK_SECONDS = 0.1


def run_browser(grader: str, memory: str, ports: str, downloads: str, *command: str) -> NoReturn:
    """The grader gets the listeners on `ports` and the folder of downloads, through its socket."""
    os.makedirs(downloads)
    passed = [socket.create_server(("127.0.0.1", int(port))).detach() for port in ports.split()]
    passed.append(os.open(downloads, os.O_RDONLY))
    with socket.socket(socket.AF_UNIX) as channel:
        channel.connect(grader)
        socket.send_fds(channel, [b"!"], passed)
    for descriptor in passed:
        os.close(descriptor)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})
    # The profile that Playwright names lies outside. Chromium takes the last that it is given.
    arguments = [*command, f"--user-data-dir={AREA}/profile"]
    browser = os.posix_spawn(command[0], arguments, os.environ, setsigmask=())
    while browser not in reap(os.WNOHANG):
        signal.sigtimedwait({signal.SIGCHLD}, _TICK_SECONDS)
        if usage.exceeds_memory(others := usage.other_processes(), int(memory)):
            # Only the page is ended, so that its case fails and the others go on.
            with suppress(ProcessLookupError, ValueError):
                greediest = max(filter(_shows_a_page, others), key=usage.resident_bytes)
                os.kill(int(greediest), signal.SIGKILL)
    os._exit(0)


def _shows_a_page(pid: str) -> bool:
    with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb") as words:
        return b"--type=renderer" in words.read()
    return False
