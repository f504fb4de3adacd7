"""Word and Excel files, which are ZIP archives, opened within limits."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from practicum.support.archives import open_zip


def checked_copy(path: Path, max_bytes: int) -> BytesIO:
    """The archive with every member already expanded, so a library can expand it no further."""
    copy = BytesIO()
    with open_zip(path, max_bytes=max_bytes) as archive, ZipFile(copy, "w") as target:
        for name in dict.fromkeys(archive.namelist()):
            target.writestr(name, archive.read(name))
    return copy
