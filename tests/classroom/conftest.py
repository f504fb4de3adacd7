import shutil

import pytest
from classroom.cohort import Course
from classroom.stand_in import OneAtATime, StatedScores, run_here


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("needs Linux and bubblewrap")


@pytest.fixture
def pooled(tmp_path, bubblewrap):
    """A course that is graded by real workers."""
    return Course(tmp_path, run_here)


@pytest.fixture
def course(pooled, monkeypatch):
    monkeypatch.setattr("practicum.classroom.regrade.Pool", OneAtATime)
    return pooled


@pytest.fixture
def quick(tmp_path, monkeypatch):
    """A course for what happens around the running of code."""
    monkeypatch.setattr("practicum.classroom.regrade.Pool", StatedScores)
    return Course(tmp_path, run_here)
