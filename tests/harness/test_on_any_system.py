"""A harness earns the same marks wherever it was written and run."""

import os

from practicum.runner.python import harness_environment

ONE_STEP = "schema_version: 2\nsteps: [{user: Hi., reply: Hello.}]"


def test_a_plain_open_means_utf8_and_the_temporary_folder_is_passed_on(desk, tmp_path):
    desk.write("labs/lab01/lab.yaml", ONE_STEP)
    desk.harness("import sys, tempfile\nprint(sys.flags.utf8_mode, tempfile.gettempdir())")
    desk.call("test", "lab01", env={"TMPDIR": str(tmp_path)})
    [step] = desk.state("lab01")["steps"].values()
    mode, _, folder = step["worker"]["stdout"].strip().partition(" ")
    assert (mode, os.path.samefile(folder, tmp_path)) == ("1", True)
    # Linux turns that mode on by itself when no locale is set, and Windows does not.
    assert harness_environment(desk.root)["PYTHONUTF8"] == "1"


def test_a_file_saved_as_utf16_is_told_so(desk):
    desk.write("labs/lab01/lab.yaml", ONE_STEP)
    path = desk.harness("run_harness = converse")
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16")
    assert "is saved as UTF-16" in desk.call("test", "lab01").stdout
