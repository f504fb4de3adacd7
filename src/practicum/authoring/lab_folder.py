"""An author's lab: its file, and the handout, starter and reference beside it."""

from pathlib import Path
from typing import Literal, NamedTuple

from practicum.scenario import SUFFIXES
from practicum.scenario.load import MAX_FILE_BYTES, load_scenario
from practicum.support.errors import PracticumError
from practicum.support.files import read_text
from practicum.workspace.paths import Workspace

COURSE = Path(__file__).with_name("course")


class LabFolder(NamedTuple):
    file: Path

    @property
    def starter(self) -> Path:
        return self.file.with_name("starter")

    @property
    def reference(self) -> Path:
        return self.file.with_name("reference")

    def solutions(self, kind: Literal["right", "wrong"]) -> list[Path]:
        """The author's other solutions. Each holds the files in which it is not the reference."""
        folder = self.file.with_name(kind)
        found = sorted(folder.iterdir()) if folder.is_dir() else []
        if stray := next((path for path in found if path.suffix in (".py", ".ipynb")), None):
            fix = f"Give each solution a folder of its own, such as {kind}/NAME/{stray.name}."
            raise PracticumError(f"{stray} is not in a solution's folder.", fix)
        return [path for path in found if path.is_dir() and not path.name.startswith((".", "__"))]

    def text(self) -> str:
        return read_text(self.file, MAX_FILE_BYTES)


def find_lab(typed: str) -> LabFolder:
    """From a lab's file or folder; inside a workspace, also from its name."""
    path = Path(typed)
    if path.is_file():
        return LabFolder(path)
    for candidate in (path / f"{stem}{end}" for stem in ("lab", path.name) for end in SUFFIXES):
        if candidate.is_file():
            return LabFolder(candidate)
    if workspace := Workspace.around():
        return LabFolder(workspace.scenario(typed)[1])
    raise PracticumError(
        f"There is no lab at {typed}.", "Name its file, or a folder with lab.yaml."
    )


def course_labs() -> dict[str, LabFolder]:
    """The ready course, in order."""
    return {file.parent.name: LabFolder(file) for file in sorted(COURSE.glob("*/lab.yaml"))}


def course_lab(name: str) -> LabFolder:
    """By its name in any letter case, or by its number."""
    labs = course_labs()
    if found := labs.get(name.lower()) or labs.get(f"lab{name.lower().removeprefix('lab'):0>2}"):
        return found
    listed = "".join(f"\n  {key}  {load_scenario(lab.file).title}" for key, lab in labs.items())
    raise PracticumError(f"The ready course has no lab named '{name}'.", f"Its labs are:{listed}")
