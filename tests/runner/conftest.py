import sys
import textwrap
from contextlib import ExitStack

import pytest

from practicum.runner.environment import RunEnvironment
from practicum.runner.process import Process
from practicum.runner.programs import Command, Harness, Job, Submission

CONTEXT = {
    **dict.fromkeys(["test_id", "attempt_id", "session_id", "model_url", "model_name"], "x"),
    **dict.fromkeys(["user_simulator_url", "artifacts_directory", "instructions_path"], "x"),
    "model_headers": {},
    "timeout_seconds": 30,
}


class Runner:
    def __init__(self, root, opened):
        self.root, self._opened = root, opened

    def load(self, code, *, as_command=False):
        path = self.root / "harness.py"
        path.write_text(textwrap.dedent(code), encoding="utf-8")
        program = Command(("python", "harness.py")) if as_command else Harness(path)
        submission = Submission(self.root, program, sys.executable, self.root / "logs", self.root)
        self.environment = self._opened.enter_context(RunEnvironment(submission, "model"))
        return self

    def process(self, timeout=30, **job):
        return Process(self.environment, Job(timeout=timeout, context=CONTEXT, **job))


@pytest.fixture
def runner(tmp_path):
    with ExitStack() as opened:
        yield Runner(tmp_path, opened)


@pytest.fixture(params=["usual", "spawn"])
def _either_launcher(request, monkeypatch):
    if request.param == "spawn":
        monkeypatch.setenv("PRACTICUM_NO_FORK", "1")
