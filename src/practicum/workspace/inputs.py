"""The files that a run's score depends on, and their hashes."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_bytes
from practicum.workspace.paths import Workspace

MAX_FILES = 2000
MAX_FILE_BYTES = 5 * MIB
_SKIPPED_FOLDERS = {"artifacts", "__pycache__", ".git", ".venv", "venv", "node_modules"}
_SKIPPED_FOLDERS |= {".idea", ".vscode", ".mypy_cache", ".pytest_cache", ".ruff_cache", "__MACOSX"}
_LITTER = ["*.py[co]", ".ds_store", "._*", "thumbs.db", "desktop.ini"]
_LITTER += [".*.sw?", "*.sw[op]", "*~", "#*#", ".#*", "~$*", ".~lock.*"]


def is_litter(name: str) -> bool:
    """What operating systems and editors leave about."""
    return any(fnmatch(name.lower(), pattern) for pattern in _LITTER)


def project_files(project: Path) -> Iterator[Path]:
    """A link is listed, not followed."""
    for folder, inner, names in os.walk(project):
        kept = (name for name in sorted(inner) if name not in _SKIPPED_FOLDERS)
        inner[:] = [name for name in kept if not Path(folder, name, "pyvenv.cfg").exists()]
        links = [name for name in inner if Path(folder, name).is_symlink()]
        yield from (Path(folder, name) for name in sorted(names + links) if not is_litter(name))


def file_digest(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def hash_inputs(
    workspace: Workspace, scenario: Path, others: Iterable[Path] = ()
) -> dict[str, str]:
    """Workspace-relative path to bare SHA-256, for the scenario, `others` and all of project/."""
    hashes = {workspace.relative(scenario): hashlib.sha256(scenario.read_bytes()).hexdigest()}
    for path in (*others, *project_files(workspace.checked(workspace.project))):
        if len(hashes) > MAX_FILES:
            fix = "Move data and installed packages out of it."
            raise PracticumError(f"project/ has more than {MAX_FILES:,} files.", fix)
        if workspace.checked(path).is_file():
            data = read_bytes(path, MAX_FILE_BYTES)
            hashes[workspace.relative(path)] = hashlib.sha256(data).hexdigest()
    return hashes
