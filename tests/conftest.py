import ctypes
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl+C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# On Windows, a command would write to a pipe in the system's code page.
os.environ["PYTHONIOENCODING"] = "utf-8"
_PRIVILEGE_NOT_HELD = 1314


def pytest_collection_modifyitems(items):
    under_wine = sys.platform == "win32" and hasattr(ctypes.cdll.ntdll, "wine_get_version")
    for item in items if under_wine else ():
        if gap := item.get_closest_marker("not_under_wine"):
            item.add_marker(pytest.mark.skip(f"Wine: {gap.args[0]}"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except OSError as error:
        if getattr(error, "winerror", None) == _PRIVILEGE_NOT_HELD:
            pytest.skip("making a link on Windows needs Developer Mode")
        raise


pytest_runtest_setup = pytest_runtest_call


@pytest.fixture(scope="session")
def shared():
    """Reference data that is kept beside the checkout, under its own licences."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Run the real command in its own process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "practicum", *map(str, arguments)]
        defaults = {"capture_output": True, "encoding": "utf-8", "input": "", "timeout": 120}
        return subprocess.run(command, **defaults | options)

    return run


@pytest.fixture
def desk(tmp_path):
    from workspaces import Desk

    return Desk(tmp_path / "course")
