"""Whose each file is, in each kind of download.

The end of a file's name is the student's to choose, so every pattern takes its first match.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from practicum.classroom.downloads.items import Item
from practicum.classroom.entry_point import program_suffixes
from practicum.classroom.file_names import unnumbered
from practicum.submission.manifest import MANIFEST, SOURCE_PREFIX
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, decode_text
from practicum.workspace.paths import entry_names

_CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?anon_(?P<code>[A-Za-z0-9]+)"
    r"|(?P<name>[^/_]*|[^/\d]*?\d*)(?P<late>_(?:LATE|late))?_(?P<user>[1-9]\d*))"
    r"_(?:(?P<file>\d{1,30})_(?P<original>.+)|(?:text|link)\.html)"
)
_BLACKBOARD = re.compile(
    r"(?P<stem>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<original>.+)|\.txt)"
)
#: The default group has no number.
_MOODLE = re.compile(
    r"(?P<folder>(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_(?P<kind>[a-z]+)"
    r"(?:_?/|_))(?P<original>.+)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<folder>(?P<user>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<time>[^/-]*?\b20\d\d\b[^/]*?)"
    r"(?:/| - ))(?P<original>.+)"
)
_PATTERNS = {
    "moodle": _MOODLE,
    "brightspace": _BRIGHTSPACE,
    "blackboard": _BLACKBOARD,
    "canvas": _CANVAS,
}
_BRIGHTSPACE_DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
_BRIGHTSPACE_TIME = re.compile(r"(.+) (\d\d?)[:_]?(\d\d) ?([AP]M)?", re.IGNORECASE)
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(.*) \(([^()\n]+)\)\s*$")
_RECEIPT_FILE = re.compile(r"Original filename: *(.+)\n\s*Filename: *(.+)")
_PACKAGED = re.compile(r"lab\d+-(.+)-submission")
_ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz")


class Upload(NamedTuple):
    id: str
    name: str
    #: None for a receipt or a text entry, which show only that something was handed in.
    file: Item | None
    order: float = 0
    late: bool = False
    #: What tells one attempt from another, and the time that it stands for.
    attempt: str = ""
    time: datetime | None = None
    return_as: str = ""


def uploads(layout: str, items: list[Item], entry: str) -> Iterator[Upload | None]:
    """One for each item, or None if that is nobody's."""
    readers = {
        "canvas": _canvas,
        "blackboard": _blackboard,
        "moodle": _moodle,
        "brightspace": _brightspace,
    }
    return readers[layout](items) if layout in readers else _folder(items, entry)


def recognise(items: list[Item]) -> str:
    tops = {item.name.partition("/")[0]: item.name for item in items}.values()
    for layout, pattern in _PATTERNS.items():
        matches = [found for name in tops if (found := pattern.fullmatch(name))]
        if layout == "canvas":
            # Its pattern is loose. In lab_1_2041_ann.zip and lab_1_2042_bo.zip, 1 is no student.
            users = {found["user"] or found["code"] for found in matches}
            if len(users) == 1 and len(matches) > 1:
                message = f"It is unclear whether {matches[0][0]} and the like are from Canvas."
                fix = "Add --layout canvas if all are one student's, or else --layout folder."
                raise PracticumError(message, fix)
        if matches and (layout != "canvas" or 2 * len(matches) >= len(tops)):
            return layout
    return "folder"


def unwrapped(items: list[Item], entry: str) -> list[Item]:
    """Without a folder that was put round the whole download."""
    inner = items
    while len(tops := {item.name.partition("/")[0] for item in inner}) == 1:
        first, top = inner[0].name, tops.pop()
        if first == top or _MOODLE.fullmatch(first) or _BRIGHTSPACE.fullmatch(first):
            break
        inner = [item._replace(name=item.name[len(top) + 1 :]) for item in inner]
        if is_one_project(inner, entry):
            break
        from_an_lms = any(p.fullmatch(i.name) for i in inner for p in _PATTERNS.values())
        if from_an_lms or len({upload.id for upload in _folder(inner, entry) if upload}) > 1:
            return inner
    return items


def is_one_project(items: list[Item], entry: str) -> bool:
    """One student's work, not a class's."""
    names, entries = {item.name.lower() for item in items}, entry_names(entry.lower())
    if names & {MANIFEST, *(SOURCE_PREFIX + name for name in entries)}:
        return True
    of_others = (".zip", *(f"/{name}" for name in entries))
    return not names.isdisjoint(entries) and not any(name.endswith(of_others) for name in names)


def _canvas(items: list[Item]) -> Iterator[Upload | None]:
    matches = [_CANVAS.fullmatch(item.name) for item in items]
    # Two downloads in one folder hold a program both as it was and as it was sent again.
    newest: dict[tuple[str, str], int] = {}
    for each in filter(None, matches):
        newest[_program(each)] = max(newest.get(_program(each), 0), int(each["file"] or 0))
    for item, found in zip(items, matches, strict=True):
        if not found:
            yield None
            continue
        number = int(found["file"] or 0)
        is_current = found["file"] and number == newest[_program(found)]
        yield Upload(
            found["user"] or f"anon-{found['code']}",
            found["name"] or "",
            item._replace(name=found["original"]) if is_current else None,
            number,
            bool(found["late"] or found["early"]),
            return_as=item.name.partition("/")[0] if is_current else "",
        )


def _program(found: re.Match[str]) -> tuple[str, str]:
    name = found["original"] or ""
    return found["user"] or found["code"], unnumbered(name) if name.endswith(".py") else name


def _moodle(items: list[Item]) -> Iterator[Upload | None]:
    for item in items:
        if found := _MOODLE.fullmatch(item.name):
            file = item._replace(name=found["original"]) if found["kind"] == "file" else None
            owner = found["number"] or found["name"]
            yield Upload(owner, found["name"], file, item.order, return_as=found["folder"])
        else:
            yield None


def _brightspace(items: list[Item]) -> Iterator[Upload | None]:
    for item in items:
        if found := _BRIGHTSPACE.fullmatch(item.name):
            yield Upload(
                found["user"],
                found["name"].strip(),
                item._replace(name=found["original"]),
                item.order,
                attempt=found["time"],
                time=_brightspace_time(found["time"]),
                return_as=found["folder"],
            )
        else:
            yield None


def _brightspace_time(text: str) -> datetime | None:
    """`Jan 5, 2027 1130 PM` and its other English spellings."""
    plain = " ".join(re.sub(r"\bSept\b", "Sep", text).replace(",", " ").replace(".", "").split())
    if not (found := _BRIGHTSPACE_TIME.fullmatch(plain)):
        return None
    day, hour, minute, half = found.groups("")
    clock = "%I:%M%p" if half else "%H:%M"
    times = (_time(f"{day} {hour}:{minute}{half}", f"{d} {clock}") for d in _BRIGHTSPACE_DAYS)
    return next(filter(None, times), None)


def _blackboard(items: list[Item]) -> Iterator[Upload | None]:
    matches = [_BLACKBOARD.fullmatch(item.name) for item in items]
    people: dict[str, tuple[str, str]] = {}
    renamed: dict[str, list[tuple[re.Match[str], str]]] = {}
    for item, found in zip(items, matches, strict=True):
        if found and not found["original"]:
            first_line, _, rest = _receipt(item).partition("\n")
            if named := _RECEIPT_NAME.match(first_line):
                people[found["stem"]] = named[2], named[1]
            # The student's own comments come before this list, and could imitate it.
            for original, saved in _RECEIPT_FILE.findall(rest.rpartition("\nFiles:")[2]):
                renamed.setdefault(saved.strip(), []).append((found, original.strip()))
    assignment = _assignment({found["stem"] for found in matches if found}, people)
    for item, found in zip(items, matches, strict=True):
        original = found["original"] if found else None
        if not found and len(owners := renamed.get(item.name, [])) == 1:
            [(found, original)] = owners
        if not (found and (time := _time(found["time"], "%Y-%m-%d-%H-%M-%S"))):
            yield None
            continue
        username, name = people.get(found["stem"], (found["stem"].removeprefix(assignment), ""))
        file = item._replace(name=original) if original else None
        yield Upload(username, name, file, item.order, attempt=found["time"], time=time)


def _assignment(stems: set[str], people: dict[str, tuple[str, str]]) -> str:
    """What comes before each username. Either of the two may hold underscores."""
    for stem, (username, _) in people.items():
        if stem.endswith(f"_{username}"):
            return stem.removesuffix(username)
    shared = os.path.commonprefix(list(stems))  # noqa: RUF071  (these are not paths)
    return "".join(shared.rpartition("_")[:2])


def _receipt(item: Item) -> str:
    with suppress(PracticumError):
        if item.size <= MIB:
            return decode_text(item.read(), item.name).replace("\r\n", "\n").lstrip()
    return ""


def _time(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(text, form)
    except ValueError:
        return None


def _folder(items: list[Item], entry: str) -> Iterator[Upload | None]:
    """Each ZIP, program or folder is a student. Two are never taken for the same one."""
    owners: dict[str, str] = {}
    suffixes = (*_ARCHIVES, *program_suffixes(entry))
    for item in items:
        top, _, rest = item.name.partition("/")
        stem, suffix = (top, "") if rest else os.path.splitext(top)
        if top.startswith(".") or not (rest or suffix.lower() in suffixes):
            yield None
            continue
        student = packaged[1] if (packaged := _PACKAGED.fullmatch(stem)) else stem
        if owners.setdefault(student, top) != top:
            student = top
        yield Upload(student, "", item._replace(name=rest or top), item.order)
