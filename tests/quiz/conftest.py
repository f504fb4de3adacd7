import pytest
from classroom.stand_in import run_here


@pytest.fixture(scope="session")
def command():
    """The command in this process, which saves loading numpy and the word lists each time."""
    return run_here
