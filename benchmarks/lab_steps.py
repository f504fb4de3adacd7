"""Times `practicum test` on labs of 10, 100 and 500 steps."""

import shutil
import sys
import tempfile
from pathlib import Path

from _support import seconds

from practicum.authoring.lab_folder import course_lab
from practicum.workspace.init import init_workspace

STEP = "- {{user: Question {n}., expect: {{history: true}}, reply: Answer {n}.{after}}}\n"


def best_test(root: Path, steps: int, turns: int) -> float:
    """The best of three runs. A new conversation starts every `turns` steps."""
    lines = (STEP.format(n=n, after="" if n % turns else ", after: start") for n in range(steps))
    (root / "labs/lab01/lab.yaml").write_text("schema_version: 2\nsteps:\n" + "".join(lines))
    return min(timed(root, "test", "lab01") for _ in range(3))


def timed(folder: Path, *arguments: str) -> float:
    return seconds([sys.executable, "-m", "practicum", *arguments], cwd=folder)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = init_workspace(Path(scratch)).workspace
        shutil.copytree(course_lab("lab01").reference, workspace.project, dirs_exist_ok=True)
        print("steps  conversations of 10  one conversation")
        for steps in (10, 100, 500):
            short, whole = (best_test(workspace.root, steps, turns) for turns in (10, steps))
            print(f"{steps:>5}  {short:>17.2f} s  {whole:>14.2f} s")


if __name__ == "__main__":
    main()
