"""Brings a workspace from an older layout up to date.

A file is removed only after its copy has been read back, and every step can be repeated. So
wherever a migration is cut off, the next `init` finishes it.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as zlib_error

from practicum.support.errors import PracticumError
from practicum.support.files import atomic_writer, discard_drafts
from practicum.workspace.paths import Lab, Workspace

_FOLDER_SETTINGS = (".ds_store", "thumbs.db", "desktop.ini")


class Migrated(NamedTuple):
    done: list[str]
    warnings: list[str]


def migrate(workspace: Workspace, labs: list[Lab]) -> Migrated:
    """Links and differing files are looked for in every lab before any lab is changed."""
    migrations = [_Migration(workspace, lab) for lab in labs]
    result = Migrated([], [])
    for migration in migrations:
        migration.check()
    for migration in migrations:
        migration.move_lab_folder(result)
        migration.rescue_evaluation(result)
        migration.zip_submission(result)
    return result


def older_folders(workspace: Workspace, lab: Lab) -> tuple[Path, Path]:
    return workspace.project / lab.id, lab.folder / "submission"


class _Migration:
    def __init__(self, workspace: Workspace, lab: Lab) -> None:
        self._workspace = workspace
        self._lab = lab
        self._old_folder, self._submission = older_folders(workspace, lab)
        self._archive = lab.folder / f"{lab.id}-submission.zip"

    def check(self) -> None:
        self._files_in(self._submission)
        for name, source in self._files_in(self._old_folder).items():
            target = self._workspace.checked(self._lab.folder / name)
            if target.exists() and not _same(source, target):
                raise PracticumError(
                    f"{self._shown(source)} should move to {self._shown(target)}, but a different "
                    "file is there. Nothing was changed.",
                    "Keep the one you want, move the other elsewhere, and run `init` again.",
                )

    def move_lab_folder(self, result: Migrated) -> None:
        if not self._old_folder.is_dir():
            return
        files = self._files_in(self._old_folder)
        for folder in _folders_in(self._old_folder):
            copy = self._lab.folder / folder.relative_to(self._old_folder)
            self._workspace.checked(copy).mkdir(parents=True, exist_ok=True)
        for name, source in files.items():
            self._copy(source, self._lab.folder / name)
        self._remove(self._old_folder, files, result)
        result.done.append(f"Moved {self._shown(self._old_folder)} to labs/{self._lab.id}.")

    def rescue_evaluation(self, result: Migrated) -> None:
        target = self._lab.evaluation
        if target.exists() and target.stat().st_size:
            return
        for folder in ("evaluation", "submission"):
            source = self._workspace.checked(self._lab.folder / folder / target.name)
            if source.is_file() and source.stat().st_size:
                self._copy(source, target)
                result.done.append(f"Copied {self._shown(source)} to {self._shown(target)}.")
                return

    def zip_submission(self, result: Migrated) -> None:
        if not self._submission.is_dir():
            return
        files, archive = self._files_in(self._submission), self._archive
        if files and not self._workspace.checked(archive).exists():
            discard_drafts(archive.parent, archive.name)
            with (
                atomic_writer(archive) as target,
                ZipFile(target, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped,
            ):
                for name, source in files.items():
                    zipped.write(source, name)
        if missing := next(_not_held(archive, files), None):
            raise PracticumError(
                f"{self._shown(archive)} does not hold {self._shown(missing)} as it is now, so "
                "that folder was kept.",
                "Rename the ZIP, and run `init` again.",
            )
        self._remove(self._submission, files, result)
        if files:
            result.done.append(f"Packed {self._shown(self._submission)} into {archive.name}.")

    def _files_in(self, folder: Path) -> dict[str, Path]:
        """By their paths from `folder`. Raises for a link, or whatever else is no plain file."""
        files = {}
        for parent in _folders_in(self._workspace.checked(folder)):
            for path in map(self._workspace.checked, sorted(parent.iterdir())):
                if path.is_file() and path.name.lower() not in _FOLDER_SETTINGS:
                    files[path.relative_to(folder).as_posix()] = path
                elif not (path.is_dir() or path.is_file()):
                    fix = "Move it elsewhere, and run `init` again."
                    raise PracticumError(f"{self._shown(path)} is not a plain file.", fix)
        return files

    def _copy(self, source: Path, target: Path) -> None:
        discard_drafts(target.parent, target.name)
        if not _same(source, target):
            with source.open("rb") as original, atomic_writer(target) as copy:
                shutil.copyfileobj(original, copy)
            with suppress(OSError):
                shutil.copystat(source, target)
        if not _same(source, target):
            message = f"The copy of {self._shown(source)} is not right, so the original was kept."
            raise PracticumError(message, "Check the disk, and run `init` again.")

    def _remove(self, folder: Path, verified: dict[str, Path], result: Migrated) -> None:
        """File by file, so that one which has appeared since the copy was made survives."""
        try:
            for path in verified.values():
                path.unlink()
            for parent in reversed(list(_folders_in(folder))):
                for path in parent.iterdir():
                    if path.name.lower() in _FOLDER_SETTINGS:
                        path.unlink()
                parent.rmdir()
        except OSError as error:
            result.warnings.append(
                f"{self._shown(folder)} was copied, but could not be removed ({error.strerror}). "
                "Close any program that uses it, and run `init` again."
            )

    def _shown(self, path: Path) -> str:
        return self._workspace.relative(path)


def _folders_in(folder: Path) -> Iterator[Path]:
    """Itself first. Nothing if it does not exist."""
    return (Path(parent) for parent, _, _ in os.walk(folder))


def _digest(stream: Any) -> bytes:
    return hashlib.file_digest(stream, "sha256").digest()


def _same(source: Path, target: Path) -> bool:
    if not target.is_file():
        return False
    with source.open("rb") as first, target.open("rb") as second:
        return _digest(first) == _digest(second)


def _not_held(archive: Path, files: dict[str, Path]) -> Iterator[Path]:
    unverified = dict(files)
    damage = (OSError, EOFError, KeyError, RuntimeError, BadZipFile, zlib_error)
    with suppress(*damage), ZipFile(archive) as zipped:
        for name, source in files.items():
            if zipped.getinfo(name).file_size == source.stat().st_size:
                with zipped.open(name) as held, source.open("rb") as original:
                    if _digest(held) == _digest(original):
                        del unverified[name]
    return iter(unverified.values())
