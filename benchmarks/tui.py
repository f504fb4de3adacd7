"""The workbench's first paint in a real 80x24 pseudo-terminal (POSIX).

Beside it: cit-course-tools 0.3.2, and an empty Textual app, which is the floor for both.
"""

import argparse
import os
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from _support import ENVIRONMENT, OLD_COURSE_TOOL, ROOT, install

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("Dashboard")

Empty().run()
"""
PAINTED, FILLED = b"Dashboard", b"Next step"


def seconds_until(command, folder, env, *marks):
    """From the start of the process until each mark has reached the terminal."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(ours, (24, 80))
    started, seen, times = time.perf_counter(), b"", []
    process = subprocess.Popen(
        command, cwd=folder, env=env, preexec_fn=lambda: os.login_tty(theirs)
    )
    try:
        for mark in marks:
            while mark not in seen:
                if not select.select([ours], [], [], 30)[0]:
                    sys.exit(f"{command} never showed {mark}:\n{seen[-2000:]}")
                seen += os.read(ours, 65536)
            times.append(time.perf_counter() - started)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    return times


def measure(ours, old, scratch, runs):
    env = ENVIRONMENT | {"TERM": "xterm-256color", "PYTHONPYCACHEPREFIX": str(scratch / "cache")}
    for programs, folder in ((ours, "new-course"), (old, "old-course")):
        command = [programs / "cit-course", "init", scratch / folder]
        subprocess.run(command, check=True, capture_output=True, env=env)
    jobs = {
        "Practicum": ([ours / "practicum"], scratch / "new-course", env, PAINTED, FILLED),
        "cit-course-tools 0.3.2": ([old / "cit-course"], scratch / "old-course", env, PAINTED),
        "empty Textual app": ([ours / "python", "-c", EMPTY_APP], scratch, env, PAINTED),
    }
    # In turns, so that a busy moment falls on all alike. The first round fills the caches.
    rounds = [{name: seconds_until(*job) for name, job in jobs.items()} for _ in range(runs + 1)]
    rows = {name: [one[name][0] for one in rounds[1:]] for name in jobs}
    return rows | {"Practicum, next step shown": [one["Practicum"][1] for one in rounds[1:]]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ours", type=Path, metavar="BIN", help="instead of a fresh install")
    parser.add_argument("--old", type=Path, metavar="BIN", help="instead of a fresh install")
    parser.add_argument("--runs", type=int, default=11)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ours = options.ours or install(scratch / "ours", ROOT)
        old = options.old or install(scratch / "old", OLD_COURSE_TOOL)
        rows = measure(ours.absolute(), old.absolute(), scratch, options.runs)
    medians = {name: statistics.median(times) for name, times in rows.items()}
    print(f"{'first paint':<28}{'median ms':>10}{'best ms':>9}{'x floor':>9}{'0.3.2 / it':>12}")
    for name, median in medians.items():
        floor, peer = medians["empty Textual app"], medians["cit-course-tools 0.3.2"]
        figures = f"{median * 1000:>10.0f}{min(rows[name]) * 1000:>9.0f}"
        print(f"{name:<28}{figures}{median / floor:>9.2f}{peer / median:>12.2f}")


if __name__ == "__main__":
    main()
