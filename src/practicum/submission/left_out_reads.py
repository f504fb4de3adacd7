"""Files that the source names but the ZIP does not hold. The instructor's run will lack them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from practicum.harness.notebook import code_cells
from practicum.submission.members import Member
from practicum.submission.source import Source
from practicum.workspace.paths import NOTEBOOK, Lab, Workspace

_PROGRAMS = (".py", ".js", ".mjs", ".ts", ".sh")
_QUOTED = re.compile(r"""(?=["']([^"'\n]{2,200}?)["'])""")
_OUR_FOLDERS = ("labs", "specs", "results")
_COMMENT = re.compile(r"""\s*(#|//)""")


def left_out_reads(workspace: Workspace, lab: Lab, source: Source) -> list[str]:
    """A warning for each."""
    withheld = _withheld_names(source)
    places: dict[str, str] = {}
    for member in source.taken:
        for place, text in _quoted_texts(member):
            places.setdefault(text, place)
    warnings: dict[str, str] = {}
    for text, place in places.items():
        parts = [part for part in re.split(r"[/\\]+", text) if part in withheld]
        path, reason = withheld[parts[-1]] if parts else (_outside(workspace, lab, text), "")
        if path:
            warnings.setdefault(
                path,
                f"{place} names {path}, which is not in the ZIP "
                f"({reason or 'it is outside project/'}). If your program needs it, it will "
                "fail when it is graded. Keep what it needs in an ordinary file in project/.",
            )
    return list(warnings.values())


def _withheld_names(source: Source) -> dict[str, tuple[str, str]]:
    """By each part of a left-out path that no file in the ZIP has in its own."""
    in_zip = {part for member in source.taken for part in member.name.split("/")}
    return {
        part: (path, reason)
        for path, reason in source.left_out
        for part in path.split("/")
        if part not in in_zip
    }


def _quoted_texts(member: Member) -> Iterator[tuple[str, str]]:
    """Each with its place."""
    for name, code in _code(member):
        for number, line in enumerate(code.split("\n"), 1):
            if texts := not _COMMENT.match(line) and _QUOTED.findall(line):
                yield from ((f"{name}:{number}", text) for text in texts)


def _code(member: Member) -> Iterator[tuple[str, str]]:
    if member.name.lower().endswith(_PROGRAMS):
        yield member.source, member.data.decode(errors="replace")
    elif member.name.lower().endswith(NOTEBOOK):
        with suppress(SyntaxError):
            for cell in code_cells(member.data, member.name):
                yield f"{member.source}, cell {cell.number}", cell.source


def _outside(workspace: Workspace, lab: Lab, text: str) -> str:
    """The file or folder of the student's, outside project/, that `text` names. Else empty."""
    if "\0" in text or not re.search(r"\w", text) or re.match(r"[/\\]{2}", text):  # a network path
        return ""
    if os.path.lexists(workspace.project / text) and not os.path.isabs(text) and ".." not in text:
        return ""
    for start in (workspace.root, workspace.project):
        named = os.path.normpath(os.path.join(start, os.path.expanduser(text)))
        if not os.path.exists(named):
            continue
        path = Path(named)
        is_theirs = path.is_relative_to(workspace.root) or path.is_relative_to(Path.home())
        # A run makes the lab's folders afresh, and a full path to project/ fits no other computer.
        is_there = path.is_relative_to(workspace.project) and not os.path.isabs(text)
        is_made = path.is_relative_to(lab.logs) or lab.logs.is_relative_to(path)
        if is_theirs and not (is_there or is_made) and _has_content(path):
            return text
    return ""


def _has_content(path: Path) -> bool:
    """A bare word such as "specs" is more often a word than a folder."""
    return os.path.isfile(path) or (os.path.isdir(path) and path.name not in _OUR_FOLDERS)
