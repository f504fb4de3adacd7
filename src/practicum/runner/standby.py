"""`test --watch`: the next run's interpreters import their libraries while the student types."""

from contextlib import AbstractContextManager

from practicum.runner.environment import RunEnvironment
from practicum.runner.imports import leading_imports
from practicum.runner.programs import Submission


class Standby(AbstractContextManager["Standby"]):
    def __init__(self) -> None:
        self._used: RunEnvironment | None = None
        self._ready: RunEnvironment | None = None

    def __exit__(self, *exception: object) -> None:
        self._discard()

    def open(self, submission: Submission, model_name: str) -> RunEnvironment:
        """In place of making a RunEnvironment."""
        ready = self._ready
        if (
            ready
            and (ready.submission, ready.model_name) == (submission, model_name)
            and set(ready.libraries) <= set(leading_imports(submission.harness))
        ):
            self._used, self._ready = ready, None
        else:
            self._discard()
            self._used = RunEnvironment(submission, model_name)
        return self._used

    def get_ready(self) -> None:
        """For another run like the last."""
        used, self._used = self._used, None
        if used:
            self._ready = RunEnvironment(used.submission, used.model_name)
            self._ready.launcher.expect(used.processes_run)

    def _discard(self) -> None:
        ready, self._ready = self._ready, None
        if ready:
            ready.__exit__()
