"""From whatever a student uploaded to a project's files, in memory and within limits."""

import hashlib
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from practicum.classroom.documents import WORKSPACE_FILES, Documents, read_documents
from practicum.classroom.downloads.items import Item, items_in
from practicum.classroom.entry_point import HARNESS
from practicum.classroom.file_names import is_spelling_of, with_restored_names
from practicum.submission.manifest import MANIFEST, SOURCE_PREFIX
from practicum.support.archives import open_zip
from practicum.support.errors import PracticumError
from practicum.support.files import MIB
from practicum.workspace.inputs import MAX_FILES
from practicum.workspace.paths import INSTRUCTIONS, entry_names

MAX_PROJECT_BYTES = 50 * MIB
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 1024
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")
_NOT_CODE = (".md", ".pdf", ".docx", ".txt", ".png", ".jpg", *_OTHER_ARCHIVES)
_DEFINES_HARNESS = re.compile(rb"def run_harness\b|\brun_harness *=")
_USUAL_INSTRUCTIONS = WORKSPACE_FILES / "instructions.md"


class File(NamedTuple):
    name: str
    data: bytes


class Work(NamedTuple):
    #: By path in a workspace, so each starts with project/. Empty if there is no source.
    files: dict[str, bytes]
    #: The path of the lab's entry point among them.
    harness: str | None
    documents: Documents
    #: Those of the paths whose files are the lab's.
    provided: frozenset[str] = frozenset()

    @property
    def own_files(self) -> dict[str, bytes]:
        return {name: data for name, data in self.files.items() if name not in self.provided}

    @property
    def digest(self) -> str:
        """The same for the same project, whoever hands it in and however it is packed."""
        hashes = sorted((name, hashlib.sha256(data).digest()) for name, data in self.files.items())
        return hashlib.sha256(ascii(hashes).encode()).hexdigest()


def unpack(
    uploads: Sequence[File],
    entry: str = HARNESS,
    provided: Mapping[str, bytes] | None = None,
    server: str | None = None,
) -> Work:
    """`uploads` are newest first. Raises PracticumError if the newest work cannot be read.

    `server` is the file of an MCP server that the lab asks for too.
    """
    entries, provided = entry_names(entry), provided or {}
    with ExitStack() as opened:
        groups = _groups(uploads, entries, opened)
        files = _best_project(
            groups, entries, {*provided, *filter(None, [server])} - {entry}, entry in provided
        )
        documents = read_documents(groups)
    if not files and (odd := [n for n, _ in uploads if n.lower().endswith(_OTHER_ARCHIVES)]):
        raise PracticumError(f"{odd[0]} is not a ZIP file.", "Make it again as a ZIP.")
    if server in files and not files.keys() & entries:
        files[entry] = b""  # so that the server is still graded
    files = _with_provided(files, provided) if files else {}
    files = {SOURCE_PREFIX + name: data for name, data in files.items()}
    if files:
        # A workspace starts with this file, and a harness that came alone may read it.
        files.setdefault(INSTRUCTIONS, _USUAL_INSTRUCTIONS.read_bytes())
    claimed = None if entry in provided else documents.harness_name
    harnesses = (claimed, *(SOURCE_PREFIX + name for name in entries))
    harness = next((name for name in harnesses if name in files), None)
    return Work(files, harness, documents, frozenset(SOURCE_PREFIX + name for name in provided))


def _with_provided(files: dict[str, bytes], provided: Mapping[str, bytes]) -> dict[str, bytes]:
    """Without whatever would stand in their place, on any system or in an import."""
    taken = {name.casefold() for name in provided}
    folders = {folder.as_posix() for name in taken for folder in Path(name).parents}
    packages = {f"{name[:-3]}/__init__.py" for name in taken if name.endswith(".py")}

    def is_in_the_way(name: str) -> bool:
        places = {place.as_posix() for place in (Path(name), *Path(name).parents)}
        return name in folders or name in packages or not taken.isdisjoint(places)

    return {n: data for n, data in files.items() if not is_in_the_way(n.casefold())} | {**provided}


def _groups(uploads: Sequence[File], entries: list[str], opened: ExitStack) -> list[list[Item]]:
    """The files of each ZIP, and all the loose ones, as far back as the first that can be run."""
    loose = [
        Item(name, len(data), 0, data.__bytes__) for name, data in uploads if not _is_zip(name)
    ]
    groups: list[list[Item]] = []
    for upload in uploads:
        if _is_zip(upload.name):
            groups.append(_unzip(upload, opened))
        elif upload.name.lower().endswith(_NOT_CODE) or any(g is loose for g in groups):
            continue
        else:
            groups.append(loose)
        if _folders_with([item.name for item in groups[-1]], entries):
            break
    return groups if any(group is loose for group in groups) else [*groups, loose]


def _best_project(
    groups: list[list[Item]], entries: list[str], others: set[str], is_provided: bool
) -> dict[str, bytes]:
    """`others` have a part of their own in the lab, so none of them is the entry misnamed."""
    first: dict[str, bytes] = {}
    for group in groups:
        project = _project(group, entries)
        if not (project.keys() & entries or is_provided):
            known = {name: project.pop(name) for name in others & project.keys()}
            project = known | _with_an_entry(project, entries)
        if project.keys() & entries:
            return project
        first = first or project
    return first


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


def _project(items: list[Item], entries: list[str]) -> dict[str, bytes]:
    """The files of the student's project folder, by their paths in it."""
    by_name = {item.name: item for item in reversed(items)}
    if (root := _root(sorted(by_name), entries)) is None:
        return {}
    inside = {n.removeprefix(root): by_name[n] for n in sorted(by_name) if n.startswith(root)}
    return with_restored_names(_read(inside), [*entries, INSTRUCTIONS.removeprefix(SOURCE_PREFIX)])


def _with_an_entry(files: dict[str, bytes], entries: list[str]) -> dict[str, bytes]:
    """It is the only file that defines `run_harness`, or else the only program."""
    by_suffix = {Path(name).suffix: name for name in entries}
    programs = [name for name in files if Path(name).suffix.lower() in by_suffix]
    on_top = [name for name in programs if "/" not in name]
    defining = [name for name in on_top if _DEFINES_HARNESS.search(files[name])]
    scripts = [name for name in defining if name.endswith(".py")]
    for found in (scripts, defining, on_top * (on_top == programs)):
        if len(found) == 1:
            # It keeps its own name too if another program could import it by that.
            kept = {n: data for n, data in files.items() if n != found[0] or programs[1:]}
            return kept | {by_suffix[Path(found[0]).suffix.lower()]: files[found[0]]}
    return files


def _root(names: list[str], entries: list[str]) -> str | None:
    packaged = [folder + SOURCE_PREFIX for folder in _folders_with(names, [MANIFEST])[:1]]
    if packaged and any(name.startswith(packaged[0]) for name in names):
        return packaged[0]
    if folders := _folders_with(names, entries[:1]) or _folders_with(names, entries):
        usual = [folder for folder in folders if f"/{folder}".endswith(f"/{SOURCE_PREFIX}")]
        first, *rest = usual or folders
        if rest and rest[0].count("/") == first.count("/"):
            message = f"Both {first} and {rest[0]} hold a {entries[0]}."
            raise PracticumError(message, "Hand in only the one that is to be graded.")
        return first
    for name in sorted(names, key=lambda name: name.count("/")):
        if found := re.match(rf"(.*?/)??{SOURCE_PREFIX}", name):
            return found[0]
    tops = {name.partition("/")[0] + "/" for name in names}
    wrapped = len(tops) == 1 and "/" in names[0]
    has_code = any(not name.lower().endswith(_NOT_CODE) for name in names)
    return None if packaged or not has_code else tops.pop() if wrapped else ""


def _folders_with(names: list[str], files: list[str]) -> list[str]:
    """Those that hold one of `files`, however it is spelt. The outermost come first."""
    found = set()
    for file in files:
        depth = file.count("/") + 1
        for parts in (name.split("/") for name in names):
            if is_spelling_of("/".join(parts[-depth:]), file):
                found.add("".join(f"{part}/" for part in parts[:-depth]))
    return sorted(found, key=lambda folder: (folder.count("/"), folder))


def _read(project: dict[str, Item]) -> dict[str, bytes]:
    _check_size(list(project.values()))
    for name in project:
        _vet(name, "The project")
        if clash := next((str(up) for up in Path(name).parents if up.as_posix() in project), None):
            raise PracticumError(f"{clash} is both a file and a folder.", "Rename one.")
    return {name: item.read() for name, item in project.items()}


def _check_size(items: list[Item]) -> None:
    fix = "Leave out data and installed packages."
    if len(items) > MAX_FILES:
        raise PracticumError(f"The project has more than {MAX_FILES:,} files.", fix)
    if (size := sum(item.size for item in items)) > MAX_PROJECT_BYTES:
        limit = f"the limit is {MAX_PROJECT_BYTES // MIB} MiB"
        raise PracticumError(f"The project expands to {size / MIB:,.0f} MiB; {limit}.", fix)
