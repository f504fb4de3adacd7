"""Makes a workspace, or puts back what is missing from one."""

from pathlib import Path
from typing import NamedTuple

from practicum.scenario import BUILT_IN_FOLDER
from practicum.support.errors import PracticumError
from practicum.support.files import write_atomic
from practicum.workspace.migration import migrate, older_folders
from practicum.workspace.paths import (
    CLI_GUIDE,
    GUIDE_LAB,
    INSTRUCTIONS,
    MARKER,
    TUI_GUIDE,
    Lab,
    Workspace,
)
from practicum.workspace.specs import write_specs

LAB_COUNT = 12
_STARTER = Path(__file__).with_name("starter")
_FILES = {
    "README.md": "workspace.md",
    "labs/README.md": "labs.md",
    "project/README.md": "project.md",
    "specs/README.md": "specs.md",
    INSTRUCTIONS: "instructions.md",
    MARKER: "project.toml",
}


class Initialised(NamedTuple):
    workspace: Workspace
    is_new: bool
    written: list[Path]
    warnings: list[str]
    #: What was moved from an older layout, in sentences.
    migrated: list[str]


def init_workspace(folder: Path, *, with_specs: bool = False) -> Initialised:
    """Only a missing or empty file is written, except the two guides, which are kept current."""
    workspace = Workspace(folder.resolve())
    _refuse_bad_place(workspace.root)
    is_new = not (workspace.root / MARKER).is_file()
    layout = _Layout.of(workspace)
    migrated, warnings = migrate(workspace, layout.labs)
    for path in layout.folders:
        path.mkdir(parents=True, exist_ok=True)
    needed = layout.files_to_write()
    for path, content in needed.items():
        write_atomic(path, content)
    written = list(needed)
    if with_specs:
        try:
            written.append(write_specs(workspace))
        except (PracticumError, OSError) as error:
            warnings.append(f"The specs report was not written: {error}")
    return Initialised(workspace, is_new, written, warnings, migrated)


def pending_repairs(workspace: Workspace) -> list[Path]:
    """What `init` would put back or migrate. Raises PracticumError for a link."""
    layout = _Layout.of(workspace)
    older = [path for lab in layout.labs for path in older_folders(workspace, lab)]
    missing = [folder for folder in layout.folders if not folder.is_dir()]
    return [*filter(Path.is_dir, older), *layout.files_to_write(), *missing]


class _Layout(NamedTuple):
    labs: list[Lab]
    folders: list[Path]
    files: dict[Path, bytes]
    guides: dict[Path, bytes]

    @classmethod
    def of(cls, workspace: Workspace) -> "_Layout":
        labs = [Lab(workspace.root, f"lab{number:02d}") for number in range(LAB_COUNT + 1)]
        folders = [workspace.control / "runtime", workspace.control / "state"]
        folders += [folder for lab in labs for folder in (lab.logs, lab.results)]
        files = {lab.evaluation: evaluation_template(lab.id).encode() for lab in labs}
        files |= {workspace.root / path: _starter(name).encode() for path, name in _FILES.items()}
        guides = {
            labs[0].folder / name: (BUILT_IN_FOLDER / name).read_bytes()
            for name in (CLI_GUIDE, TUI_GUIDE)
        }
        for path in (*folders, *files, *guides):
            workspace.checked(path)
        return cls(labs, folders, files, guides)

    def files_to_write(self) -> dict[Path, bytes]:
        def is_wanted(path: Path) -> bool:
            if path in self.guides:
                return not path.is_file() or path.read_bytes() != self.guides[path]
            return not path.exists() or not path.stat().st_size

        return {path: data for path, data in (self.guides | self.files).items() if is_wanted(path)}


def evaluation_template(lab_id: str) -> str:
    name = "evaluation-guide.md" if lab_id == GUIDE_LAB else "evaluation.md"
    return _starter(name).replace("LAB_ID", lab_id)


def _starter(name: str) -> str:
    return (_STARTER / name).read_text(encoding="utf-8")


def _refuse_bad_place(root: Path) -> None:
    if root == root.parent:
        raise PracticumError(f"{root} is the top of a drive.", "Name a folder, such as my-course.")
    if root.exists() and not root.is_dir():
        raise PracticumError(f"{root} is a file.", "Name a folder.")
    if outer := Workspace.around(root.parent):
        message = f"{root} is inside the workspace {outer.root}."
        raise PracticumError(message, "Use that workspace, or choose a folder outside it.")
