"""A Jupyter notebook as the program."""

import json
import shutil
import sys

import pytest
from scripted_labs import failures, run
from workspaces import ASK

from practicum.authoring.audit.run import audit_lab
from practicum.classroom.jobs import MarkingJob, Setup
from practicum.classroom.marker import Marker
from practicum.classroom.unpacking import File
from practicum.harness.notebook import as_python
from practicum.runner.imports import leading_imports
from practicum.scenario.load import load_scenario
from practicum.submission.credentials import find_credentials
from practicum.submission.package import package_lab
from practicum.tui.journey import trace_journey
from practicum.workspace.paths import Workspace

LAB = """\
schema_version: 2
entry: agent.ipynb
submit: {source: true}
steps: [{user: Hi., reply: Hello there., expect: {prints: [hello there], system: [brief]}}]
"""
HARNESS = """
async def run_harness(context):
    assert asyncio.get_running_loop() is loop
    while prompt := context.get_user_prompt():
        display(Markdown(ask(context, [{"role": "system", "content": rules}, prompt])["content"]))
"""
CELLS = [
    "%pip install -q openai\n!echo it's here\nimport asyncio",
    "from IPython.display import Latex, Markdown\nimport IPython.display as shown\nshown.HTML('')",
    "%%bash\nrm nothing",
    f"%%time\n{ASK}",
    "await asyncio.sleep(0)\nloop = asyncio.get_running_loop()",
    "rules = open('rules.txt').read()",
    ("while True: input()", "skip-execution"),
    ("1 / 0", "raises-exception"),
    HARNESS,
    "if __name__ == '__main__':\n    input()",
]


def notebook(cells):
    made = [{"cell_type": "markdown", "metadata": {}, "source": "# My agent"}]
    for cell in cells:
        source, *tags = [cell] if isinstance(cell, str) else cell
        lines = source.splitlines(keepends=True)
        made.append({"cell_type": "code", "metadata": {"tags": tags}, "source": lines})
    return json.dumps({"nbformat": 4, "cells": made}, indent=1)


def lay_out(desk, text, project="project"):
    desk.write(f"{project}/agent.ipynb", text)
    desk.write(f"{project}/rules.txt", "Be brief.")
    return desk.write("labs/lab01/lab.yaml", LAB)


def test_it_is_tested_packaged_and_graded(desk):
    lay_out(desk, notebook(CELLS))
    assert failures(run(desk)) == {}
    desk.write("project/.ipynb_checkpoints/agent-checkpoint.ipynb", "saved by Jupyter")
    workspace = Workspace(desk.root)
    stages = trace_journey(workspace, workspace.lab("lab01")).stages
    assert ("done", "project/agent.ipynb") in [(stage.standing, stage.fact) for stage in stages]
    archive = package_lab(workspace, workspace.lab("lab01"), "Ada").archive_path
    confinement = "sandbox" if shutil.which("bwrap") else "none"
    marker = Marker(Setup(LAB, "lab.yaml", sys.executable, confinement=confinement))
    marked = marker.mark(MarkingJob("secret", [File(archive.name, archive.read_bytes())]))
    assert marked.marking.score == 1
    loose = [File("Lab 3 (1).ipynb", notebook(CELLS).encode()), File("rules.txt", b"Be brief.")]
    assert marker.mark(MarkingJob("secret", loose)).marking.score == 1


def test_a_notebook_that_the_starter_hides_is_named(desk):
    lay_out(desk, notebook(CELLS)).write_text(LAB.replace(".ipynb", ".py"))
    desk.write("project/agent.py", "def run_harness(context): pass")
    [said] = run(desk).warnings
    assert said.startswith("project/agent.py was tested, and project/agent.ipynb was not.")


def test_the_audit_takes_one_as_the_reference(desk):
    lab = load_scenario(lay_out(desk, notebook(CELLS), "labs/lab01/reference"))
    assert audit_lab(lab, desk.root / "labs/lab01/reference", None, sys.executable).reference_passes


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (notebook(["a = 1", "!ls\nb = a / 0"]), 'project/agent.ipynb, cell 3", line 2'),
        (notebook(["!ls\nif a\n"]), 'project/agent.ipynb, cell 2", line 2'),
        (notebook(["def run_harness(c):\n    c.nothing", "a = 1"]), "    c.nothing"),
        (notebook(["a = 1"]), "agent.ipynb must define run_harness"),
        ("print('a script')", "agent.ipynb is not a notebook"),
    ],
    ids=["in a cell", "syntax", "later", "no harness", "no notebook"],
)
def test_an_error_names_its_cell(desk, text, said):
    lay_out(desk, text)
    [step] = run(desk).steps.values()
    assert said in step.worker.traceback


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("for a in b:\n    !echo {a}", "for a in b:\n    pass"),
        ("!pip install \\\n  openai \\\n  mcp\nx = 1", "pass\n\n\nx = 1"),
        ("pip install openai\nlen?", "pass\npass"),
        ("files = !ls (\n%time n = f()\nm = %time g()", "files = []\nn = f()\nm = g()"),
        ("%%capture out\n!ls\nx = 1", "\npass\nx = 1"),
        ("  x = 1\n  y = 2", "x = 1\ny = 2"),
        ('p = """\n!important\n%s\n"""\n%ls', 'p = """\n!important\n%s\n"""\npass'),
        ("%ls\nx = (7\n% 2\n!= 0)", "pass\nx = (7\n% 2\n!= 0)"),
        ("", ""),
    ],
)
def test_only_what_is_not_python_is_skipped(cell, python):
    assert as_python(cell) == python


def test_its_libraries_are_imported_ahead_and_its_keys_are_found(tmp_path):
    (path := tmp_path / "a.ipynb").write_text(
        notebook(["!ls\nimport a", "import b\nf()\nimport c"])
    )
    assert leading_imports(path) == ["a", "b"]
    leaky = notebook(['api_key = "' + "q7w8e9r0t1y2" * 2 + '"']).encode()
    assert len([*find_credentials(leaky, is_source=True)]) == 1
