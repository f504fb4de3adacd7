"""Opening users' ZIP files within limits."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from practicum.support.errors import PracticumError
from practicum.support.files import MIB

MAX_MEMBERS = 20_000
MAX_EXPANDED_BYTES = 500 * MIB
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


class Archive(ZipFile):
    """A ZipFile whose `read` never expands a member past the size that the archive declares."""

    label = "The archive"

    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        member = name if isinstance(name, ZipInfo) else self.getinfo(name)
        try:
            with self.open(member) as source:
                return source.read(member.file_size + 1)
        except _DAMAGE as error:
            raise _damaged(self.label, error) from error


@contextmanager
def open_zip(
    source: Path | BinaryIO,
    name: str = "",
    *,
    max_members: int = MAX_MEMBERS,
    max_bytes: int = MAX_EXPANDED_BYTES,
) -> Iterator[Archive]:
    """Refuse a damaged, encrypted or oversized archive before anything in it is expanded.

    `name` is what messages call it. Members' names are not checked: vet them before writing any.
    """
    name = name or str(source)
    try:
        archive = Archive(source)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise PracticumError(f"Cannot read {name}: {error.strerror}.", "Check the path.") from error
    except _DAMAGE as error:
        raise _damaged(name, error) from error
    with archive:
        archive.label = name
        _check(archive.infolist(), name, max_members, max_bytes)
        yield archive


def _check(members: list[ZipInfo], name: str, max_members: int, max_bytes: int) -> None:
    smaller = "Make a smaller archive that holds only what is needed."
    if len(members) > max_members:
        raise PracticumError(
            f"{name} holds {len(members):,} files; the limit is {max_members:,}.", smaller
        )
    if (size := sum(member.file_size for member in members)) > max_bytes:
        raise PracticumError(
            f"{name} expands to {size / MIB:,.1f} MiB; the limit is {max_bytes / MIB:g} MiB.",
            smaller,
        )
    if any(member.flag_bits & 1 for member in members):
        raise PracticumError(f"{name} is encrypted.", "Make it again without a password.")
    # zipfile cannot bound the output of the other methods.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise PracticumError(
            f"{name} uses an unusual kind of compression.", "Make it again as an ordinary ZIP."
        )


def _damaged(name: str, error: Exception) -> PracticumError:
    return PracticumError(
        f"{name} is damaged or is not a ZIP file ({error}).", "Download or make it again."
    )
