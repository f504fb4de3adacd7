"""`lab add`: puts a bundle into a workspace. Nothing that anyone wrote there is lost."""

import itertools
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from practicum.authoring.bundle import LAB_FILES, LAB_FOLDERS, STARTER, Bundle, Member
from practicum.support.errors import PracticumError
from practicum.support.files import write_atomic
from practicum.workspace.init import evaluation_template
from practicum.workspace.inputs import project_files
from practicum.workspace.paths import INSTRUCTIONS, Lab, Workspace
from practicum.workspace.provided import PutBack, put_back
from practicum.workspace.questions import ask_questions

_STOCK_INSTRUCTIONS = files("practicum.workspace") / "starter" / "instructions.md"


class Added(NamedTuple):
    lab: Lab
    #: Starter files that were put into project/.
    started: list[Path]
    #: Files in project/ that differ from the starter's, and were left as they are.
    kept: list[Path]
    #: Where an earlier copy of the lab's own files went.
    backups: list[Path]
    provided: PutBack
    hidden_points: float


def add_bundle(workspace: Workspace, bundle: Bundle, *, update: bool = False) -> Added:
    """Only with `update` are the lab's own files replaced, and the old ones are then kept."""
    known = {lab.id.casefold(): lab for lab in workspace.labs()}
    lab = known.get(bundle.lab_id.casefold(), Lab(workspace.root, bundle.lab_id))
    own = {lab.folder / name: member for name, member in bundle.files.items()}
    suite = bundle.lab().suite
    starter = {
        workspace.project / name.removeprefix(STARTER): member
        for name, member in bundle.files.items()
        if name.startswith(STARTER) and name.removeprefix(STARTER) not in suite.provided
    }
    for path in (*own, *starter, lab.evaluation, lab.logs, lab.results):
        workspace.checked(path)

    # The lab reads all that is in these folders, so no old file may stay in one.
    whole = [lab.folder / name for name in LAB_FOLDERS]
    outdated = [folder for folder in whole if _has_changed(folder, own)]
    loose = (path for path in own if not any(map(path.is_relative_to, whole)))
    outdated += [path for path in loose if _differs(path, own[path])]
    # A second scenario file would leave it unclear which one is the lab.
    outdated += [path for path in lab.scenario_files() if _is_rival(path, lab, own)]
    if outdated and not update:
        fix = "Add --update to replace it. The old file is kept, and your project is not touched."
        raise PracticumError(f"{workspace.relative(outdated[0])} differs from this bundle's.", fix)
    backups = [path.rename(_backup_name(path)) for path in outdated]

    free = [path for path in starter if _is_free(workspace, path)]
    absent = {path: member for path, member in own.items() if not path.exists()}
    if not lab.evaluation.exists():
        absent[lab.evaluation] = Member(evaluation_template(lab.id).encode())
    for path, member in (absent | {path: starter[path] for path in free}).items():
        write_atomic(path, member.content)
        if member.executable:
            path.chmod(0o755)
    for folder in (lab.logs, lab.results):
        folder.mkdir(exist_ok=True)
    kept = [path for path in starter if not path.exists() or _differs(path, starter[path])]
    ask_questions(lab, suite)
    return Added(lab, free, kept, backups, put_back(lab, suite.provided), suite.hidden_points)


def _has_changed(folder: Path, own: dict[Path, Member]) -> bool:
    if not any(path.is_relative_to(folder) for path in own):
        return False
    there = project_files(folder)
    return folder.is_file() or any(path not in own or _differs(path, own[path]) for path in there)


def _differs(path: Path, member: Member) -> bool:
    return path.exists() and not (path.is_file() and path.read_bytes() == member.content)


def _is_rival(path: Path, lab: Lab, own: dict[Path, Member]) -> bool:
    return path not in own and (path.name in LAB_FILES or path.stem in (lab.id, "lab"))


def _is_free(workspace: Workspace, path: Path) -> bool:
    if any(folder.is_file() for folder in path.parents):
        return False
    if path == workspace.root / INSTRUCTIONS:  # what `init` wrote is nobody's work
        return not _differs(path, Member(_STOCK_INSTRUCTIONS.read_text("utf-8").encode()))
    return not path.exists()


def _backup_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.old{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
