"""Chooses between the two ways to have a fresh worker ready for each job."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Protocol

from practicum.runner.forking import Forking
from practicum.runner.spawning import Launch, Spawning
from practicum.runner.worker import Worker


class Launcher(Protocol):
    def worker(self, checkpoint: Callable[[], None]) -> Worker: ...

    def expect(self, workers: int) -> None:
        """That many will be wanted soon."""

    def close(self) -> None: ...


def start_launcher(launch: Launch, libraries: Sequence[str]) -> Launcher:
    """Returns at once; the interpreter starts, and imports `libraries`, in the background."""
    if sys.platform == "linux" and not os.environ.get("PRACTICUM_NO_FORK"):
        return Forking(launch, libraries)
    return Spawning(launch, libraries)
