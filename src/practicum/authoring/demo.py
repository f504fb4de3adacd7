"""The workspace that `practicum demo` grades: one lab, and a harness in two versions."""

from pathlib import Path

from practicum.support.errors import PracticumError
from practicum.support.files import write_atomic
from practicum.workspace.init import init_workspace
from practicum.workspace.paths import DEFAULT_HARNESS, Workspace

LAB = "demo"
RIGHT_HARNESS = "project/right_harness.py"
_FILES = Path(__file__).with_name("demo_files")
#: What turns the right harness into the flawed one.
_MISTAKES = {
    "        history.append(reply)\n        print(": "        print(",
    '"tool_call_id": call["id"]': '"tool_call_id": "call_1"',
    "if error.code != 429 or": "if error.code != 503 or",
}


def make_demo_workspace(folder: Path) -> Workspace:
    if folder.exists() and any(folder.iterdir()):
        raise PracticumError(f"{folder} is not empty.", "Name a new folder.")
    workspace = init_workspace(folder).workspace
    flawed = right = (_FILES / "right.py").read_text(encoding="utf-8")
    for correct, mistaken in _MISTAKES.items():
        flawed = flawed.replace(correct, mistaken)
    write_atomic(workspace.root / "labs" / LAB / "lab.yaml", (_FILES / "lab.yaml").read_bytes())
    write_atomic(workspace.root / RIGHT_HARNESS, right)
    write_atomic(workspace.root / DEFAULT_HARNESS, flawed)
    return workspace
