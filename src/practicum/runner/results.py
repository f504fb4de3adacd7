"""What a process left behind. All of it can be saved as JSON, and loaded again."""

from typing import Any, Literal

from msgspec import Struct

from practicum.support.errors import PracticumError


class InfrastructureError(PracticumError):
    """A step could not be graded, through no fault of the student's."""


class Ending(Struct, frozen=True):
    """How a program's process ended."""

    status: Literal["completed", "failed"]
    error_type: str | None = None
    message: str | None = None
    stdout: str = ""
    stderr: str = ""
    #: The student's own frames: where it raised, or where it was stuck.
    traceback: str = ""
    #: The module that could not be found, if that is what it ended on.
    missing_module: str = ""
    #: Its imports were done, but took longer than a step may.
    slow_import: bool = False
    #: The beginner's slip that its crash shows, by the name that the worker gave it.
    slip: str = ""

    @property
    def was_stopped(self) -> bool:
        return self.error_type in ("Timeout", "SlowImport", "Runaway")


class FileChange(Struct, frozen=True):
    before: bytes
    exists: bool
    #: None if it is missing, unreadable or too large.
    after: bytes | None
    written: bool

    @property
    def kept_earlier(self) -> bool:
        return (self.after or b"").startswith(self.before)

    @property
    def fresh(self) -> bytes:
        """What was appended, or the whole file if it was written anew."""
        after = self.after or b""
        if self.written and after == self.before:
            return after
        return after[len(self.before) :] if self.kept_earlier else after


class ProcessResult(Struct, frozen=True):
    ending: Ending
    #: From `context.record`.
    events: list[dict[str, Any]] = []
    files: dict[str, FileChange] = {}
    #: What it printed since `Process.take_output` was last called.
    output: str = ""
    #: The grader was suspended, so the program's own waits may have run out. Run it again.
    paused: bool = False
