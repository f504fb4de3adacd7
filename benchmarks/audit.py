"""Times `practicum lab audit` on each lab of the ready course."""

import os
import sys

from _support import seconds

from practicum.authoring.lab_folder import course_labs

RUNS = 3


def cpu_seconds() -> float:
    """Of the commands that have ended, and of the processes that they waited for."""
    return sum(os.times()[2:4])


def main() -> None:
    print(f"lab    best of {RUNS}  CPU, on average")
    for name, lab in course_labs().items():
        command, before = (
            [sys.executable, "-m", "practicum", "lab", "audit", lab.file],
            cpu_seconds(),
        )
        best = min(seconds(command) for _ in range(RUNS))
        print(f"{name}  {best:>7.2f} s  {(cpu_seconds() - before) / RUNS:>13.2f} s")


if __name__ == "__main__":
    main()
