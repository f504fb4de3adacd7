"""The files that a run's score depends on, and their hashes."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from practicum.support.errors import PracticumError
from practicum.support.files import MIB, is_link, read_bytes
from practicum.support.litter import is_litter
from practicum.workspace.paths import NOTEBOOK, Workspace

MAX_FILES = 2000
MAX_FILE_BYTES = 5 * MIB
SKIPPED_FOLDERS = {"artifacts", "__pycache__", ".git", ".venv", "venv", "node_modules"}
SKIPPED_FOLDERS |= {".idea", ".vscode", ".mypy_cache", ".pytest_cache", ".ruff_cache", "__MACOSX"}
SKIPPED_FOLDERS |= {".ipynb_checkpoints", ".virtual_documents"}
ENV_FILES = [".env", ".env.*", "*.env", ".envrc"]


def project_files(
    project: Path, on_skipped_folder: Callable[[Path], None] = lambda folder: None
) -> Iterator[Path]:
    """A link is listed, not followed."""
    for folder, inner, names in os.walk(project):
        folders, inner[:] = sorted(inner), []
        for path in (Path(folder, name) for name in folders):
            if path.name in SKIPPED_FOLDERS or (path / "pyvenv.cfg").exists():
                on_skipped_folder(path)
            else:
                (names if is_link(path) else inner).append(path.name)
        yield from (Path(folder, name) for name in sorted(names) if not is_litter(name))


def file_digest(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def hash_inputs(
    workspace: Workspace, scenario: Path, others: Sequence[Path] = (), *, skip_links: bool = False
) -> dict[str, str]:
    """Workspace-relative path to bare SHA-256, for the scenario, `others` and all of project/."""
    hashes = {workspace.relative(scenario): hashlib.sha256(scenario.read_bytes()).hexdigest()}
    found = list(islice(project_files(workspace.checked(workspace.project)), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        fix = "Move data and installed packages out of it."
        raise PracticumError(f"project/ has more than {MAX_FILES:,} files.", fix)
    for path in others:
        workspace.checked(path.parent)  # the walk through project/ has entered no link
    for path in (*others, *found):
        if is_link(path):
            if not skip_links:
                workspace.checked(path)  # which refuses it
        elif path.is_file():
            data = read_bytes(path, MAX_FILE_BYTES, _if_too_large(path))
            hashes[workspace.relative(path)] = hashlib.sha256(data).hexdigest()
    return hashes


def _if_too_large(path: Path) -> str:
    if path.suffix.lower() == NOTEBOOK:
        return "Clear the outputs of its cells (in the Edit menu), and save it again."
    return "Keep large data outside project/."
