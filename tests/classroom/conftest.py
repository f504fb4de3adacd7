import shutil

import pytest
from classroom.cohort import Course
from classroom.stand_in import StatedScores, run_here


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("needs Linux and bubblewrap")


@pytest.fixture
def course(tmp_path, cli, bubblewrap):
    return Course(tmp_path, cli)


@pytest.fixture
def quick(tmp_path, monkeypatch):
    """A course for what happens around the running of code."""
    monkeypatch.setattr("practicum.classroom.regrade.Pool", StatedScores)
    return Course(tmp_path, run_here)
