"""One submission's sandbox, seen from the grader. It never falls back to running unconfined."""

import os
import socket
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from practicum.harness.context import RUN_MARKER
from practicum.runner.environment import RunEnvironment
from practicum.runner.files import FileWatch
from practicum.runner.imports import leading_imports
from practicum.runner.programs import Submission
from practicum.runner.python import harness_environment
from practicum.runner.results import FileChange
from practicum.runner.sandbox.bubblewrap import (
    AREA,
    NoSandbox,
    Sandbox,
    kernel_counts_processes,
)
from practicum.runner.sandbox.client import SandboxClient
from practicum.runner.worker import CannotStart

ROOT = AREA / "workspace"
# Each sandbox has a network of its own, so all can use the same ports.
_MODEL, _USER, _SEARCH = _PORTS = (18081, 18082, 18083)


class SandboxEnvironment(RunEnvironment):
    distrusts = True

    def __init__(
        self, sandbox: Sandbox, files: Mapping[str, bytes], submission: Submission, model_name: str
    ) -> None:
        """`submission` lies under ROOT, where `files` are put."""
        self._sandbox, self._files = sandbox, files
        self.scratch, self.home = AREA, AREA / "home"
        super().__init__(submission, model_name)

    @property
    def lost(self) -> bool:
        """The sandbox ended before its time."""
        return self._client.lost

    def prepare(self) -> Path:
        """The folders are seen to from inside, where no link can lead anywhere."""
        return AREA / f"report-{next(self._numbers)}.jsonl"

    def from_outside(self, path: Path) -> Path:
        return self._area / path.relative_to(AREA)

    def watch_logs(self, names: Iterable[str]) -> Callable[[], dict[str, FileChange]]:
        # From the root, so that every folder on the way is checked for being a link.
        logs = f"{self.submission.logs.relative_to(ROOT)}/"
        watch = FileWatch(self.from_outside(ROOT), [logs + name for name in names])
        return lambda: {name.removeprefix(logs): seen for name, seen in watch.changes().items()}

    def _open(self, made: ExitStack, model_name: str) -> None:
        environment = harness_environment(self.home, inherit=False) | self._sandbox.environment
        urls = (f"http://127.0.0.1:{port}" for port in (_MODEL, _SEARCH))
        environment |= self._services(model_name, *urls) | {RUN_MARKER: "sandbox"}
        orders = self._sandbox.limits._asdict() | {
            "kernel_counts_processes": kernel_counts_processes(),
            "root": str(ROOT),
            "home": str(self.home),
            "logs": str(self.submission.logs),
            "ports": _PORTS,
            "files": dict(sorted(self._files.items())),
        }
        libraries = leading_imports(self.submission.harness, self._source_of)
        client = SandboxClient(self._sandbox, environment, orders, libraries)
        self.launcher = self._client = client
        made.callback(client.close)
        try:
            client.await_ready(lambda: None)
        except CannotStart as error:
            raise NoSandbox(str(error)) from None
        *listeners, area = client.passed
        made.callback(os.close, area)
        self._area = Path(f"/proc/self/fd/{area}")
        sockets = (made.enter_context(socket.socket(fileno=number)) for number in listeners)
        self.model, self.user, self.search = sockets

    def _source_of(self, path: Path) -> bytes | None:
        return self._files.get(path.relative_to(ROOT).as_posix())
