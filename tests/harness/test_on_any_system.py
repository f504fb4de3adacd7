"""A harness earns the same marks wherever it was written and run."""

import os

from practicum.runner.python import harness_environment


def test_a_plain_open_means_utf8_whatever_the_systems_code_page(desk):
    desk.sample("lab05")
    desk.harness("import sys\nassert sys.flags.utf8_mode\nrun_harness = converse")
    assert desk.grade("lab05")["passed"]
    # Linux turns that mode on by itself when no locale is set, and Windows does not.
    assert harness_environment(desk.root)["PYTHONUTF8"] == "1"


def test_the_temporary_folder_is_passed_on(desk, tmp_path):
    desk.sample("lab05")
    desk.harness("import tempfile\nprint(tempfile.gettempdir())\nrun_harness = converse")
    step, *_ = desk.grade("lab05", env={"TMPDIR": str(tmp_path)})["steps"].values()
    assert os.path.samefile(step["worker"]["stdout"].strip(), tmp_path)


def test_a_file_saved_as_utf16_is_told_so(desk):
    desk.sample("lab05")
    path = desk.harness("run_harness = converse")
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16")
    assert "is saved as UTF-16" in desk.run("test", "lab05").stdout
