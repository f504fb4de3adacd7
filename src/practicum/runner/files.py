"""What a harness did to the files in its logs folder. Nothing there is trusted."""

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from practicum.runner.results import FileChange
from practicum.support.files import MIB, is_contained, is_link

MAX_LOG_BYTES = 5 * MIB
# The coarsest clock of any file system in use, FAT's.
_TICK_NS = 2_000_000_000


def read_regular(path: Path, limit: int) -> bytes | None:
    """None for anything but a readable plain file within the limit."""
    with suppress(OSError):
        facts = path.lstat()
        if stat.S_ISREG(facts.st_mode) and facts.st_size <= limit:
            with path.open("rb") as source:
                return source.read(limit)
    return None


def log_path(folder: Path, name: str) -> Path | None:
    """None unless it is a plain file in `folder`, reached without a link."""
    path = folder / name
    if not is_contained(name):
        return None
    steps = (step for step in (path, *path.parents) if step.is_relative_to(folder))
    return path if not any(map(is_link, steps)) and os.path.isfile(path) else None


class FileWatch:
    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self._folder = folder
        self._before = {name: self._look(name, backdate=True) for name in names}

    def changes(self) -> dict[str, FileChange]:
        changes = {}
        for name, (before, stamp_before) in self._before.items():
            after, stamp = self._look(name)
            changes[name] = FileChange(
                before or b"", stamp is not None, after, stamp != stamp_before
            )
        return changes

    def _look(self, name: str, *, backdate: bool = False) -> tuple[bytes | None, int | None]:
        if (path := log_path(self._folder, name)) is None:
            return None, None
        facts = path.stat()
        # Rewriting the same bytes shows only in the file's time, which must then differ.
        if backdate and time.time_ns() - facts.st_mtime_ns < _TICK_NS:
            with suppress(OSError):
                os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns - 2 * _TICK_NS))
        return read_regular(path, MAX_LOG_BYTES), path.stat().st_mtime_ns
