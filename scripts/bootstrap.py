"""Sets up .venv in this checkout, and runs the demo or the tests in it. Needs only Python.

python scripts/bootstrap.py demo
python scripts/bootstrap.py test [PYTEST ARGUMENTS]
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
JOBS = {
    "demo": (".", ["practicum", "demo"]),
    "test": (".[dev]", ["pytest", "-n", "auto"]),
}


def recent_python():
    if sys.version_info >= (3, 11):
        return sys.executable
    for minor in range(20, 10, -1):
        found = shutil.which(f"python3.{minor}")
        if found and subprocess.run([found, "-c", ""], capture_output=True).returncode == 0:
            return found
    sys.exit("Practicum needs Python 3.11 or newer. Install it from python.org, and try again.")


def install(requirement):
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = (
        ENVIRONMENT / f"installed-{hashlib.sha256(inputs + requirement.encode()).hexdigest()[:16]}"
    )
    if stamp.exists():
        return
    print(f"Installing Practicum into {ENVIRONMENT} ...", flush=True)
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
    if not PYTHON.exists() or subprocess.run([*pip, "-V"], capture_output=True).returncode:
        subprocess.run([recent_python(), "-m", "venv", ENVIRONMENT], check=True)
    subprocess.run(
        [*pip, "install", "-q", "-c", "constraints.txt", "-e", requirement], cwd=ROOT, check=True
    )
    stamp.touch()


def main(job="", *arguments):
    if job not in JOBS:
        sys.exit(__doc__)
    requirement, module = JOBS[job]
    try:
        install(requirement)
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the lines above say why.")
    folder = ROOT if job == "test" else None
    code = subprocess.run([PYTHON, "-m", *module, *arguments], cwd=folder).returncode
    if job == "demo" and code == 0:
        activate = r".venv\Scripts\activate" if os.name == "nt" else ". .venv/bin/activate"
        print(f"\nTo have the `practicum` command in this terminal, first run: {activate}")
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
