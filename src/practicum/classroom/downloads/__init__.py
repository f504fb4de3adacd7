"""Finds each student's latest attempt in a folder of ZIPs or an LMS's bulk download."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from practicum.classroom.downloads import layouts
from practicum.classroom.downloads.items import Item, list_items
from practicum.classroom.downloads.layouts import LAYOUTS, Upload
from practicum.support.errors import PracticumError


class Entry(NamedTuple):
    """One student's hand-in."""

    id: str
    name: str
    late: bool
    attempts: int
    #: Of the latest attempt, newest first. Each is named as the student named it.
    files: list[Item]


class Download(NamedTuple):
    layout: str
    entries: list[Entry]
    #: Files that belong to no student.
    strays: list[str]


@contextmanager
def open_download(
    path: Path, layout: str | None = None, due: datetime | None = None, skip: Collection[Path] = ()
) -> Iterator[Download]:
    """Its files can be read until the block ends. `skip` names files and folders of our own."""
    with list_items(path, skip) as items:
        items = layouts.unwrapped(items)
        layout = layout or layouts.recognise(items)
        if layout == "folder" and layouts.is_one_project(items):
            items = [item._replace(name=f"{path.resolve().stem}/{item.name}") for item in items]
        if due and layout != "blackboard":
            message = "--due needs a Blackboard download: no other records when work was handed in."
            raise PracticumError(message, "Leave it out. Canvas and Moodle mark late work already.")
        by_student: dict[str, list[Upload]] = {}
        strays = []
        for item, upload in zip(items, LAYOUTS[layout](items), strict=True):
            if upload:
                by_student.setdefault(upload.id, []).append(upload)
            else:
                strays.append(item.name)
        if not by_student:
            fix = "Name a folder of ZIPs, or a bulk download from Canvas, Blackboard or Moodle."
            raise PracticumError(f"{path} holds no submissions.", fix)
        yield Download(layout, [_latest(uploads, due) for uploads in by_student.values()], strays)


def _latest(uploads: list[Upload], due: datetime | None) -> Entry:
    uploads.sort(key=lambda upload: (upload.attempt or datetime.min, upload.order), reverse=True)
    newest = uploads[0]
    files = [upload.file for upload in uploads if upload.attempt == newest.attempt and upload.file]
    late = newest.late or bool(due and newest.attempt and newest.attempt > due)
    name = next((upload.name for upload in uploads if upload.name), "")
    return Entry(newest.id, name, late, len({upload.attempt for upload in uploads}), files)
