"""The code that comes with a lab: what students start from, and solutions that they could find."""

import glob
import os
from pathlib import Path
from typing import NamedTuple

from practicum.classroom.downloads.items import list_items
from practicum.classroom.missing_imports import module_names
from practicum.classroom.source_text import is_code, source_texts
from practicum.support.files import MIB
from practicum.workspace.paths import NOTEBOOK

_STARTER, _REFERENCE = "starter", "reference"
_MAX_FILE_BYTES = 5 * MIB


class LabCode(NamedTuple):
    #: Text, by path.
    starter: dict[str, str]
    #: By what to call each, such as "the starter of lab05".
    solutions: dict[str, dict[str, str]]
    #: The modules that the lab expects a student to hand in.
    modules: frozenset[str]


def find_lab_code(file: Path, bundled: Path | None = None, starter: Path | None = None) -> LabCode:
    """`bundled` is the folder of the same lab in the ready course, which every student has."""
    folder = file.resolve().parent
    folders = [folder, *([bundled] if bundled else [])]
    starters = [starter] if starter else [place / _STARTER for place in folders]
    start = next(filter(None, map(_code_in, starters)), {})
    reference = next(filter(None, (_code_in(place / _REFERENCE) for place in folders)), {})
    solutions: dict[str, dict[str, str]] = {}
    for place in reversed(folders):
        kind = "bundled " * (place == bundled)
        for lab in _from_here_on(place):
            for part in (_REFERENCE,) if lab == place else (_STARTER, _REFERENCE):
                if (code := _code_in(lab / part)) and code not in solutions.values():
                    solutions[f"the {kind}{part} of {lab.name}"] = code
    return LabCode(start, solutions, module_names([*start, *reference]))


def _from_here_on(lab: Path) -> list[Path]:
    """This lab's folder, and those beside it with the same name and a higher number."""
    stem = lab.name.rstrip("0123456789")
    if stem == lab.name:
        return [lab]
    beside = lab.parent.glob(f"{glob.escape(stem)}*")
    numbered = {int(n): path for path in beside if (n := path.name[len(stem) :]).isdecimal()}
    return [lab, *(numbered[n] for n in sorted(numbered) if n > int(lab.name[len(stem) :]))]


def _code_in(path: Path) -> dict[str, str]:
    """A folder, a ZIP or one file."""
    if not os.access(path, os.R_OK):
        return {}
    with list_items(path, lone=(".py", NOTEBOOK)) as items:
        wanted = (item for item in items if is_code(item.name) and item.size <= _MAX_FILE_BYTES)
        return source_texts({item.name: item.read() for item in wanted})
