"""`test --debug`: the worker reads this terminal, and all that it prints is shown at once."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from practicum.runner.environment import RunEnvironment
from practicum.runner.launchers import Launcher
from practicum.runner.programs import Submission
from practicum.runner.spawning import Launch, Spawned
from practicum.runner.worker import Worker
from practicum.support.files import write_atomic


class DebugEnvironment(RunEnvironment):
    is_debugging = True

    def __init__(self, submission: Submission, model: str, show: Callable[[bytes], None]) -> None:
        self._show = show
        super().__init__(submission, model)

    def _start_launcher(self, launch: Launch, libraries: Sequence[str]) -> Launcher:
        return _Attaching(launch, self.scratch / "job.json", self._show)


class _Attaching:
    def __init__(self, launch: Launch, job_file: Path, show: Callable[[bytes], None]) -> None:
        self._launch, self._job_file, self._show = launch._replace(attached=True), job_file, show

    def worker(self, checkpoint: Callable[[], None]) -> Worker:
        worker = _Attached(self._launch, self._job_file)
        worker.stdout.echo = worker.stderr.echo = self._show
        return worker

    def expect(self, workers: int) -> None:
        pass

    def close(self) -> None:
        pass


class _Attached(Spawned):
    """Its standard input is the person's, so its job comes in a file, which it waits for."""

    def __init__(self, launch: Launch, job_file: Path) -> None:
        super().__init__(launch)
        self._job_file = job_file
        job_file.unlink(missing_ok=True)
        self.start(["debug", str(job_file)], (None, *self.streams[1:]))

    def begin(self, orders: bytes, ended: threading.Event) -> None:
        write_atomic(self._job_file, orders)
        super().begin(b"", ended)
