"""Finds each student's latest attempt in a folder of submissions or an LMS's bulk download."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from practicum.classroom.downloads import layouts
from practicum.classroom.downloads.items import Item, list_items, on_disk
from practicum.classroom.downloads.layouts import Upload
from practicum.classroom.entry_point import HARNESS, program_suffixes
from practicum.classroom.results import HandIn
from practicum.support.errors import PracticumError

#: Canvas shows feedback under the name of an upload. These can hold it, and the first is best.
_CAN_HOLD_FEEDBACK = (".zip", ".html", ".py", ".md", ".txt", ".js", ".mjs", ".ts", ".ipynb")


class Attempt(NamedTuple):
    submission: HandIn
    #: Newest first. Each is named as the student named it.
    files: list[Item]
    #: Why it cannot be told that this attempt is the latest.
    doubt: str = ""


class Download(NamedTuple):
    layout: str
    attempts: list[Attempt]
    #: Files that belong to no student.
    strays: list[str]


@contextmanager
def open_download(
    path: Path, layout: str | None = None, skip: Collection[Path] = (), entry: str = HARNESS
) -> Iterator[Download]:
    """Its files can be read until the block ends. `skip` names files and folders of our own."""
    with list_items(path, skip, program_suffixes(entry)) as items:
        items = _of_a_class(path, layouts.unwrapped(items, entry), entry)
        layout = layout or layouts.recognise(items)
        by_student: dict[str, list[Upload]] = {}
        strays = []
        for item, upload in zip(items, layouts.uploads(layout, items, entry), strict=True):
            if upload:
                by_student.setdefault(upload.id, []).append(upload)
            elif (layout, item.name) != ("brightspace", "index.html"):
                strays.append(item.name)
        if not by_student:
            fix = "Name a folder of ZIPs or repositories, or the bulk download from your LMS."
            raise PracticumError(f"{path} holds no submissions.", fix)
        yield Download(layout, [_latest(layout, found) for found in by_student.values()], strays)


def _of_a_class(path: Path, items: list[Item], entry: str) -> list[Item]:
    """One student's project is read as a class of one, under the name of its folder or ZIP."""
    name = path.resolve().name
    if path.suffix.lower() in program_suffixes(entry) or not layouts.is_one_project(items, entry):
        return items
    if path.is_file() and path.suffix.lower() == ".zip":
        return [on_disk(path, name)]
    return [item._replace(name=f"{name}/{item.name}") for item in items]


def _latest(layout: str, uploads: list[Upload]) -> Attempt:
    uploads.sort(key=lambda upload: (upload.time or datetime.min, upload.order), reverse=True)
    newest = uploads[0]
    latest = [upload for upload in uploads if upload.attempt == newest.attempt]
    attempts = len({upload.attempt for upload in uploads})
    submission = HandIn(
        id=newest.id,
        name=next((upload.name for upload in uploads if upload.name), ""),
        layout=layout,
        late=newest.late,
        handed_in=newest.time,
        attempts=attempts,
        return_as=_return_name(layout, latest),
    )
    doubt = ""
    if attempts > 1 and (undated := [upload.attempt for upload in uploads if not upload.time]):
        doubt = f"The date '{undated[0]}' cannot be read, so the latest attempt is not known. "
        doubt += "Take this student's earlier attempts out of the download."
    return Attempt(submission, [upload.file for upload in latest if upload.file], doubt)


def _return_name(layout: str, uploads: list[Upload]) -> str:
    names = [upload.return_as for upload in uploads if upload.return_as]
    if layout == "canvas":
        names = [n for end in _CAN_HOLD_FEEDBACK for n in names if n.lower().endswith(end)]
    return names[0] if names else ""
