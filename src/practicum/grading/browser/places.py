"""Where a browser runs: on this machine, or for a class in a sandbox with no network."""

import os
import shlex
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

from practicum.runner.forking import receive
from practicum.runner.sandbox.bubblewrap import AREA, Sandbox
from practicum.support.files import MIB
from practicum.support.sockets import listen

_FIRST_PORT = 18091
#: Chromium's own needs, on top of a submission's limit.
_BROWSER_MEMORY = 1024 * MIB
_BROWSER_SETTINGS = ("etc/fonts", "etc/chromium*", "var/cache/fontconfig")


class Place:
    """This machine. What it opens is closed with `opened`."""

    def __init__(self, opened: ExitStack, lanes: int) -> None:
        self._opened = opened
        self._listeners = [opened.enter_context(listen()) for _ in range(lanes)]
        self.ports: list[int] = [listener.getsockname()[1] for listener in self._listeners]

    def ways_to_launch(self, program: str | None) -> Iterator[dict[str, Any]]:
        """Options for Playwright, the safest first."""
        options = {"executable_path": program, "env": self._environment()}
        # Linux refuses Chromium its sandbox as root, in most containers and on some distributions.
        if sys.platform != "linux" or os.geteuid() != 0:
            yield options | {"chromium_sandbox": True}
        if sys.platform == "linux":
            yield options | {"chromium_sandbox": False}

    def listeners(self) -> list[socket.socket]:
        """Once the browser has started: a socket on each of `ports`, where it can reach them."""
        return self._listeners

    def open_download(self, path: Path) -> BinaryIO:
        return path.open("rb")

    def _environment(self) -> dict[str, str]:
        """Even headless, a page may open a mailto: link in the person's own mail program.

        On Linux, the programs and the bus that would carry it are cut off.
        """
        environment = dict(os.environ)
        if sys.platform == "linux":
            stand_ins = self._opened.enter_context(tempfile.TemporaryDirectory(prefix="practicum-"))
            for opener in ("xdg-email", "xdg-open"):
                os.symlink(shutil.which("true") or "/bin/true", os.path.join(stand_ins, opener))
            environment["PATH"] = f"{stand_ins}:{os.environ.get('PATH', os.defpath)}"
            environment["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"
        return environment


class Sandboxed(Place):
    """Playwright starts a script, which starts `harness/sandbox/browser.py` in a sandbox."""

    def __init__(self, opened: ExitStack, lanes: int, sandbox: Sandbox) -> None:
        self._opened, self._sandbox = opened, sandbox
        self.ports = list(range(_FIRST_PORT, _FIRST_PORT + lanes))
        folder = tempfile.TemporaryDirectory(prefix="practicum-", dir="/tmp")
        self._folder = Path(opened.enter_context(folder))
        # Playwright wants the same path for downloads on both sides, and /tmp is writable on both.
        self._downloads_place = Path(opened.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))

    def ways_to_launch(self, program: str | None) -> Iterator[dict[str, Any]]:
        if program is None:
            return
        attempt = Path(tempfile.mkdtemp(dir=self._folder))
        self._door = self._opened.enter_context(socket.socket(socket.AF_UNIX))  # type: ignore[attr-defined, unused-ignore]
        self._door.bind(str(door := attempt / "door"))
        self._door.listen()
        door.chmod(0o777)  # the sandbox may run as another user
        browser = Path(program).resolve()
        settings = [path for pattern in _BROWSER_SETTINGS for path in Path("/").glob(pattern)]
        command = self._sandbox.command("browser", [door, browser.parent, *settings])
        memory, ports = self._sandbox.limits.memory + _BROWSER_MEMORY, map(str, self.ports)
        command += [str(door), str(memory), " ".join(ports), str(self._downloads_place)]
        script = attempt / "browser"
        script.write_text(f'#!/bin/sh\nexec {shlex.join([*command, str(browser)])} "$@"\n')
        script.chmod(0o700)
        yield {
            "executable_path": str(script),
            "env": self._sandbox.environment | {"HOME": str(AREA)},
            "downloads_path": self._downloads_place,
            # Chromium's own needs user namespaces, which this one forbids.
            "chromium_sandbox": False,
        }

    def listeners(self) -> list[socket.socket]:
        with self._door.accept()[0] as channel:
            *listeners, self._downloads = receive(channel, lambda: None)
        self._opened.callback(os.close, self._downloads)
        return [self._opened.enter_context(socket.socket(fileno=number)) for number in listeners]

    def open_download(self, path: Path) -> BinaryIO:
        # The sandbox could have put a link or a pipe in its place.
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # type: ignore[attr-defined, unused-ignore]
        return open(os.open(path.name, flags, dir_fd=self._downloads), "rb")
