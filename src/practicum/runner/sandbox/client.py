"""The grader's end of `harness/sandbox_supervisor.py`."""

import marshal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from typing import Any

assert sys.platform == "linux"

from practicum.runner.forking import ForkClient  # noqa: E402  (it exists only on Linux)

_STOP_SECONDS = 5.0


class SandboxClient(ForkClient):
    def __init__(
        self,
        command: list[str],
        environment: dict[str, str],
        orders: dict[str, Any],
        libraries: Sequence[str],
    ) -> None:
        self._command, self._environment, self._orders = command, environment, orders
        super().__init__(libraries)

    def _start(self, channel: int, errors: int, libraries: Sequence[str]) -> None:
        with tempfile.TemporaryFile() as given:
            given.write(marshal.dumps(self._orders, 4))
            given.seek(0)
            self._process = subprocess.Popen(
                [*self._command, str(channel), *libraries],
                env=self._environment,
                stdin=given,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                pass_fds=[channel],
                start_new_session=True,
            )

    def _stop(self) -> None:
        # A wait with a timeout polls, which every submission would pay for.
        overdue = threading.Timer(_STOP_SECONDS, self._process.kill)
        overdue.start()
        self._process.wait()
        overdue.cancel()
