"""A run's sockets and launcher. It is light to import, so the interpreter starts early."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

from practicum.grading.process.environment import harness_environment
from practicum.grading.process.launchers import Program, start_launcher
from practicum.harness.live import client_environment
from practicum.support.sockets import listen, url_of

API_KEY = "simulated-key"


class Candidate(NamedTuple):
    """A student's work, and where it runs. Paths are absolute."""

    #: The working directory, which holds project/.
    root: Path
    #: None for a lab that names a command.
    harness: Path | None
    python: str
    logs: Path
    #: Where browser cases save what they captured.
    results: Path


class Bench:
    def __init__(self, candidate: Candidate, model_name: str) -> None:
        self.candidate = candidate
        with ExitStack() as made:
            scratch = tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True)
            self.scratch = Path(made.enter_context(scratch)).resolve()
            self.home = self.scratch / "home"
            self.home.mkdir()
            self.model, self.user, self.search = (made.enter_context(listen()) for _ in range(3))
            environment = harness_environment(self.home) | client_environment(
                url_of(self.model), API_KEY
            )
            environment |= {
                "OPENAI_MODEL": model_name,
                "ANTHROPIC_MODEL": model_name,
                "SEARXNG_URL": url_of(self.search),
                "PRACTICUM_LOGS": str(candidate.logs),
            }
            self.launcher = start_launcher(
                Program(candidate.python, candidate.root, environment, candidate.harness)
            )
            made.callback(self.launcher.close)
            self._made = made.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._made.close()

    def clear_home(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(exist_ok=True)
