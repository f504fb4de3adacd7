"""The files of a folder or a ZIP, listed alike and read only when wanted."""

import os
import stat
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipInfo

from practicum.support.archives import Archive, open_zip
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_bytes
from practicum.support.litter import is_litter
from practicum.workspace.inputs import SKIPPED_FOLDERS

MAX_UPLOAD_BYTES = 100 * MIB
_MAX_DOWNLOAD_FILES = 500_000
_UTF8_NAME = 0x800


class Item(NamedTuple):
    #: With forward slashes. It is not vetted.
    name: str
    size: int
    #: Later files have greater ones.
    order: float
    read: Callable[[], bytes]


@contextmanager
def list_items(
    path: Path, skip: Collection[Path] = (), lone: tuple[str, ...] = (".py",)
) -> Iterator[list[Item]]:
    """A file whose name ends in one of `lone` is not taken for a ZIP."""
    if path.is_dir():
        yield _without_clutter([*_in_folder(path, {place.resolve() for place in skip})])
    elif path.suffix.lower() in lone:
        yield [on_disk(path, path.name)]
    else:
        # Its size is not limited as a whole, since each student's share is read alone.
        with open_zip(path, max_members=_MAX_DOWNLOAD_FILES, max_bytes=1 << 62) as archive:
            yield items_in(archive)


def items_in(archive: Archive) -> list[Item]:
    members = (m for m in archive.infolist() if not stat.S_ISLNK(m.external_attr >> 16))
    items = (Item(_name(m), m.file_size, _order(m), partial(archive.read, m)) for m in members)
    return _without_clutter([item for item in items if item.name and item.name[-1] != "/"])


def _without_clutter(items: list[Item]) -> list[Item]:
    """No litter, caches or virtual environments."""
    markers = (item.name for item in items if item.name.endswith("/pyvenv.cfg"))
    environments = tuple(name.removesuffix("pyvenv.cfg") for name in markers)

    def is_clutter(name: str) -> bool:
        *folders, last = name.split("/")
        return (
            is_litter(last) or name.startswith(environments) or bool(SKIPPED_FOLDERS & {*folders})
        )

    return sorted((item for item in items if not is_clutter(item.name)), key=lambda item: item.name)


def _in_folder(root: Path, skip: set[Path]) -> Iterator[Item]:
    def refuse(error: OSError) -> None:
        raise PracticumError(f"Cannot read {error.filename}: {error.strerror}.", "Check the path.")

    root = root.resolve()
    for folder, inner, names in os.walk(root, onerror=refuse):
        inner[:] = [n for n in inner if n not in SKIPPED_FOLDERS and Path(folder, n) not in skip]
        for path in (Path(folder, name) for name in names):
            # A link in an unzipped submission could name one of the instructor's files.
            if path not in skip and stat.S_ISREG(path.lstat().st_mode):
                yield on_disk(path, path.relative_to(root).as_posix())


def on_disk(path: Path, name: str) -> Item:
    facts, read = path.stat(), partial(read_bytes, path, MAX_UPLOAD_BYTES)
    return Item(_tidy(name.encode(errors="replace").decode()), facts.st_size, facts.st_mtime, read)


def _name(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS and LMS servers write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return _tidy(name.replace("\\", "/").removeprefix("./"))


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _order(member: ZipInfo) -> float:
    return float("".join(f"{part:02d}" for part in member.date_time))
