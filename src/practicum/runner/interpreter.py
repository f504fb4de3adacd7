"""The Python that the instructor names for the class. Nothing of a student's is installed in it."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec

import cit_course_tools
import practicum.harness
from practicum.runner.python import choose_python
from practicum.support.errors import PracticumError

_PROBE = """
import compileall, json, os, site, sys
if sys.version_info < (3, 10):
    sys.exit("a harness needs Python 3.10 or newer")
compileall.compile_dir(sys.argv[1], quiet=2, stripdir=sys.argv[1], prependdir=sys.argv[2])
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
sites = [folder for folder in site.getsitepackages() + user if os.path.isdir(folder)]
print(json.dumps({
    "version": sys.version,
    "executable": sys.executable,
    "prefixes": sorted({sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix}),
    "sites": sites,
    "user_base": site.getuserbase(),
    "packages": sorted(n for f in sites for n in os.listdir(f) if n.endswith("-info")),
}))
"""


class Interpreter(msgspec.Struct, frozen=True):
    version: str
    executable: str
    prefixes: list[str]
    sites: list[str]
    user_base: str
    packages: list[str]

    @property
    def fingerprint(self) -> str:
        """Changes when a package is installed, so that a rerun then grades afresh."""
        return hashlib.sha256(msgspec.json.encode([self.version, self.packages])).hexdigest()


def prepare_interpreter(python: str, kit: Path, seen_at: str) -> Interpreter:
    """Fills `kit` with all of Practicum that a harness needs, compiled as if it lay `seen_at`."""
    ours, only_source = (
        Path(practicum.harness.__file__).parents[1],
        shutil.ignore_patterns("__pycache__"),
    )
    shutil.copytree(ours / "harness", kit / "practicum" / "harness", ignore=only_source)
    shutil.copytree(cit_course_tools.__path__[0], kit / "cit_course_tools", ignore=only_source)
    for name in ("__init__.py", "version.py"):
        shutil.copy(ours / name, kit / "practicum")
    (kit / "hosts").write_text("127.0.0.1 localhost\n")
    fix = "Name a working interpreter with --python."
    # In the kit, so that no module of the current folder is imported.
    said = _run([python, "-E", "-c", _PROBE, str(kit), seen_at], fix, kit)
    for path in (kit, *kit.rglob("*")):
        path.chmod(0o755)
    try:
        return msgspec.json.decode(said.strip().rpartition("\n")[2], type=Interpreter)
    except msgspec.MsgspecError:
        raise PracticumError(f"{python} is not a Python interpreter.", fix) from None


def find_python(typed: str | None, requirements: str | None) -> str:
    """`requirements` is the text of a pip requirements file. Its environment is built once."""
    python = choose_python(typed, None)
    if requirements is None:
        return python
    from filelock import FileLock
    from platformdirs import user_cache_path

    name = hashlib.sha256(f"{python}\n{requirements}".encode()).hexdigest()[:16]
    folder = user_cache_path("practicum") / "environments" / name
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (finished := folder / "finished").exists():
            fix = "Fix the --requirements file, or name a ready environment with --python."
            _run([python, "-m", "venv", "--clear", str(folder)], fix, folder.parent)
            (folder / "requirements.txt").write_text(requirements, encoding="utf-8")
            pip = [choose_python(str(folder), None), "-m", "pip", "--disable-pip-version-check"]
            _run([*pip, "install", "--no-input", "-r", "requirements.txt"], fix, folder)
            finished.touch()
    return choose_python(str(folder), None)


def _run(command: list[str], fix: str, folder: Path) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            # The sandbox's user must be able to read what is installed.
            umask=-1 if sys.platform == "win32" else 0o022,
        )
    except OSError as error:
        raise PracticumError(f"Cannot start {command[0]}: {error.strerror}.", fix) from error
    if done.returncode:
        reason = (done.stderr or done.stdout).strip().rpartition("\n")[2].rstrip(".")
        raise PracticumError(f"{command[0]} failed: {reason or done.returncode}.", fix)
    return done.stdout
