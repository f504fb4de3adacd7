"""Puts the files that a lab provides into project/. A student's edited copy is kept."""

import glob
import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from practicum.scenario import PROVIDED
from practicum.support.files import write_atomic
from practicum.workspace.paths import Lab, Workspace

#: In a lab's folder, it holds the student's files that were in the way.
REPLACED = "replaced"


class PutBack(NamedTuple):
    written: list[Path]
    #: Each of the student's files that was in the way, and where it is now.
    moved: dict[Path, Path]

    def notes(self, workspace: Workspace) -> list[str]:
        return [
            f"The lab provides {workspace.relative(path)}, so it was put back. "
            f"Your version is in {workspace.relative(kept)}."
            for path, kept in self.moved.items()
        ]


def put_back(lab: Lab, files: Mapping[str, bytes]) -> PutBack:
    """`files` are by their paths in project/."""
    workspace, done = Workspace(lab.root), PutBack([], {})
    for name, content in files.items():
        path = workspace.checked(workspace.project / name)
        if _holds(path, content):
            continue
        in_the_way = next(filter(Path.is_file, path.parents), path)
        if in_the_way.exists() and not _is_a_labs(workspace, in_the_way):
            done.moved[in_the_way] = _set_aside(workspace, lab, in_the_way)
        elif in_the_way != path:
            in_the_way.unlink()
        write_atomic(path, content)
        if content.startswith(b"#!"):
            path.chmod(0o755)
        done.written.append(path)
    return done


def _holds(path: Path, content: bytes) -> bool:
    """Git or an editor may have changed its line endings, which is no edit."""
    lines = content.replace(b"\r\n", b"\n")
    return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == lines


def _is_a_labs(workspace: Workspace, path: Path) -> bool:
    """Another lab provided it, and still has it."""
    name = glob.escape(path.relative_to(workspace.project).as_posix())
    copies = filter(Path.is_file, workspace.root.glob(f"labs/*/{PROVIDED}*/{name}"))
    return any(_holds(path, copy.read_bytes()) for copy in copies)


def _set_aside(workspace: Workspace, lab: Lab, path: Path) -> Path:
    name = path.relative_to(workspace.project)
    folders = (lab.folder / REPLACED / str(number) for number in itertools.count(1))
    free = (f for f in folders if not (f / name.parts[0]).exists())
    target = workspace.checked(next(free) / name)
    target.parent.mkdir(parents=True, exist_ok=True)
    return path.rename(target)
