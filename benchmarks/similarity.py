"""Finding copies in a class: comparing the code, and making the pages that show it.

Each class has 10 copies with other names and comments among solutions that are generated from one
starter. `copydetect`, which compares every pair in full, is timed on the smaller class.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from _support import ENVIRONMENT, ROOT, install

sys.path.insert(0, str(ROOT / "tests" / "classroom"))

from solutions import STARTER, a_class

from practicum.classroom.lab_code import LabCode
from practicum.classroom.pages.similarity import similarity_pages
from practicum.classroom.results import HandIn, StudentResult
from practicum.classroom.similarity.findings import compare_class

PEER = "copydetect==0.5.0"
RUN_PEER = """
import json, pathlib, sys, time
from copydetect import CopyDetector
started = time.process_time()
detector = CopyDetector(test_dirs=[sys.argv[1]], boilerplate_dirs=[sys.argv[2]], extensions=["py"],
                        silent=True, autoopen=False)
detector.run()
taken = time.process_time() - started
pairs = [[pathlib.Path(name).stem for name in row[2:4]] for row in detector.get_copied_code_list()]
print(json.dumps([taken, pairs]))
"""


def ours(code):
    students = [StudentResult(id=name, name="", submission=HandIn(id=name)) for name in code]
    lab, started = LabCode({"a.py": STARTER}, {}, frozenset()), time.process_time()
    report = compare_class(students, lambda student: {"a.py": code[student.id]}, lab)
    dict(similarity_pages("A lab", report))
    pairs = [[student.id for student in found.students] for found in report.findings]
    return time.process_time() - started, pairs


def theirs(code, scratch):
    for folder, files in {"class": code, "starter": {"starter": STARTER}}.items():
        (scratch / folder).mkdir()
        for name, text in files.items():
            (scratch / folder / f"{name}.py").write_text(text, encoding="utf-8")
    python = install(scratch / "peer", PEER) / "python"
    command = [python, "-c", RUN_PEER, scratch / "class", scratch / "starter"]
    return json.loads(subprocess.check_output(command, env=ENVIRONMENT).splitlines()[-1])


def main():
    print(f"On {os.cpu_count()} cores. Seconds of CPU.")
    row = "{:<20}{:>8}{:>9}{:>18}{:>14}".format
    print(row("tool", "class", "seconds", "copies in top 10", "other pairs"))
    with tempfile.TemporaryDirectory() as scratch:
        runs = [("Practicum", 200, ours), ("Practicum", 2000, ours)]
        runs.append((PEER, 200, lambda code: theirs(code, Path(scratch))))
        for name, size, run in runs:
            code, planted = a_class(size, seed=11)
            taken, pairs = run(code)
            hits = [frozenset(pair) in planted for pair in pairs]
            print(row(name, size, f"{taken:.1f}", sum(hits[:10]), hits.count(False)), flush=True)


if __name__ == "__main__":
    main()
