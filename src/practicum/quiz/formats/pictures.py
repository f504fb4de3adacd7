"""The pictures that a question file holds or lies beside. Nothing is fetched from the web."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from practicum.support.archives import Archive
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_bytes

FindPicture = Callable[[str], str | None]
"""From the address in a question to a data URI."""

MAX_PICTURE_BYTES = 10 * MIB
_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp",
          ".svg": "svg+xml", ".bmp": "bmp"}  # fmt: skip


def no_pictures(_address: str) -> None:
    return None


def file_of(address: str) -> PurePosixPath:
    return PurePosixPath(unquote(address.partition("?")[0]))


def data_uri(name: str, content: bytes) -> str | None:
    kind = _TYPES.get(PurePosixPath(name).suffix.lower())
    if not kind or len(content) > MAX_PICTURE_BYTES:
        return None
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def pictures_in(archive: Archive) -> FindPicture:
    """An address begins with a placeholder such as $IMS-CC-FILEBASE$, so its end is matched."""
    by_name: dict[str, list[PurePosixPath]] = {}
    for member in archive.infolist():
        path = PurePosixPath(member.filename)
        if member.file_size <= MAX_PICTURE_BYTES and str(path) == member.filename:
            by_name.setdefault(path.name, []).append(path)

    @cache
    def read(member: str) -> str | None:
        return data_uri(member, archive.read(member))

    def find(address: str) -> str | None:
        wanted = file_of(address)
        found = by_name.get(wanted.name, [])
        if len(found) > 1:
            found = [path for path in found if path.parent.name == wanted.parent.name]
        return read(str(found[0])) if len(found) == 1 else None

    return find


def pictures_beside(path: Path) -> FindPicture:
    """Only from the file's own folder and those below it, since a report is passed around."""
    folder = path.resolve().parent

    @cache
    def read(file: Path) -> str | None:
        return data_uri(file.name, read_bytes(file, MAX_PICTURE_BYTES))

    def find(address: str) -> str | None:
        wanted = file_of(address)
        if wanted.suffix.lower() in _TYPES and not set(str(wanted)) & set(":\\"):
            with suppress(PracticumError, OSError, ValueError):
                file = (folder / str(wanted).lstrip("/")).resolve()
                return read(file) if file.is_relative_to(folder) and file.is_file() else None
        return None

    return find
