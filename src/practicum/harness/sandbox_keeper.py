"""The first process of a sandbox: lays out the project, and holds each worker to its limits.

Linux gives process 1 no signal from its own namespace that it has no handler for, so student code
cannot stop or kill it. If it dies, everything in the sandbox dies with it.
"""

import ctypes
import marshal
import os
import resource
import signal
import socket
import sys
from contextlib import suppress

assert sys.platform == "linux"

from practicum.harness.fork_server import Keeper  # noqa: E402  (it exists only on Linux)

_MIB = 1024 * 1024
_TICK_SECONDS = 0.02
_PR_SET_DUMPABLE = 4
_MAX_OPEN_FILES = 1024
_MAX_FILES = 20_000


class SandboxKeeper(Keeper):
    """Its orders come on standard input."""

    def __init__(self, channel: socket.socket) -> None:
        if os.getpid() != 1:
            sys.exit("Outside a sandbox, this would end every process of its user.")
        orders = marshal.loads(sys.stdin.buffer.read())
        self._channel = channel
        self._home, self._logs, self._writable = orders["home"], orders["logs"], orders["writable"]
        self._memory, self._processes = orders["memory"], orders["processes"]
        self._prctl = ctypes.CDLL(None).prctl
        self._prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)  # so that no worker can trace or rewrite it
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})
        self._set_limits(orders["disk"], orders["kernel_counts_processes"])
        os.makedirs(orders["root"] + "/project")
        os.chdir(orders["root"])
        for name, data in orders["files"].items():
            os.makedirs(os.path.dirname(name), exist_ok=True)
            with open(os.open(name, os.O_WRONLY | os.O_CREAT, 0o755), "wb") as target:
                target.write(data)
        # Made in this network namespace and served from outside it: nothing else can be reached.
        passed = [socket.create_server(("127.0.0.1", port)).detach() for port in orders["ports"]]
        passed.append(os.open(orders["area"], os.O_RDONLY | os.O_DIRECTORY))
        socket.send_fds(channel, [b"!"], passed)
        for descriptor in passed:
            os.close(descriptor)

    def before_fork(self) -> None:
        try:
            os.rmdir(self._home)
        except FileNotFoundError:
            pass
        except OSError:
            import shutil

            with suppress(RecursionError):
                shutil.rmtree(self._home, ignore_errors=True)
        for folder in (self._home, self._logs):
            with suppress(OSError):
                os.makedirs(folder)

    def in_worker(self) -> None:
        super().in_worker()
        self._prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGCHLD})

    def wait(self, worker: int) -> bytes:
        statuses: dict[int, int] = {}
        overran = ""
        while not overran and not self._told_to_stop():
            signal.sigtimedwait({signal.SIGCHLD}, _TICK_SECONDS)
            _reap(worker, statuses, os.WNOHANG)
            if statuses:
                break
            overran = self._excess()
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        _reap(worker, statuses, 0)
        return f"{os.waitstatus_to_exitcode(statuses[worker])} {overran}\n".encode()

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

    def _told_to_stop(self) -> bool:
        try:
            self._channel.recv(1, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        return True

    def _excess(self) -> str:
        others = [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]
        if sum(_figure(pid, "status", b"Threads:") for pid in others) > self._processes:
            return f"it ran more than {self._processes} processes and threads"
        resident = {pid: _figure(pid, "status", b"VmRSS:") for pid in others}
        # The second measure is slow, but counts a page that forks share only once.
        fair_shares = (_figure(pid, "smaps_rollup", b"Pss:") or resident[pid] for pid in others)
        if all(1024 * sum(sizes) > self._memory for sizes in (resident.values(), fair_shares)):
            return f"it used more than {self._memory // _MIB} MiB of memory"
        if any(use.f_files - use.f_ffree > _MAX_FILES for use in map(os.statvfs, self._writable)):
            return f"it made more than {_MAX_FILES:,} files"
        return ""


def _reap(worker: int, statuses: dict[int, int], options: int) -> None:
    """Every orphan in the sandbox becomes this process's child."""
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, options))[0]:
            if ended[0] == worker:
                statuses.setdefault(*ended)


def _figure(pid: str, file: str, label: bytes) -> int:
    try:
        with open(f"/proc/{pid}/{file}", "rb") as source:
            return int(source.read().partition(b"\n" + label)[2].split(None, 1)[0])
    except (OSError, IndexError):  # it has just ended
        return 0
