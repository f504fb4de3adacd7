"""The samples were written by Practicum itself, for a harness that passes one step of two."""

import shutil
import zipfile
from pathlib import Path

import msgspec
from workspaces import call

from practicum.submission.assessment import Assessment
from practicum.submission.assessment import TestOptions as Options
from practicum.submission.history.replay import read_recording
from practicum.submission.history.summary import summarise_session
from practicum.submission.manifest import MANIFEST, Manifest
from practicum.submission.package import package_lab
from practicum.submission.state import load_record
from practicum.workspace.inputs import file_digest
from practicum.workspace.paths import Workspace
from practicum.workspace.runtime import announced_model

FORMATS = Path(__file__).parents[1] / "formats"


def test_a_stored_workspace_packages_and_continues_its_run(tmp_path):
    workspace = Workspace.find(shutil.copytree(FORMATS / "workspace-v1", tmp_path / "course"))
    lab = workspace.lab("lab01")
    assert [step.status for step in load_record(lab).steps.values()] == ["passed", "failed"]
    assert package_lab(workspace, lab, "Sam Ple").score.earned == 1
    record = Assessment(workspace, "lab01", Options(only_failed=True)).run()
    assert [step.carried_forward for step in record.steps.values()] == [True, False]


def test_a_stored_submission_opens_and_grades(tmp_path):
    with zipfile.ZipFile(FORMATS / "submission-v1.zip") as archive:
        manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
        assert all(file_digest(archive.read(item.name)) == item.sha256 for item in manifest.files)
        root = shutil.copytree(FORMATS / "workspace-v1", tmp_path / "course")
        shutil.rmtree(root / "project")
        archive.extractall(root, [n for n in archive.namelist() if n.startswith("project/")])
    assert (manifest.student_name, manifest.scores.earned) == ("Sam Ple", 1)
    assert "Score: 1.00 / 2.00" in call("test", "lab01", cwd=root).stdout


def test_a_stored_recording_is_played_back():
    events = read_recording((FORMATS / "editing-history-v1.jsonl").read_bytes(), "lab05", "a")
    assert summarise_session("a", events).heavy == 1


def test_a_stored_note_of_a_running_simulator_is_read(desk):
    shutil.copy(FORMATS / "running-model-v1.json", desk.root / ".cit-course/runtime/model.json")
    assert announced_model(Workspace(desk.root)).model_url == "http://127.0.0.1:8081"
