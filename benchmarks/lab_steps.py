"""Times `practicum test` on labs of 10, 100 and 500 steps, with the first lab's reference."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from practicum.authoring.lab_folder import course_lab
from practicum.workspace.init import init_workspace

STEP = "- {{user: Question {n}., expect: {{history: true}}, reply: Answer {n}.{after}}}\n"


def seconds(root: Path, steps: int, turns: int) -> float:
    """The best of three runs. A new conversation starts every `turns` steps."""
    lines = (STEP.format(n=n, after="" if n % turns else ", after: start") for n in range(steps))
    (root / "labs/lab01/lab.yaml").write_text("schema_version: 2\nsteps:\n" + "".join(lines))
    times = []
    for _ in range(3):
        started = time.perf_counter()
        command = [sys.executable, "-m", "practicum", "test", "lab01"]
        subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return min(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = init_workspace(Path(scratch)).workspace
        shutil.copytree(course_lab("lab01").reference, workspace.project, dirs_exist_ok=True)
        print("steps  conversations of 10  one conversation")
        for steps in (10, 100, 500):
            short, whole = (seconds(workspace.root, steps, turns) for turns in (10, steps))
            print(f"{steps:>5}  {short:>17.2f} s  {whole:>14.2f} s")


if __name__ == "__main__":
    main()
