import errno
import shutil
import zipfile
from pathlib import Path

import pytest
from kills import killed_runs, needs_fork

from practicum.support.errors import PracticumError
from practicum.workspace.init import init_workspace
from practicum.workspace.migration import migrate
from practicum.workspace.paths import Lab, Workspace

OLD = {
    "project/lab01/notes/día.txt": b"notes",
    "project/lab01/submission/evaluation.md": b"my answers",
    "project/lab01/submission/deep/evidence.jsonl": b"{}\n" * 5000,
    "labs/lab02/evaluation/evaluation.md": b"second answers",
    "labs/lab02/submission/evaluation.md": b"older answers",
}


def lay_out(root, files=OLD):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def zipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def assert_migrated(root):
    assert not (root / "project/lab01").exists()
    assert not list(root.rglob("submission")) + list(root.rglob("*.tmp"))
    assert (root / "labs/lab01/notes/día.txt").read_bytes() == b"notes"
    assert (root / "labs/lab01/evaluation.md").read_bytes() == b"my answers"
    assert (root / "labs/lab02/evaluation.md").read_bytes() == b"second answers"
    assert zipped(root / "labs/lab01/lab01-submission.zip") == {
        "evaluation.md": b"my answers",
        "deep/evidence.jsonl": b"{}\n" * 5000,
    }
    assert zipped(root / "labs/lab02/lab02-submission.zip") == {"evaluation.md": b"older answers"}


def test_init_migrates_and_says_so(cli, tmp_path):
    lay_out(tmp_path, OLD | {"project/lab01/.DS_Store": b"a", "labs/lab01/.DS_Store": b"b"})
    (tmp_path / "labs/lab03/submission").mkdir(parents=True)
    result = cli("init", tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Moved project/lab01 to labs/lab01." in result.stdout
    assert_migrated(tmp_path)
    assert not (tmp_path / "labs/lab03/lab03-submission.zip").exists()
    again = init_workspace(tmp_path)
    assert (again.written, again.migrated) == ([], [])


def test_differing_file_stops_before_any_lab_is_changed(tmp_path):
    lay_out(tmp_path, OLD | {"project/lab09/a.txt": b"one", "labs/lab09/a.txt": b"two"})
    before = contents(tmp_path)
    with pytest.raises(PracticumError, match=r"project/lab09/a.txt should move to labs/lab09/a"):
        init_workspace(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("held", [None, {}, {"evaluation.md": "other answers"}])
def test_existing_zip_must_hold_every_file(tmp_path, held):
    archive = lay_out(tmp_path) / "labs/lab02/lab02-submission.zip"
    with zipfile.ZipFile(archive, "w") as made:
        for name, text in (held or {}).items():
            made.writestr(name, text)
    if held is None:
        archive.write_bytes(b"damaged")
    before = archive.read_bytes()
    with pytest.raises(PracticumError, match="does not hold labs/lab02/submission/evaluation"):
        init_workspace(tmp_path)
    assert archive.read_bytes() == before
    assert (tmp_path / "labs/lab02/submission/evaluation.md").read_bytes() == b"older answers"


@pytest.mark.parametrize(
    "link", ["project/lab03", "project/lab01/in", "labs/lab01/notes", "labs/lab02/submission/in"]
)
def test_link_stops_init(tmp_path, link):
    root, outside = lay_out(tmp_path / "course"), lay_out(tmp_path / "outside", {"a": b"a"})
    (root / link).parent.mkdir(exist_ok=True)
    (root / link).symlink_to(outside, target_is_directory=True)
    with pytest.raises(PracticumError, match=f"{link} is a link"):
        init_workspace(root)
    assert contents(outside) == {"a": b"a"}
    assert OLD.items() <= contents(root).items()


def test_bad_copy_is_noticed_before_the_original_goes(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "copyfileobj", lambda source, target: target.write(b"?"))
    with pytest.raises(PracticumError, match="original was kept"):
        init_workspace(lay_out(tmp_path))
    assert OLD.items() <= contents(tmp_path).items()


def test_failed_removal_is_a_warning_and_is_finished_later(tmp_path, monkeypatch):
    def busy(path):
        raise OSError(errno.EACCES, "In use")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rmdir", busy)
        assert "could not be removed (In use)" in init_workspace(lay_out(tmp_path)).warnings[0]
    assert init_workspace(tmp_path).warnings == []
    assert_migrated(tmp_path)


@needs_fork
def test_kill_at_any_point_is_finished_by_the_next_run(tmp_path):
    root = tmp_path / "course"

    def afresh():
        shutil.rmtree(root, ignore_errors=True)
        lay_out(root)

    def run():
        migrate(Workspace(root), [Lab(root, "lab01"), Lab(root, "lab02")])

    kills = 0
    for _ in killed_runs(run, afresh):
        kills += 1
        run()
        assert_migrated(root)
    assert kills > 30
