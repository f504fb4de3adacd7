"""Chooses between the two ways to have a fresh worker ready for each step."""

import os
import sys
from typing import Protocol

from practicum.grading.process.spawning import Program, Spawning
from practicum.grading.process.worker import Worker

__all__ = ["Launcher", "Program", "start_launcher"]


class Launcher(Protocol):
    def worker(self) -> Worker: ...

    def close(self) -> None: ...


def start_launcher(program: Program) -> Launcher:
    """Returns at once; the interpreter starts in the background."""
    if sys.platform == "linux" and not os.environ.get("PRACTICUM_NO_FORK"):
        from practicum.grading.process.forking import Forking

        return Forking(program)
    return Spawning(program)
