import shutil

import pytest
from classroom.cohort import Course


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("needs Linux and bubblewrap")


@pytest.fixture
def course(tmp_path, cli, bubblewrap):
    return Course(tmp_path, cli)
