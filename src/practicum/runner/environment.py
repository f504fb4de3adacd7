"""A run's sockets and launcher. It is light to import, so the interpreter starts early."""

import itertools
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from practicum.harness.variables import SIMULATED_KEY, client_environment
from practicum.runner.files import FileWatch
from practicum.runner.imports import leading_imports
from practicum.runner.launchers import Launcher, start_launcher
from practicum.runner.programs import Submission
from practicum.runner.python import harness_environment
from practicum.runner.results import FileChange
from practicum.runner.spawning import Launch
from practicum.support.sockets import listen, url_of


class RunEnvironment:
    """On this machine, unconfined. The caller serves `model`, `user` and `search`."""

    #: Once student code has run, a worker that cannot start is that code's doing.
    distrusts = False
    #: A person is at the terminal, and no time limit holds.
    is_debugging = False
    launcher: Launcher
    #: Those that are imported ahead of the program.
    libraries: Sequence[str] = ()

    def __init__(self, submission: Submission, model_name: str) -> None:
        #: With paths as its own processes see them.
        self.submission = submission
        self.model_name = model_name
        self.processes_run = 0
        self._numbers = itertools.count()
        with ExitStack() as made:
            self._open(made, model_name)
            self._made = made.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._made.close()

    def prepare(self) -> Path:
        """Makes ready for a new worker. Returns where it is to write its report."""
        shutil.rmtree(self.home, ignore_errors=True)
        for folder in (self.submission.logs, self.home):
            with suppress(FileExistsError, NotADirectoryError):  # the harness put a file there
                folder.mkdir(parents=True, exist_ok=True)
        return self.scratch / f"report-{next(self._numbers)}.jsonl"

    def from_outside(self, path: Path) -> Path:
        """Where the grader finds a file that a worker wrote."""
        return path

    def watch_logs(self, names: Iterable[str]) -> Callable[[], dict[str, FileChange]]:
        return FileWatch(self.submission.logs, names).changes

    def _open(self, made: ExitStack, model_name: str) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True)
        self.scratch = Path(made.enter_context(scratch)).resolve()
        self.home = self.scratch / "home"
        self.home.mkdir()
        self.model, self.user, self.search = (made.enter_context(listen()) for _ in range(3))
        environment = harness_environment(self.home)
        environment |= self._services(model_name, url_of(self.model), url_of(self.search))
        self.libraries = leading_imports(self.submission.harness)
        self.launcher = self._start_launcher(self._launch(environment), self.libraries)
        made.callback(self.launcher.close)

    def _start_launcher(self, launch: Launch, libraries: Sequence[str]) -> Launcher:
        return start_launcher(launch, libraries)

    def _launch(self, environment: dict[str, str]) -> Launch:
        return Launch(self.submission.python, self.submission.root, environment)

    def _services(self, model_name: str, model_url: str, search_url: str) -> dict[str, str]:
        return client_environment(model_url, SIMULATED_KEY) | {
            "OPENAI_MODEL": model_name,
            "ANTHROPIC_MODEL": model_name,
            "SEARXNG_URL": search_url,
            "PRACTICUM_LOGS": str(self.submission.logs),
        }
