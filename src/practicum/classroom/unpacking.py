"""From whatever a student uploaded to a project's files, in memory and within limits."""

import io
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import practicum.workspace
from practicum.classroom.claims import Papers, read_papers
from practicum.classroom.downloads.items import Item, items_in
from practicum.classroom.downloads.layouts import HARNESS
from practicum.submission.manifest import MANIFEST, SOURCE_PREFIX
from practicum.support.archives import open_zip
from practicum.support.errors import PracticumError
from practicum.support.files import MIB
from practicum.workspace.inputs import MAX_FILES
from practicum.workspace.paths import INSTRUCTIONS

MAX_PROJECT_BYTES = 50 * MIB
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 1024
#: What an LMS or a browser adds to the name of a file that it has seen before.
_COPY_NUMBER = re.compile(r"(?:-\d+| ?\(\d+\))(?=\.\w+$)")
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")
_NOT_CODE = (".md", ".pdf", ".docx", ".txt", ".png", ".jpg", *_OTHER_ARCHIVES)
_USUAL_INSTRUCTIONS = Path(practicum.workspace.__file__).with_name("starter") / "instructions.md"


class File(NamedTuple):
    name: str
    data: bytes


class Work(NamedTuple):
    #: By path in a workspace, so each starts with project/. Empty if there is no source.
    files: dict[str, bytes]
    #: The path of the harness among them.
    harness: str | None
    papers: Papers


def unpack(uploads: Sequence[File]) -> Work:
    """`uploads` are newest first. Raises PracticumError if the newest work cannot be read."""
    loose = [
        Item(name, len(data), 0, data.__bytes__) for name, data in uploads if not _is_zip(name)
    ]
    with ExitStack() as opened:
        groups: list[list[Item]] = []
        for upload in uploads:
            if _is_zip(upload.name):
                groups.append(_unzip(upload, opened))
            elif upload.name.endswith(".py") and loose not in groups:
                groups.append(loose)
            if groups and HARNESS in _project(groups[-1]):
                break
        groups.append(loose)
        papers = [read_papers(group) for group in groups]
        chosen = next((item for item in papers if item.claim), papers[0])
        chosen = chosen._replace(
            evaluation=next((p.evaluation for p in papers if p.evaluation), "")
        )
        projects = [project for project in map(_project, groups) if project]
        project = max(projects, key=lambda project: HARNESS in project, default={})
        if not project and (odd := [n for n, _ in uploads if n.lower().endswith(_OTHER_ARCHIVES)]):
            raise PracticumError(f"{odd[0]} is not a ZIP file.", "Make it again as a ZIP.")
        files = _read(project)
    if files:
        # A workspace starts with this file, and a harness that came alone may read it.
        files.setdefault(INSTRUCTIONS, _USUAL_INSTRUCTIONS.read_bytes())
    harnesses = (chosen.harness_name, SOURCE_PREFIX + HARNESS)
    return Work(files, next((name for name in harnesses if name in files), None), chosen)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip") and "/" not in name


def _unzip(upload: File, opened: ExitStack, *, nested: bool = False) -> list[Item]:
    items = items_in(opened.enter_context(open_zip(io.BytesIO(upload.data), upload.name)))
    for item in items:
        _vet(item.name, upload.name)
    if len(items) == 1 and items[0].name.lower().endswith(".zip") and not nested:
        _check_size(items)
        return _unzip(File(items[0].name, items[0].read()), opened, nested=True)
    return items


def _vet(path: str, where: str) -> None:
    parts, fix = path.split("/"), "Make it again from the project folder."
    if {"", ".", ".."} & set(parts) or any(re.match(r"[A-Za-z]:", part) for part in parts):
        raise PracticumError(f"{where} holds a path that leads outside it: {path[:200]}.", fix)
    sizes = [len(part.encode()) for part in parts]
    if max(sizes) > _MAX_NAME_BYTES or sum(sizes) + len(sizes) > _MAX_PATH_BYTES:
        raise PracticumError(f"{where} holds a path that is too long: {path[:200]}.", fix)


def _project(items: list[Item]) -> dict[str, Item]:
    """The files of the student's project folder, by their paths in it."""
    by_name: dict[str, Item] = {}
    for item in items:
        is_harness = _COPY_NUMBER.sub("", item.name) == HARNESS
        by_name.setdefault(HARNESS if is_harness else item.name, item)
    scripts = [name for name in by_name if name.endswith(".py")]
    if (root := _root(list(by_name))) is None:
        return {}
    project = {n.removeprefix(root): item for n, item in by_name.items() if n.startswith(root)}
    if len(scripts) == 1 and (only := scripts[0].removeprefix(root)) in project and "/" not in only:
        project.setdefault(HARNESS, project[only])
    return project


def _root(names: list[str]) -> str | None:
    packaged = [folder + SOURCE_PREFIX for folder in _folders_with(names, MANIFEST)[:1]]
    if packaged and any(name.startswith(packaged[0]) for name in names):
        return packaged[0]
    if harnesses := _folders_with(names, HARNESS):
        usual = [folder for folder in harnesses if f"/{folder}".endswith(f"/{SOURCE_PREFIX}")]
        first, *rest = usual or harnesses
        if rest and rest[0].count("/") == first.count("/"):
            message = f"Both {first} and {rest[0]} hold a {HARNESS}."
            raise PracticumError(message, "Hand in only the one that is to be graded.")
        return first
    for name in sorted(names, key=lambda name: name.count("/")):
        if found := re.match(rf"(.*?/)??{SOURCE_PREFIX}", name):
            return found[0]
    tops = {name.partition("/")[0] + "/" for name in names}
    wrapped = len(tops) == 1 and "/" in names[0]
    has_code = any(not name.lower().endswith(_NOT_CODE) for name in names)
    return None if packaged or not has_code else tops.pop() if wrapped else ""


def _folders_with(names: list[str], file: str) -> list[str]:
    found = (name.removesuffix(file) for name in names if f"/{name}".endswith(f"/{file}"))
    return sorted(found, key=lambda folder: folder.count("/"))


def _read(project: dict[str, Item]) -> dict[str, bytes]:
    _check_size(list(project.values()))
    for name in project:
        _vet(name, "The project")
        if clash := next((str(up) for up in Path(name).parents if up.as_posix() in project), None):
            raise PracticumError(f"{clash} is both a file and a folder.", "Rename one.")
    return {SOURCE_PREFIX + name: item.read() for name, item in project.items()}


def _check_size(items: list[Item]) -> None:
    fix = "Leave out data and installed packages."
    if len(items) > MAX_FILES:
        raise PracticumError(f"The project has more than {MAX_FILES:,} files.", fix)
    if (size := sum(item.size for item in items)) > MAX_PROJECT_BYTES:
        limit = f"the limit is {MAX_PROJECT_BYTES // MIB} MiB"
        raise PracticumError(f"The project expands to {size / MIB:,.0f} MiB; {limit}.", fix)
