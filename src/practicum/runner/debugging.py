"""Environments for a person who is watching: all that the worker prints is shown at once."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from practicum.runner.environment import RunEnvironment
from practicum.runner.launchers import Launcher
from practicum.runner.programs import Submission
from practicum.runner.spawning import Launch, Spawned
from practicum.runner.worker import Worker
from practicum.support.files import write_atomic


class EchoingEnvironment(RunEnvironment):
    def __init__(self, submission: Submission, model: str, show: Callable[[bytes], None]) -> None:
        self._show = show
        super().__init__(submission, model)

    def _start_launcher(self, launch: Launch, libraries: Sequence[str]) -> Launcher:
        return _Echoing(self._start_unechoed(launch, libraries), self._show)

    def _start_unechoed(self, launch: Launch, libraries: Sequence[str]) -> Launcher:
        return super()._start_launcher(launch, libraries)


class DebugEnvironment(EchoingEnvironment):
    """The worker reads this terminal, so that a debugger can."""

    is_debugging = True

    def _start_unechoed(self, launch: Launch, libraries: Sequence[str]) -> Launcher:
        return _Attaching(launch, self.scratch / "job.json")


class PersonalEnvironment(DebugEnvironment):
    """With the person's own variables and folder, as if they had started the program."""

    def _launch(self, environment: dict[str, str]) -> Launch:
        piped = {name: environment[name] for name in ("PYTHONIOENCODING", "PYTHONUNBUFFERED")}
        return Launch(self.submission.python, Path.cwd(), {**os.environ, **piped})


class _Echoing:
    def __init__(self, launcher: Launcher, show: Callable[[bytes], None]) -> None:
        self._launcher, self._show = launcher, show

    def worker(self, checkpoint: Callable[[], None]) -> Worker:
        worker = self._launcher.worker(checkpoint)
        worker.stdout.echo = worker.stderr.echo = self._show
        return worker

    def expect(self, workers: int) -> None:
        self._launcher.expect(workers)

    def close(self) -> None:
        self._launcher.close()


class _Attaching:
    def __init__(self, launch: Launch, job_file: Path) -> None:
        self._launch, self._job_file = launch._replace(attached=True), job_file

    def worker(self, checkpoint: Callable[[], None]) -> Worker:
        return _Attached(self._launch, self._job_file)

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
