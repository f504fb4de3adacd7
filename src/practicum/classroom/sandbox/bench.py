"""One submission's sandbox, seen from the grader. It never falls back to running unconfined."""

import marshal
import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from practicum.classroom.sandbox.bubblewrap import (
    AREA,
    WRITABLE,
    NoSandbox,
    Sandbox,
    kernel_counts_processes,
)
from practicum.grading.bench import Bench, Candidate
from practicum.grading.files import FileChange, FileWatch
from practicum.grading.process.environment import harness_environment
from practicum.grading.process.worker import Streams, Worker
from practicum.harness.context import RUN_MARKER

ROOT = AREA / "workspace"
# Each sandbox has a network of its own, so all can use the same ports.
_MODEL, _USER, _SEARCH = _PORTS = (18081, 18082, 18083)
_START_SECONDS = 60.0
_STOP_SECONDS = 5.0


class SandboxBench(Bench):
    distrusts = True

    def __init__(
        self, sandbox: Sandbox, files: Mapping[str, bytes], candidate: Candidate, model_name: str
    ) -> None:
        """`candidate` lies under ROOT, where `files` are put."""
        self._sandbox, self._files = sandbox, files
        self.scratch, self.home = AREA, AREA / "home"
        super().__init__(candidate, model_name)

    @property
    def lost(self) -> bool:
        """The sandbox ended before its time."""
        return self._keeper.lost

    def prepare(self) -> Path:
        """The folders are seen to from inside, where no link can lead anywhere."""
        return AREA / f"report-{next(self._numbers)}.jsonl"

    def from_outside(self, path: Path) -> Path:
        return self._area / path.relative_to(AREA)

    def watch_logs(self, names: Iterable[str]) -> Callable[[], dict[str, FileChange]]:
        # From the root, so that every folder on the way is checked for being a link.
        logs = f"{self.candidate.logs.relative_to(ROOT)}/"
        watch = FileWatch(self.from_outside(ROOT), [logs + name for name in names])
        return lambda: {name.removeprefix(logs): seen for name, seen in watch.changes().items()}

    def _open(self, made: ExitStack, model_name: str) -> None:
        environment = harness_environment(self.home, inherit=False) | self._sandbox.environment
        urls = (f"http://127.0.0.1:{port}" for port in (_MODEL, _SEARCH))
        environment |= self._services(model_name, *urls) | {RUN_MARKER: "sandbox"}
        orders = self._sandbox.limits._asdict() | {
            "kernel_counts_processes": kernel_counts_processes(),
            "area": str(AREA),
            "root": str(ROOT),
            "home": str(self.home),
            "logs": str(self.candidate.logs),
            "writable": WRITABLE,
            "ports": _PORTS,
            "files": dict(self._files),
        }
        packed, command = marshal.dumps(orders, 4), self._sandbox.command
        try:
            keeper = _Keeper(command, environment, packed, str(self.candidate.harness or ""))
        except NoSandbox:  # a library that the harness names may not bear being loaded ahead
            keeper = _Keeper(command, environment, packed, "")
        self.launcher = self._keeper = keeper
        made.callback(keeper.close)
        *listeners, area = keeper.passed
        made.callback(os.close, area)
        self._area = Path(f"/proc/self/fd/{area}")
        sockets = (made.enter_context(socket.socket(fileno=number)) for number in listeners)
        self.model, self.user, self.search = sockets


class _Keeper:
    """The grader's end of harness/sandbox_keeper.py."""

    def __init__(
        self, command: list[str], environment: dict[str, str], orders: bytes, preload: str
    ) -> None:
        self.lost = False
        self.passed: list[int] = []
        self._channel, theirs = socket.socketpair()
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(orders)
            given.seek(0)
            with theirs:
                self._process = subprocess.Popen(
                    [*command, str(theirs.fileno()), preload],
                    env=environment,
                    stdin=given,
                    stdout=subprocess.DEVNULL,
                    stderr=errors,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
            if not self._becomes_ready():
                self.close()
                for number in self.passed:
                    os.close(number)
                errors.seek(0)
                said = errors.read(4000).decode(errors="replace").strip().rpartition("\n")[2]
                raise NoSandbox(said or "it did not start")

    def worker(self) -> Worker:
        streams, ended = Streams(), threading.Event()
        with suppress(OSError):  # the worker's missing "ready" reports it
            socket.send_fds(self._channel, [b"!"], streams.theirs)  # type: ignore[attr-defined, unused-ignore]
        streams.handed_over()

        def wait() -> int:
            code, _, worker.overran = self._read_line().partition(" ")
            self.lost |= not code
            ended.set()
            return int(code or -1)

        def kill() -> None:
            """When it returns, nothing is left that could change a file as the grader reads it."""
            if not ended.is_set():
                with suppress(OSError):
                    self._channel.sendall(b"x")
            if not ended.wait(_STOP_SECONDS) or self.lost:
                self.lost = True
                self.close()

        worker = Worker(streams, wait, kill)
        return worker

    def close(self) -> None:
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self._channel.close()
        # A wait with a timeout polls, which every submission would pay for.
        overdue = threading.Timer(_STOP_SECONDS, self._process.kill)
        overdue.start()
        self._process.wait()
        overdue.cancel()

    def _becomes_ready(self) -> bool:
        self._channel.settimeout(_START_SECONDS)
        with suppress(OSError):
            self.passed = socket.recv_fds(self._channel, 1, len(_PORTS) + 1)[1]  # type: ignore[attr-defined, unused-ignore]
        ready = len(self.passed) > len(_PORTS) and self._read_line() == "ready"
        self._channel.settimeout(None)
        return ready

    def _read_line(self) -> str:
        try:
            return self._channel.recv(256).decode().strip()
        except OSError:
            return ""
