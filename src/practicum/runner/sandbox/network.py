"""For root in a container with no sandbox: takes the network from this process and its children."""

import os
import signal
import sys
from pathlib import Path

assert sys.platform == "linux"

from practicum.harness.sandbox import namespaces  # noqa: E402  (it exists only on Linux)


def leave_network() -> bool:
    """Only loopback remains. False if the system forbids it. Call it before starting any thread."""
    # A container's root may not make a network, but often may inside a user namespace. A child
    # makes both, so that a refusal at any point leaves this process as it was.
    if (maker := os.fork()) == 0:
        try:
            namespaces.unshare(namespaces.USERS | namespaces.NETWORK)
            namespaces.start_loopback()
            os.kill(os.getpid(), signal.SIGSTOP)
        finally:
            os._exit(0)
    if not os.WIFSTOPPED(os.waitpid(maker, os.WUNTRACED)[1]):
        return False
    try:
        for table in ("uid_map", "gid_map"):
            ranges = map(str.split, Path("/proc/self", table).read_text().splitlines())
            same = "".join(f"{first} {first} {count}\n" for first, _, count in ranges)
            Path(f"/proc/{maker}", table).write_text(same)
        namespaces.join(maker, "user", "net")
    except OSError:
        return False
    finally:
        os.kill(maker, signal.SIGKILL)
        os.waitpid(maker, 0)
    return True
