"""Where everything is in a workspace."""

import os
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from practicum.scenario import SUFFIXES
from practicum.support.errors import PracticumError, did_you_mean
from practicum.support.files import is_link

CONTROL_FOLDER = ".cit-course"
MARKER = f"{CONTROL_FOLDER}/project.toml"
DEFAULT_HARNESS = "project/project_harness.py"
NOTEBOOK = ".ipynb"
INSTRUCTIONS = "project/SIM_AGENTS.md"
GUIDE_LAB = "lab00"
CLI_GUIDE = "interaction-guide.yaml"
TUI_GUIDE = "interaction-guide-tui.yaml"
_LAB_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
_LAB_NUMBER = re.compile(r"(?:lab[ _-]?)?(\d{1,3})", re.IGNORECASE)


def entry_names(entry: str) -> list[str]:
    """A Python program may come as a notebook, and a notebook as a Python program."""
    path = PurePosixPath(entry)
    other = {".py": NOTEBOOK, NOTEBOOK: ".py"}.get(path.suffix)
    return [entry, str(path.with_suffix(other))] if other else [entry]


def find_entry(project: Path, named: str | None) -> Path:
    """The file that a lab's `entry` names, in whichever form it is there. It may be missing."""
    paths = [project / name for name in entry_names(named or Path(DEFAULT_HARNESS).name)]
    return next(filter(Path.exists, paths), paths[0])


class Lab(NamedTuple):
    root: Path
    id: str

    @property
    def folder(self) -> Path:
        return self.root / "labs" / self.id

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def evaluation(self) -> Path:
        return self.folder / "evaluation.md"

    @property
    def session_evidence(self) -> Path:
        return self.logs / "model-simulator"

    @property
    def state_file(self) -> Path:
        return self.root / CONTROL_FOLDER / "state" / f"{self.id}.json"

    def scenario_files(self) -> list[Path]:
        return _scenario_files(self.folder)

    def scenario_file(self) -> Path:
        return scenario_in(self.folder, f"labs/{self.id}")


def _scenario_files(folder: Path) -> list[Path]:
    found = (path for path in folder.glob("[!.]*") if not path.name.endswith(".schema.json"))
    return sorted(path for path in found if path.suffix.lower() in SUFFIXES)


def scenario_in(folder: Path, shown_as: str) -> Path:
    """The file in a lab's folder that `test` grades by."""
    files = _scenario_files(folder)
    preferred = (CLI_GUIDE,) if folder.name == GUIDE_LAB else ()
    named = [path for path in files if path.name in preferred or path.stem in (folder.name, "lab")]
    yaml_files = [path for path in files if path.suffix.lower() != ".json"]
    for candidates in (named, yaml_files, files):
        if len(candidates) == 1:
            return candidates[0]
    if not files:
        fix = "Copy your instructor's scenario file there, or run `practicum lab add BUNDLE`."
        raise PracticumError(f"{shown_as} has no scenario file yet.", fix)
    names = ", ".join(path.name for path in files)
    raise PracticumError(f"{shown_as} has several scenario files: {names}.", "Name one.")


class Workspace(NamedTuple):
    root: Path

    @classmethod
    def around(cls, start: Path | None = None) -> "Workspace | None":
        here = (start or Path.cwd()).resolve()
        folders = (folder for folder in (here, *here.parents) if (folder / MARKER).is_file())
        return next(map(cls, folders), None)

    @classmethod
    def find(cls, start: Path | None = None) -> "Workspace":
        if (workspace := cls.around(start)) is None:
            fix = cls.way_in(start) or "Change to yours, or make one with `practicum init FOLDER`."
            raise PracticumError("This folder is not inside a workspace.", fix)
        return workspace

    @staticmethod
    def way_in(start: Path | None = None) -> str:
        """Advice for someone who is one folder above their workspace, or else an empty string."""
        with suppress(OSError):
            for folder in sorted((start or Path.cwd()).iterdir()):
                if os.path.isfile(folder / MARKER):
                    return f'There is one just below. To go there, run: cd "{folder.name}"'
        return ""

    @property
    def project(self) -> Path:
        return self.root / "project"

    @property
    def control(self) -> Path:
        return self.root / CONTROL_FOLDER

    def entry(self, named: str | None) -> Path:
        return find_entry(self.project, named)

    def labs(self) -> list[Lab]:
        folders = sorted(path.name for path in (self.root / "labs").glob("*") if path.is_dir())
        return [Lab(self.root, name) for name in folders if _LAB_NAME.fullmatch(name)]

    def lab(self, name: str) -> Lab:
        """By its folder's name in any letter case, by its number, or by its folder's path."""
        name = re.sub(r"^(.*[/\\])?labs[/\\]", "", name).rstrip("/\\")
        known = {lab.id.casefold(): lab for lab in self.labs()}
        numbered = _LAB_NUMBER.fullmatch(name)
        for key in (name.casefold(), f"lab{int(numbered[1]):02d}" if numbered else ""):
            if key in known:
                return known[key]
        fix = did_you_mean(name, known) or "Name a folder under labs/, such as lab01."
        raise PracticumError(f"There is no lab named '{name}'.", fix)

    def scenario(self, typed: str | None) -> tuple[Lab, Path]:
        """From a file's path, a lab's folder or a lab's name. By default, Lab 00."""
        typed = typed or GUIDE_LAB
        if typed.lower().endswith((".py", NOTEBOOK)):
            fix = "Name the lab instead, such as lab01. Practicum finds your harness by itself."
            raise PracticumError(f"{typed} is a program, not a lab.", fix)
        is_name = _LAB_NAME.fullmatch(typed) or _LAB_NUMBER.fullmatch(typed)
        if is_name and not typed.lower().endswith(SUFFIXES):
            lab = self.lab(typed)
            return lab, self.checked(lab.scenario_file())
        path = self.locate(typed)
        parts = path.relative_to(self.root).parts
        if len(parts) < (2 if path.is_dir() else 3) or parts[0] != "labs":
            fix = "Move it into a lab's folder, such as labs/lab01/."
            raise PracticumError(f"{typed} is not inside a folder under labs/.", fix)
        lab = Lab(self.root, parts[1])
        return lab, self.checked(lab.scenario_file()) if path.is_dir() else path

    def locate(self, typed: str) -> Path:
        """An existing path inside the workspace, from its root or else from the current folder."""
        places = (base / typed for base in (self.root, Path.cwd()))
        if (found := next(filter(Path.exists, places), None)) is None:
            raise PracticumError(f"{typed} was not found.", f"Give its path from {self.root}.")
        if not (path := found.resolve()).is_relative_to(self.root):
            raise PracticumError(f"{typed} is outside the workspace.", f"Move it into {self.root}.")
        return path

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def checked(self, path: Path) -> Path:
        """`path`, once it is known that no link on the way could lead a read or write elsewhere."""
        for step in (path, *path.parents):
            if step == self.root:
                break
            if is_link(step):
                message = f"{self.relative(step)} is a link, which Practicum does not follow."
                raise PracticumError(message, "Replace it with the real file or folder.")
        return path
