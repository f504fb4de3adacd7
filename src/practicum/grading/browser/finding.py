"""Where a Chromium, Chrome or Edge may be installed."""

import os
import shutil
import sys
from pathlib import Path

from practicum.support.errors import PracticumError

SETTING = "PRACTICUM_BROWSER"
# Plain `chromium` comes late: on Ubuntu it is a snap, which hides its downloads from us.
_PROGRAMS = ["chromium-headless-shell", "google-chrome", "google-chrome-stable", "chrome"]
_PROGRAMS += ["microsoft-edge", "microsoft-edge-stable", "msedge", "chromium", "chromium-browser"]
_MAC_APPS = {"chrome": "Google Chrome", "edge": "Microsoft Edge", "chromium": "Chromium"}
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = {
    "chrome": "Google/Chrome/Application/chrome.exe",
    "edge": "Microsoft/Edge/Application/msedge.exe",
    "chromium": "Chromium/Application/chrome.exe",
}


class BrowserUnavailable(PracticumError):
    """No fault of the student's page, so its cases are left ungraded."""


def named_browser() -> str | None:
    """The one that the setting names: a path, a macOS app, a command, or chrome, edge, chromium."""
    if not (typed := os.environ.get(SETTING, "").strip().strip('"')):
        return None
    path = Path(typed).expanduser()
    if path.suffix == ".app":
        path = _inside_app(path)
    found = shutil.which(str(path)) or next(iter(installed_browsers(typed.lower())), None)
    if found is None:
        fix = "Set it to the path of Chromium, Chrome or Edge, or unset it."
        raise BrowserUnavailable(f"{SETTING} names '{typed}', which is not a program here.", fix)
    return os.path.abspath(found)


def installed_browsers(make: str | None = None) -> list[str]:
    places: list[tuple[str, str | Path]] = []
    if sys.platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        for kind, app in _MAC_APPS.items():
            places += [(kind, _inside_app(folder / f"{app}.app")) for folder in folders]
    elif sys.platform == "win32":
        for base in filter(None, map(os.getenv, _WINDOWS_FOLDERS)):
            places += [(kind, Path(base, path)) for kind, path in _WINDOWS_PROGRAMS.items()]
    places += [(kind, name) for name in _PROGRAMS for kind in _MAC_APPS if kind in name]
    found = (shutil.which(str(place)) for kind, place in places if make in (None, kind))
    return list(dict.fromkeys(filter(None, found)))


def _inside_app(app: Path) -> Path:
    return app / "Contents" / "MacOS" / app.stem
