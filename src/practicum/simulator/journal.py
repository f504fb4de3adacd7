"""Where evidence lines are kept: append-only files, or a bounded tail in memory."""

import asyncio
import itertools
import logging
import os
import re
from collections import defaultdict, deque
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import msgspec

from practicum.support.files import MIB

#: The log that all requests without a session share.
SESSIONLESS = "sessionless"
MAX_SHARED_BYTES = 16 * MIB
MAX_READ_BYTES = 16 * MIB
_SESSION_FILE = re.compile(r"sim-(\d{8,})\.jsonl")

#: Makes records, each a line of JSON. A journal calls it once.
Records = Callable[[], list[object]]
_encode_lines = msgspec.json.Encoder().encode_lines


class Journal(Protocol):
    def new_session_id(self) -> str: ...

    def append(self, log: str, records: Records) -> None: ...

    def read(self, log: str) -> list[bytes]:
        """The log's latest whole lines."""

    def flush(self) -> None: ...


class MemoryJournal:
    def __init__(self, entries: int = 10_000) -> None:
        self._numbers = itertools.count(1)
        self._entries: deque[tuple[str, bytes]] = deque(maxlen=entries)

    def new_session_id(self) -> str:
        return f"sim-{next(self._numbers):08d}"

    def append(self, log: str, records: Records) -> None:
        self._entries.append((log, _encode_lines(records())))

    def read(self, log: str) -> list[bytes]:
        return b"".join(lines for name, lines in self._entries.copy() if name == log).splitlines()

    def flush(self) -> None:
        pass


class FolderJournal:
    """Lines are gathered for a few milliseconds, so that a busy server writes many at once."""

    GATHER_SECONDS = 0.01

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._waiting: dict[str, list[Records]] = defaultdict(list)
        self._failing = False
        highest = 0
        for path in folder.glob("*.jsonl"):
            if numbered := _SESSION_FILE.fullmatch(path.name):
                highest = max(highest, int(numbered[1]))
            if numbered or path.stem == SESSIONLESS:
                _drop_torn_line(path)
        self._numbers = itertools.count(highest + 1)

    def new_session_id(self) -> str:
        """Creating the file claims the id, even against another server on the same folder."""
        while True:
            session_id = f"sim-{next(self._numbers):08d}"
            try:
                self._path(session_id).touch(exist_ok=False)
            except FileExistsError:
                continue
            return session_id

    def append(self, log: str, records: Records) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_later(self.GATHER_SECONDS, self.flush)
        self._waiting[log].append(records)

    def read(self, log: str) -> list[bytes]:
        self.flush()
        with self._path(log).open("rb") as source:
            if source.seek(0, os.SEEK_END) > MAX_READ_BYTES:
                source.seek(-MAX_READ_BYTES, os.SEEK_END)
                return source.read().splitlines()[1:]
            source.seek(0)
            return source.read().splitlines()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, defaultdict(list)
        for log, makers in waiting.items():
            records: list[object] = []
            for make in makers:
                records += make()
            try:
                self._write(log, _encode_lines(records))
                self._failing = False
            except OSError as error:
                if not self._failing:
                    logging.getLogger("practicum").error("Evidence cannot be saved: %s", error)
                self._failing = True

    def _write(self, log: str, data: bytes) -> None:
        path = self._path(log)
        if self._failing:
            _drop_torn_line(path)
        with path.open("ab") as target:
            target.write(data)
            full = target.tell() > MAX_SHARED_BYTES
        if full and log == SESSIONLESS:
            path.replace(self._path(f"{log}.previous"))

    def _path(self, log: str) -> Path:
        return self._folder / f"{log}.jsonl"


def _drop_torn_line(path: Path) -> None:
    """A kill or a full disk can stop a write partway."""
    if path.is_symlink() or not path.is_file() or not (size := path.stat().st_size):
        return
    with path.open("rb") as file:
        file.seek(size - 1)
        if file.read(1) == b"\n":
            return
        start = file.seek(max(0, size - MIB))
        whole = start + file.read().rfind(b"\n") + 1
    os.truncate(path, whole)
