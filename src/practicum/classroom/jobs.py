"""What is sent to a worker, and what comes back. All travels by value: no disk is shared."""

import hashlib
import hmac
import json
import zlib
from typing import Literal, NamedTuple

from msgspec import Struct, field

from practicum.classroom.results import Marking
from practicum.classroom.unpacking import File
from practicum.grading.results import StepResult
from practicum.runner.sandbox.bubblewrap import Limits


class Setup(NamedTuple):
    lab_text: str
    #: What messages call the lab's file.
    lab_name: str
    python: str | None = None
    #: The text of a pip requirements file.
    requirements: str | None = None
    confinement: Literal["sandbox", "guest", "none"] = "sandbox"
    timeout: float | None = None
    limits: Limits = Limits()
    #: Paths that no sandbox may show.
    private: tuple[str, ...] = ()
    #: Those that the lab names, by their paths from its file.
    lab_files: tuple[tuple[str, bytes], ...] = ()


class MarkingJob(NamedTuple):
    #: With the project's files, it settles the seed.
    secret: str
    #: Newest first.
    uploads: list[File]


class Marked(Struct):
    marking: Marking
    #: As the student may see them.
    steps: list[StepResult] = field(default_factory=list)
    #: As they were, if that is more than the student may see.
    full_steps: list[StepResult] = field(default_factory=list)
    packed_sources: bytes = b""
    write_ups: dict[str, str] = field(default_factory=dict)

    @property
    def sources(self) -> dict[str, str]:
        """Text, by path in the project."""
        return dict(json.loads(zlib.decompress(self.packed_sources))) if self.packed_sources else {}


def pack(sources: dict[str, str]) -> bytes:
    """A project can be far larger than its result, which is saved with it."""
    return zlib.compress(json.dumps(sources).encode())


def seed_for(secret: str, project_digest: str) -> int:
    """The same files get the same values. A file that is changed to fit them gets others."""
    digest = hmac.digest(secret.encode(), project_digest.encode(), hashlib.sha256)
    return 1 + int.from_bytes(digest[:4]) // 4
