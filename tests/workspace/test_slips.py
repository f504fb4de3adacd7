"""What beginners really type."""

import pytest

from practicum.workspace.paths import Workspace


@pytest.mark.parametrize("typed", ["Lab 01", "lab-1", "LAB_01", "labs/lab01/", ".\\labs\\lab01\\"])
def test_a_lab_is_found_however_it_is_spelt(desk, typed):
    assert Workspace(desk.root).lab(typed).id == "lab01"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["tset", "lab01"], "Did you mean 'test'?"),
        (["test", "project/project_harness.py"], "Name the lab instead"),
        (["package", "lab00", "--student-name", "Ana", "Lopez"], '--student-name "Ana Lopez"'),
        (["package", "lab00", "--student-name", "Your Name"], "Put your own name"),
    ],
)
def test_a_slip_is_named(desk, arguments, advice):
    desk.harness("run_harness = converse")
    result = desk.call(*arguments)
    assert (result.returncode, advice in result.stderr) == (2, True)


def test_one_folder_too_high_points_to_the_workspace(desk):
    assert 'cd "course"' in desk.call("test", cwd=desk.root.parent).stderr


@pytest.mark.parametrize("saved_as", ["project/project_harness.py.txt", "project_harness.py"])
def test_a_misplaced_harness_is_pointed_out(desk, saved_as):
    desk.sample("lab05")
    desk.write(saved_as, "")
    assert f"If {saved_as} is your harness" in desk.call("test", "Lab 5").stderr


def test_the_default_labs_marks_are_not_taken_for_ones_own(desk):
    assert "That was Lab 00" not in desk.call("test").stdout
    desk.sample("lab05")
    assert desk.call("test").stdout.endswith("practicum test lab05\n")
