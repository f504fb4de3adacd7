"""The first process of a sandbox: lays out the project, and holds each worker to its limits.

Linux gives process 1 no signal from its own namespace that it has no handler for, so student code
cannot stop or kill it. If it dies, everything in the sandbox dies with it.
"""

import marshal
import os
import resource
import shutil
import signal
import socket
import sys
from contextlib import suppress

assert sys.platform == "linux"

from practicum.harness.fork_server import ForkSupervisor, reap  # noqa: E402  (only on Linux)
from practicum.harness.sandbox import AREA, WRITABLE, namespaces, usage  # noqa: E402

_MIB = 1024 * 1024
_MAX_OPEN_FILES = 1024
_MAX_FILES = 20_000


class SandboxSupervisor(ForkSupervisor):
    """Its orders come on standard input."""

    def __init__(self, channel: socket.socket) -> None:
        if os.getpid() != 1:
            sys.exit("Outside a sandbox, this would end every process of its user.")
        orders = marshal.loads(sys.stdin.buffer.read())
        super().__init__(channel)
        self.libraries: list[str] = orders["libraries"]
        self._home, self._logs = orders["home"], orders["logs"]
        self._memory, self._processes = orders["memory"], orders["processes"]
        namespaces.allow_tracing(False)
        namespaces.leave_keyring()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self._set_limits(orders["disk"], orders["kernel_counts_processes"])
        os.makedirs(orders["root"] + "/project")
        os.chdir(orders["root"])
        for name, data in orders["files"].items():
            os.makedirs(os.path.dirname(name), exist_ok=True)
            with open(os.open(name, os.O_WRONLY | os.O_CREAT, 0o755), "wb") as target:
                target.write(data)
        # Made in this network namespace and served from outside it: nothing else can be reached.
        listeners = (socket.create_server(("127.0.0.1", port)) for port in orders["ports"])
        self._passed = [listener.detach() for listener in listeners]
        self._passed.append(os.open(AREA, os.O_RDONLY | os.O_DIRECTORY))

    def _before_fork(self) -> None:
        self._is_over = False
        with suppress(RecursionError):
            shutil.rmtree(self._home, ignore_errors=True)
        for folder in (self._home, self._logs):
            with suppress(OSError):
                os.makedirs(folder)

    def _in_worker(self, streams: list[int]) -> None:
        super()._in_worker(streams)
        namespaces.allow_tracing(True)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def _end(self, worker: int, statuses: dict[int, int]) -> None:
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        statuses.update(reap(0) | statuses)

    def _set_limits(self, disk: int, kernel_counts_processes: bool) -> None:
        """These hold between two looks at what is running."""
        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: disk,
            resource.RLIMIT_NOFILE: _MAX_OPEN_FILES,
            # Threads' stacks count here though they are hardly touched.
            resource.RLIMIT_DATA: 2 * self._memory + 8 * _MIB * self._processes,
        }
        if kernel_counts_processes:
            limits[resource.RLIMIT_NPROC] = self._processes + 1
        for kind, limit in limits.items():
            with suppress(ValueError):  # it is lower already
                resource.setrlimit(kind, (limit, limit))

    def _excess(self) -> str:
        others = usage.other_processes()
        if sum(map(usage.threads, others)) > self._processes:
            return f"it ran more than {self._processes} processes and threads"
        # Twice running: a process that is starting another shows its memory in both for a moment.
        was_over, self._is_over = self._is_over, usage.exceeds_memory(others, self._memory)
        if was_over and self._is_over:
            return f"it used more than {self._memory // _MIB} MiB of memory"
        if any(use.f_files - use.f_ffree > _MAX_FILES for use in map(os.statvfs, WRITABLE)):
            return f"it made more than {_MAX_FILES:,} files"
        return ""
