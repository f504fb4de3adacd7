"""Times an author's commands on a usual retrieval lab, and on one ten times as large."""

import random
import shutil
import sys
import tempfile
from pathlib import Path

from _support import seconds

from practicum.authoring.lab_folder import COURSE

HEAD = "schema_version: 2\nid: large\nvariables: {base: {integer: [10000, 80000]}}\ndata: notes\n"
STEP = """\
  - user: What is the number of topic-N?
    expect: {system: true, prints: ["It is {{ base + N }}"], never_sends: [private words]}
    reply:
      text: "It is {{ base + N }}."
      when: {anywhere: ["number is {{ base + N }}"]}
      otherwise: I cannot tell.
"""
REFERENCE = """\
import llm, pathlib

def run_harness(context):
    while prompt := context.get_user_prompt():
        note = pathlib.Path(context.data_directory, prompt["content"].split()[-1][:-1] + ".md")
        print(llm.ask(context, "Help.", note.read_text() + prompt["content"]))
"""


def write_lab(folder: Path, steps: int, files: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(3000)]
    (folder / "notes").mkdir()
    (folder / "notes/staff.md").write_text("These are private words.")
    for number in range(files):
        lines = [" ".join(chance.choices(words, k=12)) for _ in range(20)]
        text = "\n".join([f"The number is {{{{ base + {number} }}}}.", *lines])
        (folder / f"notes/topic-{number}.md").write_text(text)
    written = "".join(STEP.replace("N", str(number)) for number in range(steps))
    (folder / "lab.yaml").write_text(f"{HEAD}steps:\n{written}")
    (folder / "reference").mkdir()
    (folder / "reference/project_harness.py").write_text(REFERENCE)
    shutil.copy(COURSE / "common/llm.py", folder / "reference")


def main() -> None:
    for steps, files in ((10, 50), (100, 500)):
        with tempfile.TemporaryDirectory() as folder:
            write_lab(Path(folder), steps, files)
            for name, words in {
                "validate": ["validate", f"{folder}/lab.yaml"],
                "audit": ["lab", "audit", folder],
                "release": ["lab", "release", folder, "-o", f"{folder}/out.zip"],
            }.items():
                taken = seconds([sys.executable, "-m", "practicum", *words])
                print(f"{steps:>3} steps, {files:>3} files  {name:<8}  {taken:.2f} s")


if __name__ == "__main__":
    main()
