"""What the workbench remembers between visits. An editor reads and changes it too."""

import json
from typing import Any, NamedTuple

from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_bytes, write_atomic
from practicum.workspace.paths import CONTROL_FOLDER, GUIDE_LAB, Lab, Workspace

FILE = f"{CONTROL_FOLDER}/tui-preferences.json"


class Preferences(NamedTuple):
    active_lab: str = GUIDE_LAB
    accent: str = "Cyan"
    student_name: str = ""

    def lab_in(self, workspace: Workspace) -> Lab | None:
        """The active lab if it still exists, else the first."""
        labs = workspace.labs()
        return next((lab for lab in labs if lab.id == self.active_lab), labs[0] if labs else None)


def load_preferences(workspace: Workspace) -> Preferences:
    saved = _saved(workspace)
    return Preferences(**{key: saved[key] for key in Preferences._fields if saved.get(key)})


def save_preferences(workspace: Workspace, **changes: str) -> None:
    """Other keys are kept, known or not."""
    saved = {"schema_version": 1} | _saved(workspace) | changes
    write_atomic(workspace.root / FILE, json.dumps(saved, indent=2) + "\n")


def _saved(workspace: Workspace) -> dict[str, Any]:
    path = workspace.checked(workspace.root / FILE)
    if not path.exists():
        return {}
    try:
        saved = json.loads(read_bytes(path, MIB))
    except (ValueError, RecursionError):
        saved = None
    known = (saved.get(key) for key in Preferences._fields)
    if not isinstance(saved, dict) or not all(isinstance(value, str | None) for value in known):
        raise PracticumError(f"{FILE} is damaged.", "Delete it: it holds none of your work.")
    return saved
