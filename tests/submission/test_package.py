import errno
import hashlib
import json
import os
import shlex
import zipfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kills import killed_runs, needs_fork
from workspaces import LABS, call

from practicum.submission.manifest import Manifest
from practicum.submission.names import archive_name, check_student_name
from practicum.support.errors import PracticumError
from practicum.support.locks import exclusively

FORMATS = Path(__file__).parents[1] / "formats"
RUNS = [
    (folder.name[:5], name)
    for folder in sorted(LABS.glob("lab0[1235]-*"))
    for name in json.loads((folder / "expected.json").read_text(encoding="utf-8"))["runs"]
]


@pytest.mark.parametrize(("lab", "name"), RUNS)
def test_outcome_is_the_recorded_one(desk, lab, name):
    recorded = desk.sample(lab)["runs"][name]
    for action in recorded["sequence"]:
        desk.sample(lab, action["project"])
        desk.call(*action["command"].split()[1:])
    result = desk.call("package", lab, "--student-name", "Sam Ple", "--json")
    assert result.returncode == recorded["package"]["exit_code"]
    if result.returncode:
        assert f"practicum test {lab}" in result.stderr
        assert not list(desk.root.rglob("*.zip"))
        return
    said = json.loads(result.stdout)
    assert said.keys() == {"archive_path", "student_name", "test_mode", "warnings"}
    assert said["archive_path"] == str(desk.root / f"labs/{lab}/{lab}-sam-ple-submission.zip")
    with zipfile.ZipFile(said["archive_path"]) as archive:
        assert archive.namelist() == recorded["package"]["members"]


def test_manifest_lists_every_other_member_and_the_scores(student):
    members = student.members()
    manifest = msgspec.json.decode(members.pop("submission-manifest.json"), type=Manifest)
    assert [(item.name, item.bytes, item.sha256) for item in manifest.files] == [
        (name, len(data), "sha256:" + hashlib.sha256(data).hexdigest())
        for name, data in members.items()
    ]
    recorded, state = student.sample("lab05")["runs"]["correct"], student.state("lab05")
    scores = manifest.scores
    assert (scores.earned, scores.possible) == (recorded["earned"], recorded["possible"])
    assert (scores.seed, manifest.test_attempt_id) == (state["seed"], state["attempt_id"])
    assert {name: (step.status, step.score) for name, step in scores.steps.items()} == {
        name: (step["status"], step["score"]) for name, step in recorded["steps"].items()
    }


@pytest.mark.parametrize("sample", ["manifest-v1.json", "manifest-v1-cit-course.json"])
def test_saved_manifests_open(sample):
    manifest = msgspec.json.decode((FORMATS / sample).read_bytes(), type=Manifest)
    assert manifest.student_name == "Sam Ple"
    assert manifest.editing_history.sessions[0].heavy == 1


@pytest.mark.parametrize(
    ("typed", "kept", "slug"),
    [
        ("  Zoe\u0308   O'Neil ", "Zoë O'Neil", "zoë-o-neil"),
        ("王 小明", "王 小明", "王-小明"),
        ("प्रिया शर्मा", "प्रिया शर्मा", "प्रिया-शर्मा"),
        ("علی\u200cرضا", "علی\u200cرضا", "علی\u200cرضا"),
        ("\u200eAda\u200f", "Ada", "ada"),
        ("../../a/b_", "../../a/b_", "a-b"),
        ("x" * 120, "x" * 120, "x" * 60),
        ("𠮷" * 60, "𠮷" * 60, "𠮷" * 45),
    ],
)
def test_names_are_kept(student, typed, kept, slug):
    packaged = student.package(name=typed)
    assert packaged.student_name == kept
    assert packaged.archive_path == student.root / f"labs/lab05/lab05-{slug}-submission.zip"
    assert packaged.archive_path.is_file()


@pytest.mark.parametrize("typed", ["", " - ", "a\x1b[31m", "a\u202eb", "a\udcff", "x" * 121])
def test_unusable_names_are_refused(typed):
    with pytest.raises(PracticumError, match="The name"):
        check_student_name(typed)


@given(st.text(max_size=120))
def test_any_accepted_name_makes_a_portable_file_name(typed):
    try:
        name = archive_name("lab01", check_student_name("a" + typed))
    except PracticumError:
        return
    assert len(name.encode()) < 230
    assert not set(name) & set('/\\:*?"<>| \0')


def test_name_is_asked_for_only_on_a_terminal(student):
    result = student.call("package", "5")
    assert result.returncode == 2
    assert "--student-name" in result.stderr


def test_json_survives_a_narrow_console(student):
    arguments = ("package", "LAB05", "--student-name", "王小明", "--json")
    result = student.run(*arguments, env={"PYTHONIOENCODING": "cp1252"})
    assert Path(json.loads(result.stdout)["archive_path"]).is_file()


@pytest.mark.parametrize(
    ("path", "change", "said"),
    [
        ("project/project_harness.py", "append", "changed"),
        ("project/extra.py", "append", "was added"),
        ("project/SIM_AGENTS.md", "remove", "was removed"),
        ("labs/lab05/lab05.json", "append", "changed"),
        ("labs/lab05/lab05.json", "remove", "was removed"),
        ("labs/lab05/results/test-summary.md", "append", "changed"),
        ("labs/lab05/results/evidence.jsonl", "remove", "is missing"),
        ("labs/lab05/evaluation.md", "remove", "is missing"),
    ],
)
def test_change_after_the_run_is_refused_by_name(student, path, change, said):
    archive = student.package().archive_path
    before = archive.read_bytes()
    if change == "remove":
        (student.root / path).unlink()
    else:
        with (student.root / path).open("a") as file:
            file.write("\n")
    with pytest.raises(PracticumError, match=f"{path} {said}"):
        student.package()
    assert archive.read_bytes() == before


def test_litter_changes_nothing(student):
    for name in (".DS_Store", "Thumbs.db", ".app.py.swp", "app.py~", "__pycache__/a.pyc"):
        student.write(f"project/{name}", "litter")
    assert student.package().test_mode == "full"


def test_state_from_cit_course_tools_packages(student):
    """That tool wrote this sample for this lab, and hashed a .DS_Store too."""
    sample = json.loads((FORMATS / "state-v1-cit-course.json").read_bytes())
    harness = sample["harness_name"]
    sample["assessment_inputs"][harness] = student.state("lab05")["assessment_inputs"][harness]
    student.write(".cit-course/state/lab05.json", json.dumps(sample))
    for name in ("README.md", "SIM_AGENTS.md"):
        (student.root / "project" / name).write_bytes(b"mine")
    student.write("project/.vscode/settings.json", "{}")
    with pytest.raises(PracticumError, match=r"evidence.jsonl changed.*practicum test lab05"):
        student.package()
    state = student.state("lab05")
    for name in state["submission_digests"]:
        data = (student.root / "labs/lab05/results" / name).read_bytes()
        state["submission_digests"][name] = "sha256:" + hashlib.sha256(data).hexdigest()
    student.write(".cit-course/state/lab05.json", json.dumps(state))
    assert student.package().score.earned == student.sample("lab05")["runs"]["correct"]["earned"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"mode": "running"}, "did not finish"),
        ({"schema_version": 2}, "cannot be read"),
        ({"submission_artifacts": ["../../../outside.txt"]}, "cannot be read"),
        ({"scenario_path": "/elsewhere.yaml"}, "cannot be read"),
        ({"submission_ready": False}, "changed during"),
    ],
)
def test_unusable_record_says_to_test_again(student, change, said):
    student.write(".cit-course/state/lab05.json", json.dumps(student.state("lab05") | change))
    with pytest.raises(PracticumError, match=f"{said}.*practicum test lab05"):
        student.package()


def test_log_from_an_earlier_run_is_refused_with_advice(student):
    student.sample("lab02", "correct")
    student.test("lab02")
    student.harness("def run_harness(context): raise ValueError")
    student.test("lab02")
    with pytest.raises(PracticumError, match=r"logs/conversation.jsonl, but your harness did not"):
        student.package("lab02")


def test_unanswered_evaluation_is_a_warning(student):
    def warned():
        return any("has no answers" in warning for warning in student.package().warnings)

    path = student.root / "labs/lab05/evaluation.md"
    template = path.read_text(encoding="utf-8")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_text(template, encoding=encoding, newline="\r\n")
        assert warned()
    path.write_text("")
    assert warned()
    for answered in (template + "A friend.", template.rstrip() + " None.", "All in one line."):
        path.write_text(answered)
        assert not warned()


@pytest.mark.parametrize(
    "path",
    [
        "labs/lab05/evaluation.md",
        "labs/lab05/results",
        "labs/lab05/logs",
        "labs/lab05/lab05-sam-ple-submission.zip",
        "labs/lab05",
        "project",
        ".cit-course/state",
        ".cit-course/runtime",
    ],
)
def test_link_is_refused_and_nothing_outside_is_touched(student, tmp_path, path):
    def outside_files():
        return {file: file.read_bytes() for file in outside.rglob("*") if file.is_file()}

    student.package()
    (outside := tmp_path / "outside").mkdir()
    (student.root / path).symlink_to((student.root / path).rename(outside / "moved"))
    before = outside_files()
    with pytest.raises(PracticumError, match=f"{path} is a link"):
        student.package()
    assert outside_files() == before


@needs_fork
def test_kill_at_any_point_leaves_a_whole_zip(student):
    archive = student.package().archive_path
    other = student.package(name="Other Name").archive_path
    wanted, drafts = zipfile.ZipFile(archive).namelist(), set()
    for _ in killed_runs(student.package):
        with zipfile.ZipFile(archive) as whole:
            assert (whole.testzip(), whole.namelist()) == (None, wanted)
        drafts |= set(archive.parent.glob(".*"))
    assert drafts
    assert not list(archive.parent.glob(".*"))
    assert other.is_file()


def test_full_disk_leaves_the_old_zip(student, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    archive = student.package().archive_path
    before = archive.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(PracticumError, match="Free some disk space"):
        student.package()
    assert archive.read_bytes() == before
    assert not list(archive.parent.glob(".*"))


def test_packaging_waits_for_a_running_test(student):
    lock = student.root / ".cit-course/runtime/lab05.lock"
    with exclusively(lock, ""), pytest.raises(PracticumError, match="already being tested"):
        student.package()


def test_documented_commands_make_a_zip(tmp_path):
    page = (Path(__file__).parents[2] / "docs/workspace.md").read_text(encoding="utf-8")
    folder = tmp_path
    for program, *words in map(shlex.split, page.split("```sh\n")[1].split("\n```")[0].split("\n")):
        if program == "cd":
            folder /= words[0]
        else:
            assert call(*words, cwd=folder).returncode == 0
    assert (folder / "labs/lab00/lab00-zoë-o-neil-submission.zip").is_file()
