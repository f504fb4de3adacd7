import sys
from pathlib import Path

import pytest

from practicum.support import files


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
