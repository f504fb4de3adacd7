"""The command line that starts a sandbox."""

import os
import platform
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from practicum.harness import sandbox as inside
from practicum.runner.interpreter import Interpreter
from practicum.runner.sandbox.templates import Templates
from practicum.runner.sandbox.view import KIT, View, view_for
from practicum.support.errors import PracticumError
from practicum.support.files import MIB

AREA = Path(inside.AREA)
NOBODY = 65534
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_ISOLATION = "--unshare-all --unshare-user --cap-drop ALL --new-session "
_ISOLATION += "--die-with-parent --as-pid-1 --hostname sandbox --proc /proc --dev /dev --chdir /"
_WAYS_ON = """
Students' code is not run unconfined unless you say so. The ways on:
  - On Linux, install bubblewrap 0.8 or newer (Debian and Ubuntu: apt install bubblewrap).
    It must be allowed to make user namespaces.
  - On Windows, run this command inside WSL 2. On macOS, run it in a Linux virtual machine.
  - In a throwaway container that has no network and holds nothing private, add --no-sandbox."""


class NoSandbox(PracticumError):
    def __init__(self, reason: str, fix: str = _WAYS_ON) -> None:
        super().__init__(reason, fix)

    def __str__(self) -> str:
        return f"There is no sandbox here: {self.message.rstrip('.')}.{self.fix}"


class Limits(NamedTuple):
    memory: int = 1024 * MIB
    #: Threads count too.
    processes: int = 128
    #: For each of the three writable folders, which are held in memory.
    disk: int = 128 * MIB


class Sandbox:
    """What all of a class's sandboxes have in common. Making one may raise NoSandbox."""

    def __init__(
        self,
        interpreter: Interpreter,
        kit: Path,
        lab_command: Sequence[str],
        private: Sequence[Path],
        limits: Limits,
    ) -> None:
        self.limits = limits
        self._interpreter, self._kit, self._private = interpreter, kit, private
        named = [n for n in lab_command[:1] if "/" not in n and not n.startswith("python")]
        self._programs = [Path(found) for found in map(shutil.which, named) if found]
        programs = (Path(interpreter.executable), *self._programs)
        self.environment = {
            "PATH": ":".join([*(str(program.parent) for program in programs), _SYSTEM_PATH]),
            "PYTHONUSERBASE": interpreter.user_base,
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "USER": "student",
            # Numerical libraries would start a thread for each core, which may pass the limit.
            "OMP_NUM_THREADS": "1",
        }
        self.templates = Templates(self.command("template"), interpreter.sites)

    def command(self, mode: str, also_shown: Sequence[Path] = ()) -> list[str]:
        """Runs `harness/start.py` in that mode, as the first process of a new sandbox."""
        if sys.platform != "linux":
            raise NoSandbox("it needs Linux")
        bwrap = _tool("bwrap", "bubblewrap")
        view = view_for(self._interpreter, self._kit, [*self._programs, *also_shown], self._private)
        command = [bwrap, *_ISOLATION.split()]
        # A template makes namespaces for its forks, and forbids any more in each of those.
        command += [] if mode == "template" else ["--disable-userns"]
        for folder in inside.WRITABLE:
            command += ["--size", str(self.limits.disk), "--tmpfs", folder]
        command += [*view.arguments(), "--remount-ro", "/dev", "--remount-ro", "/", "--"]
        command += [self._interpreter.executable, f"{KIT}/practicum/harness/start.py", mode]
        return [*_as_nobody(bwrap, view), *command] if os.geteuid() == 0 else command


def kernel_counts_processes() -> bool:
    """Before Linux 5.14, RLIMIT_NPROC counts a user's processes outside the sandbox too."""
    return [*map(int, re.findall(r"\d+", platform.release())[:2])] >= [5, 14]


def _as_nobody(bwrap: str, view: View) -> list[str]:
    """Even without capabilities, root owns /dev and /proc, and no process limit binds it.

    So root only puts what is to be shown within reach of `nobody`, who makes the sandbox.
    """
    setpriv = _tool("setpriv", "util-linux")
    tools = [Path(tool).parents[1] / part for tool in (bwrap, setpriv) for part in ("bin", "lib")]
    sources: list[Path] = []
    for source in sorted({*view.shown.values(), *(t.resolve() for t in tools if t.exists())}):
        if not any(map(source.is_relative_to, sources)):
            sources.append(source)
    command = [bwrap, "--die-with-parent", "--dev", "/dev", "--bind", "/proc", "/proc"]
    for folder in sorted({Path("/tmp"), *(above for path in sources for above in path.parents)}):
        command += ["--perms", "0755", "--dir", str(folder)]
    for source in sources:
        command += ["--ro-bind", str(source), str(source)]
    for place, target in view.links.items():
        if len(place.parts) == 2:
            command += ["--symlink", target, str(place)]
    return [*command, "--", setpriv, f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def _tool(name: str, package: str) -> str:
    if not (found := shutil.which(name)):
        raise NoSandbox(f"{name}, from the package {package}, is not installed")
    return os.path.realpath(found)
