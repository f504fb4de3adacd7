"""Reading users' files within a limit, and writing ours atomically."""

import glob
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from practicum.support.errors import PracticumError, explained

MIB = 1024 * 1024
_DRAFT_NAME_LENGTH = 100
#: Windows cannot replace a file while a reader, an indexer or a virus scanner has it open.
_BUSY_WAITS = (0.01, 0.05, 0.2, 0.5, 1.0)


def is_contained(path: str) -> bool:
    """Whether a relative path stays inside its folder on every system."""
    windows = PureWindowsPath(path)
    return not windows.anchor and ".." not in windows.parts and "\0" not in path


def is_link(path: Path) -> bool:
    """A symbolic link, or on Windows a junction too."""
    try:
        os.readlink(path)
    except (OSError, ValueError):
        return False
    return True


def read_bytes(path: Path, limit: int, if_too_large: str = "Shorten or split it.") -> bytes:
    try:
        with path.open("rb") as source:
            data = source.read(limit + 1)
    except OSError as error:
        fix = explained(error).fix if isinstance(error, PermissionError) else "Check the path."
        raise PracticumError(f"Cannot read {path}: {error.strerror}.", fix) from error
    if len(data) > limit:
        message = f"{path} is larger than the limit of {limit / MIB:g} MiB."
        raise PracticumError(message, if_too_large)
    return data


def decode_text(data: bytes, name: str) -> str:
    """Text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    readings = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    )
    if not readings:
        raise PracticumError(f"{name} is not text in a known encoding.", "Save it as UTF-8.")
    # The library's own ranking takes a lone "€" in UTF-8 for three Windows-1252 letters.
    return str(min(readings, key=lambda reading: reading.encoding != "utf_8"))


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit), str(path))


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """Readers see the old file or the whole new one. A link at `path` is replaced, not followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:_DRAFT_NAME_LENGTH]}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as target:
            yield target
            target.flush()
            os.fsync(target.fileno())
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    for seconds in _BUSY_WAITS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    try:
        draft.replace(path)
    except OSError as error:  # it names the draft, which the user has never heard of
        raise OSError(error.errno, error.strerror, str(path)) from error


def discard_drafts(folder: Path, name_start: str) -> None:
    """Removes what killed writes left, for the files whose names start so."""
    start = glob.escape(name_start[:_DRAFT_NAME_LENGTH])
    for draft in folder.glob(f".{start}*.{'[0-9a-f]' * 8}.tmp"):
        draft.unlink()


def write_atomic(path: Path, content: str | bytes) -> None:
    with atomic_writer(path) as target:
        target.write(content.encode(errors="replace") if isinstance(content, str) else content)
