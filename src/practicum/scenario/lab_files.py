"""The files that a lab names beside its own: folders of data, and what it provides."""

import hashlib
import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from practicum.support.errors import PracticumError
from practicum.support.files import MIB, is_link, read_bytes
from practicum.support.litter import is_litter

MAX_FILES = 2000
MAX_FILE_BYTES = 5 * MIB
MAX_BYTES = 50 * MIB
#: The lab's folder; or, where there is none, files by their paths from it.
Beside = Path | Mapping[str, bytes]


class LabFiles:
    """Each is read once, so that every seed of a lab sees the same."""

    def __init__(self, beside: Beside) -> None:
        self._beside = beside
        self._named: dict[str, dict[str, bytes]] = {}
        self._size = 0
        #: All that have been read, by their paths from the lab's folder.
        self.read: dict[str, bytes] = {}

    def under(self, written: str) -> dict[str, bytes]:
        """A folder's files by their paths in it, or a file by "". Raises PracticumError."""
        path = posixpath.normpath(written.replace("\\", "/"))
        if posixpath.basename(path) in ("", ".", ".."):
            fix = "Name a file or folder that holds only what students are to have."
            raise PracticumError(f"'{written}' would give students the lab's own folder.", fix)
        if path not in self._named:
            self._named[path] = {
                name[len(path) + 1 :]: self._keep(name, content)
                for name, content in self._find(path)
            }
        if not self._named[path]:
            fix = "Give its path from the lab's file. A student gets it back with `lab add`."
            raise PracticumError(f"There is no file in '{written}'.", fix)
        return self._named[path]

    def hashes(self) -> dict[str, str]:
        """Git may change the line endings of a copy, which is still the same lab."""
        same = {name: content.replace(b"\r\n", b"\n") for name, content in self.read.items()}
        return {name: hashlib.sha256(content).hexdigest() for name, content in same.items()}

    def _keep(self, name: str, content: bytes) -> bytes:
        self._size += len(content)
        self.read[name] = content
        if len(self.read) > MAX_FILES or self._size > MAX_BYTES:
            limit = f"{MAX_FILES:,} files or {MAX_BYTES // MIB} MiB"
            raise PracticumError(f"The lab's files pass the limit of {limit}.", "Leave some out.")
        return content

    def _find(self, path: str) -> Iterator[tuple[str, bytes]]:
        if not isinstance(self._beside, Path):
            files = sorted(self._beside.items())
            yield from (item for item in files if f"{item[0]}/".startswith(f"{path}/"))
        elif os.path.isfile(top := self._beside / path):
            yield path, read_bytes(top, MAX_FILE_BYTES)
        else:
            for file in _walk(top):
                yield f"{path}/{file.relative_to(top).as_posix()}", read_bytes(file, MAX_FILE_BYTES)


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()) if os.path.isdir(folder) else ():
        if path.name.startswith(".") or path.name == "__pycache__" or is_litter(path.name):
            continue
        if is_link(path):
            raise PracticumError(f"{path} is a link.", "Replace it with the real file or folder.")
        yield from [path] if path.is_file() else _walk(path)
