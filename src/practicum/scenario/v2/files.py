"""Reads `data` and `provides`."""

import codecs
import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from practicum.scenario.common import is_template
from practicum.scenario.findings import Findings, Place
from practicum.scenario.graph import DataSource
from practicum.scenario.lab_files import LabFiles
from practicum.scenario.v2 import spec
from practicum.scenario.v2.variables import Filler
from practicum.support.errors import PracticumError
from practicum.support.files import decode_text, is_contained

_UNPORTABLE = re.compile(r'[\\:*?"<>|\x00-\x1f]')


def in_project(path: str) -> str:
    """Authors write a student's file with its folder, project/, as often as without."""
    return path.removeprefix("./").removeprefix("project/")


def read_data(
    file: spec.ScenarioFile, files: LabFiles, filler: Filler
) -> tuple[dict[str, str], dict[str, DataSource]]:
    """Each file's text, and where it came from."""
    texts, sources, places = {}, {}, list[tuple[str, Place]]()
    for place, name, text, source in _data_files(file, files, filler):
        texts[name], sources[name] = text, source
        places.append((name, place))
    check_paths(filler.found, places)
    return texts, sources


def _data_files(
    file: spec.ScenarioFile, files: LabFiles, filler: Filler
) -> Iterator[tuple[Place, str, str, DataSource]]:
    if isinstance(file.data, dict):
        for name, item in file.data.items():
            written = spec.DataFile(item) if isinstance(item, str) else item
            yield ("data", name), name, written.text, DataSource(written.hidden)
        return
    for index, given in enumerate([file.data] if isinstance(file.data, str) else file.data):
        folder, place = spec.DataFolder(given) if isinstance(given, str) else given, ("data", index)
        fills = folder.templates and file.templates
        for name, content in _under(files, folder.folder, filler.found, place).items():
            name = name or _last_part(folder.folder)
            template = template_in(content, name) if fills else ""
            if template:
                text = filler.fill_file(template, f"{folder.folder.rstrip('/')}/{name}", place)
            else:
                text = "" if _is_binary(content) else content.decode(errors="replace")
            yield place, name, text, DataSource(folder.hidden, content, fills, not template)


def _is_binary(content: bytes) -> bool:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.startswith(b"%PDF") or (b"\0" in content and not is_wide)


def template_in(content: bytes, name: str) -> str:
    """The file's text if it has templates. A picture or a PDF may hold `{{` by chance."""
    if _is_binary(content) or not is_template(content.replace(b"\0", b"").decode("latin-1")):
        return ""
    return decode_text(content, name)


def read_provided(file: spec.ScenarioFile, files: LabFiles, found: Findings) -> dict[str, bytes]:
    """By their paths in project/."""
    written: list[tuple[Any, str, str]]
    if isinstance(file.provides, dict):
        written = [(key, in_project(key), path) for key, path in file.provides.items()]
    else:
        listed = [file.provides] if isinstance(file.provides, str) else file.provides
        written = [(index, _last_part(path), path) for index, path in enumerate(listed)]
    provided, places = {}, list[tuple[str, Place]]()
    for key, target, path in written:
        for inner, content in _under(files, path, found, ("provides", key)).items():
            name = posixpath.join(target, inner).removeprefix("./") if inner else target
            provided[name] = content
            places.append((name, ("provides", key)))
    check_paths(found, places)
    return provided


def check_paths(found: Findings, places: list[tuple[str, Place]]) -> None:
    """They are to lie in one folder, on any system."""
    seen: dict[Any, Place] = {}
    for path, at in places:
        found.once(at, path.casefold(), seen, "file")
        if not is_contained(path) or {"", "."} & {*path.split("/")} or _UNPORTABLE.search(path):
            fix = "Use a relative path with / between its parts, like notes/returns.md."
            found.error(at, f"'{path}' cannot be a file's name on every system.", fix)
    for path, at in places:
        if any(str(folder) in seen for folder in PurePosixPath(path.casefold()).parents):
            found.error(at, f"A folder of '{path}' is also a file.", "Rename one.")


def _last_part(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).name


def _under(files: LabFiles, path: str, found: Findings, place: Place) -> dict[str, bytes]:
    try:
        return files.under(path)
    except PracticumError as error:
        found.error(place, error.message, error.fix)
        return {}
