"""What a harness did to the files in its logs folder. Nothing there is trusted."""

import json
import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from practicum.scenario.findings import is_contained
from practicum.support.files import MIB
from practicum.workspace.paths import is_link

CONVERSATION_LOG = "conversation.jsonl"
MAX_LOG_BYTES = 5 * MIB
# The coarsest clock of any file system in use, FAT's.
_TICK_NS = 2_000_000_000


class FileChange(NamedTuple):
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


def parse_jsonl(data: bytes) -> list[dict[str, Any]]:
    """Raises ValueError, naming the line. Only a newline ends a record: U+2028 does not."""
    records = []
    for number, line in enumerate(data.decode("utf-8-sig").split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise ValueError(f"line {number} is not a JSON object: {line[:120]}")
        records.append(record)
    return records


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
