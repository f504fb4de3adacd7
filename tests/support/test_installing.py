import shlex
import sys

import pytest

from practicum.support import installing
from practicum.support.errors import MissingExtra, needs_extra


def advice(extra):
    with pytest.raises(MissingExtra) as missing, needs_extra(extra):
        import no_such_library  # noqa: F401
    return missing.value.fix.partition("run: ")[2]


@pytest.mark.parametrize(
    ("extra", "libraries"),
    [
        ("browser", ["playwright"]),
        ("cluster", ["dask[distributed]"]),
    ],
)
def test_the_advice_names_the_extras_own_libraries(extra, libraries, monkeypatch):
    monkeypatch.setattr(installing, "find_spec", lambda name: True)
    wanted = shlex.split(advice(extra).partition(" -m pip install ")[2])
    assert [requirement.partition(">=")[0] for requirement in wanted] == libraries


@pytest.mark.parametrize(
    ("system", "python", "has_pip", "start"),
    [
        ("linux", "/my env/bin/python", True, "'/my env/bin/python' -m pip install"),
        ("linux", "/env/bin/python", False, "uv pip install --python /env/bin/python"),
        ("win32", r"C:\My Env\python.exe", True, r'& "C:\My Env\python.exe" -m pip install'),
    ],
)
def test_the_advice_installs_where_practicum_runs(system, python, has_pip, start, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(installing, "find_spec", lambda name: has_pip)
        patched.setattr(installing.shutil, "which", lambda name: None)
        patched.setattr(sys, "executable", python)
        patched.setattr(sys, "platform", system)
        command = advice("browser")
    assert command.startswith(f'{start} "playwright')
