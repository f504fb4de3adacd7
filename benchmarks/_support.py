"""What the benchmarks share: throwaway environments, and timing whole commands."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LABS = ROOT / "tests" / "fixtures" / "labs"
OLD_COURSE_TOOL = "cit-course-tools==0.3.2"
#: Bytecode is cached, as it is for a user, and no outer environment leaks into a harness.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "VIRTUAL_ENV")
}


def install(folder, *requirements):
    """A new virtual environment. Returns the folder that holds its programs."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    programs = Path(folder, "Scripts" if os.name == "nt" else "bin")
    command = [programs / "python", "-m", "pip", "install", "--quiet", *map(str, requirements)]
    subprocess.run(command, check=True, env=ENVIRONMENT)
    return programs


def seconds(command, *, exits=(0,), **options):
    started = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, **options)
    elapsed = time.perf_counter() - started
    if result.returncode not in exits:
        sys.exit(f"{command} failed:\n{result.stdout}{result.stderr}")
    return elapsed


def median_seconds(command, runs, **options):
    return statistics.median(seconds(command, **options) for _ in range(runs))


def sample_workspace(tool, folder, lab):
    """A new workspace with one of the sample labs and its right solution."""
    seconds([tool, "init", folder])
    [source] = LABS.glob(f"{lab}-*")
    shutil.copy(source / f"{lab}.yaml", folder / "labs" / lab)
    shutil.copytree(source / "correct", folder / "project", dirs_exist_ok=True)
    return folder
