"""Which Python runs a harness, and what it finds in its environment."""

import os
import shutil
import site
import sys
from pathlib import Path

from practicum.support.errors import PracticumError

_INHERITED = ["PATH", "PATHEXT", "COMSPEC", "LOCALAPPDATA", "SYSTEMDRIVE", "SYSTEMROOT"]
_INHERITED += ["TEMP", "TMP", "TMPDIR", "VIRTUAL_ENV", "WINDIR"]
_CERTIFICATES = Path("/etc/ssl/certs")


def choose_python(typed: str | None, root: Path | None) -> str:
    """`typed`, else the active virtual environment, else the workspace's .venv, else ours."""
    if typed:
        found = _python_in(Path(typed)) or shutil.which(typed)
        if not found:
            fix = "Give the path of a Python program, or of a virtual environment."
            raise PracticumError(f"--python {typed} was not found.", fix)
        # Not resolved: a virtual environment's Python is a link, and must be run as that link.
        return os.path.abspath(found)
    folders = (os.environ.get("VIRTUAL_ENV"), root and root / ".venv")
    pythons = (_python_in(Path(folder)) for folder in folders if folder)
    return os.path.abspath(next(filter(None, pythons), sys.executable))


def _python_in(folder: Path) -> str | None:
    places = (folder / name for name in ("bin/python", "Scripts/python.exe", "python.exe"))
    return next((str(place) for place in places if os.path.isfile(place)), None)


def harness_environment(home: Path, *, inherit: bool = True) -> dict[str, str]:
    """No key or setting of the person's reaches student code."""
    inherited = {name: os.environ[name] for name in _INHERITED if inherit and name in os.environ}
    # From here certificates are read when needed. Loading them all costs each HTTP client 30 ms.
    if sys.platform == "linux" and any(_CERTIFICATES.glob("*.0")):
        inherited["SSL_CERT_DIR"] = str(_CERTIFICATES)
    return inherited | {
        "HOME": str(home),
        "USERPROFILE": str(home),
        # Packages from `pip install --user` are found from the real home.
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONIOENCODING": "utf-8",
        # A plain open() would use a Windows code page, and earn other marks than in a regrade.
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        # The order of a set of strings would otherwise differ from run to run.
        "PYTHONHASHSEED": "0",
        # Windows and macOS would otherwise apply the system's proxy to loopback.
        "NO_PROXY": "127.0.0.1,localhost",
    }
