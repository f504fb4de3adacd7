import sys
from pathlib import Path

import pytest
from open_files import held_open

from practicum.support import files
from practicum.support.errors import explained


@pytest.mark.parametrize(("refusals", "left"), [(2, "new"), (99, "old")])
def test_on_windows_a_write_waits_for_a_reader_to_let_go(tmp_path, monkeypatch, refusals, left):
    (path := tmp_path / "state.json").write_text("old")
    replace, waits = Path.replace, []

    def busy_replace(draft, target):
        if len(waits) < refusals:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", "win32")
        patched.setattr(Path, "replace", busy_replace)
        patched.setattr(files.time, "sleep", waits.append)
        if left == "new":
            files.write_atomic(path, "new")
        else:
            with pytest.raises(PermissionError):
                files.write_atomic(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == (left, [path])


def test_a_file_in_use_is_named_with_what_to_do(tmp_path):
    (path := tmp_path / "grades.csv").write_text("old")
    with held_open(path), pytest.raises(PermissionError) as refusal:
        files.write_atomic(path, "new")
    told = explained(refusal.value)
    assert told.message.startswith(f"{path}: ")
    assert "another program has it open" in told.fix
