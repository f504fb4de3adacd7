"""Agent labs as instructors set them, with right and wrong solutions as students write them."""

import csv
import os
import shutil
import sys
from pathlib import Path

import pytest

from practicum.authoring.audit.run import audit_lab
from practicum.authoring.lab_folder import find_lab
from practicum.scenario.load import load_scenario

CASES = Path(__file__).parents[1] / "fixtures" / "marks"
WITHOUT_FRAMEWORKS = ["approve", "guard", "judge", "judge-parallel", "rag", "react", "sidecall"]
WITH_FRAMEWORKS = ["handoff", "planner", "planner2", "pydai", "smol"]
#: For each wrong solution, words from the hint that its student has to be given.
HINTS = {
    "guard/wrong/denies-every-email": "Telling the model that a tool ran does not run it",
    "guard/wrong/never-asks": "ask with context.confirm",
    "guard/wrong/sends-then-says-denied": "Check each call in your own code",
    "handoff/wrong/one-agent": "Hand the customer over",
    "judge/wrong/never-shows-answer": "Each agent or task needs a request of its own",
    "planner2/wrong/no-plan-no-workers": "Each agent or task needs a request of its own",
    "rag/wrong/no-citation-check": "Keep only the citations",
    "rag/wrong/no-retrieval-stuffs-all": "Choose the few passages",
    "react/wrong/calc": "Send the calculator",
    "react/wrong/calc-extra-digit": "Send the calculator",
    "react/wrong/no-stop": "Stop the model before it makes up an observation",
}


@pytest.fixture
def frameworks_python():
    if not (python := os.environ.get("PRACTICUM_FRAMEWORKS_PYTHON")):
        pytest.skip("set PRACTICUM_FRAMEWORKS_PYTHON to run this")
    return python


def check_audit(name, python):
    lab = find_lab(str(CASES / name))
    audit = audit_lab(load_scenario(lab.file), lab.reference, None, python)
    assert (audit.faults, audit.remarks) == ([], [])
    wrong = {f"{name}/{item.name}": item for item in audit.solutions if not item.is_right}
    assert wrong.keys() == {key for key in HINTS if key.startswith(f"{name}/")}
    for key, solution in wrong.items():
        for trial in solution.trials:
            assert trial.cost >= 0.2, key
            roots = [root for step in trial.failed_steps for root, _ in step.failures()]
            assert any(HINTS[key] in root.hint for root in roots), key


@pytest.mark.parametrize("name", WITHOUT_FRAMEWORKS)
def test_right_solutions_get_full_marks_and_wrong_ones_are_told_why_not(name, monkeypatch):
    monkeypatch.setattr("practicum.authoring.audit.run.SEEDS", 2)
    check_audit(name, sys.executable)


@pytest.mark.live
@pytest.mark.parametrize("name", WITH_FRAMEWORKS)
def test_labs_whose_reference_uses_a_framework_pass_their_audit(name, frameworks_python):
    check_audit(name, frameworks_python)


@pytest.mark.live
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs Linux and bubblewrap")
@pytest.mark.parametrize("name", WITHOUT_FRAMEWORKS + WITH_FRAMEWORKS)
def test_the_marks_are_the_same_in_the_sandbox(name, frameworks_python, cli, tmp_path):
    lab, handed_in, out = find_lab(str(CASES / name)), tmp_path / "class", tmp_path / "out"
    solutions = [*lab.solutions("right"), *lab.solutions("wrong")]
    folders = {"right-reference": lab.reference}
    folders |= {f"{folder.parent.name}-{folder.name}": folder for folder in solutions}
    for student, folder in folders.items():
        for layer in (lab.reference, folder):
            shutil.copytree(layer, handed_in / student, dirs_exist_ok=True)
    options = ("--out", out, "--python", frameworks_python, "--jobs", 1)
    result = cli("grade", lab.file, handed_in, *options, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr

    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert rows.keys() == folders.keys()
    for student, row in rows.items():
        percent = 100 * float(row["score"]) / float(row["possible"])
        if student.startswith("right"):
            assert percent == 100, student
        else:
            assert percent <= 80, student
            hint = HINTS[f"{name}/{student.replace('-', '/', 1)}"]
            assert hint in (out / "feedback" / f"{student}.html").read_text("utf-8"), student
