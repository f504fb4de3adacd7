"""The grader's end of `harness/sandbox/supervisor.py`."""

import marshal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from practicum.runner.forking import ForkClient
from practicum.runner.sandbox.bubblewrap import Sandbox

_STOP_SECONDS = 5.0


class SandboxClient(ForkClient):
    _end: Callable[[], None]

    def __init__(
        self,
        sandbox: Sandbox,
        environment: dict[str, str],
        orders: dict[str, Any],
        libraries: Sequence[str],
    ) -> None:
        self._sandbox, self._environment, self._orders = sandbox, environment, orders
        super().__init__(libraries)

    def _start(self, channel: int, errors: int, libraries: Sequence[str]) -> None:
        with tempfile.TemporaryFile() as orders:
            orders.write(marshal.dumps(self._orders | {"libraries": list(libraries)}, 4))
            orders.seek(0)
            if template := self._sandbox.templates.choose(self._environment, libraries):
                self._end = partial(_let_go, template.fork(channel, orders.fileno(), errors))
                return
            process = subprocess.Popen(
                [*self._sandbox.command("keep"), str(channel)],
                env=self._environment,
                stdin=orders,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                pass_fds=[channel],
                start_new_session=True,
            )
            self._end = partial(_wait_for, process)

    def _stop(self) -> None:
        self._end()


def _let_go(lifeline: socket.socket) -> None:
    with lifeline, suppress(OSError):
        lifeline.shutdown(socket.SHUT_WR)
        lifeline.recv(1)


def _wait_for(process: "subprocess.Popen[bytes]") -> None:
    # A wait with a timeout polls, which every submission would pay for.
    overdue = threading.Timer(_STOP_SECONDS, process.kill)
    overdue.start()
    process.wait()
    overdue.cancel()
