"""Commands that add packages to the environment that Practicum is running in."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import requires
from importlib.util import find_spec

from packaging.requirements import Requirement


def install_command(extra: str) -> str:
    """It names the extra's libraries, so it works from any folder, however we were installed.

    It must never name `practicum`, which on the package index is someone else's project.
    """
    wanted = [
        '"' + str(requirement).partition(";")[0].strip() + '"'
        for requirement in map(Requirement, requires("practicum") or ())
        if (marker := requirement.marker)
        and marker.evaluate({"extra": extra})
        and not marker.evaluate({"extra": ""})
    ]
    if find_spec("pip"):
        return " ".join([_this_python(), "-m pip install", *wanted])
    return " ".join(["uv pip install --python", _quoted(sys.executable), *wanted])


def _this_python() -> str:
    on_path = shutil.which("python")
    if on_path and os.path.normcase(on_path) == os.path.normcase(sys.executable):
        return "python"
    program = _quoted(sys.executable)
    return f"& {program}" if program.startswith('"') else program  # as PowerShell needs it


def _quoted(path: str) -> str:
    return subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(path)
