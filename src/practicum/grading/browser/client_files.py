"""Finds a file of the student's client, in the same way on every system."""

import os
from pathlib import Path

from practicum.scenario.common import BrowserTests
from practicum.support.files import is_link


def index_page(tests: BrowserTests) -> str:
    return f"{tests.client_directory.rstrip('/')}/index.html"


def client_folder(root: Path, tests: BrowserTests) -> Path | None:
    index = find_file(root, index_page(tests))
    return index.parent if index else None


def find_file(folder: Path, relative: str) -> Path | None:
    """A plain file below `folder` that is not hidden, and is reached without a link.

    Each part must be in its folder's own listing, so no spelling leads anywhere else. Letter case
    is forgiven, so that a page made on Windows gets the same mark when it is graded on Linux.
    """
    for part in relative.replace("\\", "/").split("/"):
        if part in ("", "."):
            continue
        try:
            names = os.listdir(folder)
        except OSError:
            return None
        alike = (name for name in sorted(names) if name.casefold() == part.casefold())
        name = part if part in names else next(alike, None)
        if name is None or name.startswith(".") or is_link(folder := folder / name):
            return None
    return folder if folder.is_file() else None
