"""The grader's end of `harness/sandbox/template.py`: a few interpreters that stay warm."""

import os
import socket
import subprocess
import threading
import weakref
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from practicum.runner.forking import receive, send

_MAX_TEMPLATES = 4


class Template:
    """It ends when it is no longer referred to, once its sandboxes have."""

    def __init__(
        self, command: list[str], environment: dict[str, str], packages: Sequence[str]
    ) -> None:
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        weakref.finalize(self, self._channel.close)
        with theirs:
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno()), *packages],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        threading.Thread(target=self._process.wait, daemon=True).start()
        passed = receive(self._channel, lambda: None)
        for descriptor in passed:
            os.close(descriptor)
        self.is_usable = bool(passed)
        if not passed:
            self._process.kill()

    @property
    def has_died(self) -> bool:
        return self.is_usable and self._process.returncode is not None

    def fork(self, channel: int, orders: int, errors: int) -> socket.socket:
        """Starts a sandbox. It lasts until the socket that is returned is shut down."""
        lifeline, theirs = socket.socketpair()
        with theirs:
            send(self._channel, [channel, orders, errors, theirs.fileno()])
        return lifeline


class Templates:
    """Which one a submission gets depends on its own imports alone, not on who came before it."""

    def __init__(self, command: list[str], sites: Sequence[str]) -> None:
        self._sites = [Path(site) for site in sites]
        self._choosing = threading.Lock()
        self._started = lru_cache(_MAX_TEMPLATES)(
            lambda environment, packages: Template(command, dict(environment), packages)
        )

    def choose(self, environment: dict[str, str], libraries: Sequence[str]) -> Template | None:
        """None where the system allows no sandbox inside another."""
        variables = tuple(environment.items())
        with self._choosing:
            for packages in (tuple(sorted(set(self._packages(libraries)))), ()):
                if self._started(variables, packages).has_died:
                    self._started.cache_clear()
                if (template := self._started(variables, packages)).is_usable:
                    return template
        return None

    def _packages(self, libraries: Sequence[str]) -> Iterator[str]:
        """The installed package that holds each: openai for openai.types, but langgraph.graph."""
        for name in libraries:
            parts = name.split(".")
            for outer in (parts[:depth] for depth in range(1, len(parts) + 1)):
                if any(site.joinpath(*outer, "__init__.py").is_file() for site in self._sites):
                    yield ".".join(outer)
                    break
