import pytest
from classroom.stand_in import run_here

from practicum.support.tables import format_csv


@pytest.fixture(scope="session")
def command():
    """The command in this process, which saves loading numpy and the word lists each time."""
    return run_here


@pytest.fixture
def saved(tmp_path):
    def save(content, name="class.csv"):
        text = content if isinstance(content, str) else format_csv(content)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save
