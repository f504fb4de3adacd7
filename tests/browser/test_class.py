"""A class's browser cases run in a sandbox."""

import shutil
from pathlib import Path

import psutil
import pytest

import practicum
from practicum.classroom.jobs import MarkingJob, Setup
from practicum.classroom.marker import Marker
from practicum.classroom.unpacking import File

LAB = Path(practicum.__path__[0], "authoring/course/lab07")


def test_the_browser_is_confined_and_gives_full_marks(chromium):
    if not shutil.which("bwrap"):
        pytest.skip("needs Linux and bubblewrap")
    seen = set()

    def look_from_the_browser():
        for child in psutil.Process().children(recursive=True):
            try:
                if "--type=renderer" in " ".join(child.cmdline()):
                    inside = Path(f"/proc/{child.pid}")
                    offline = (inside / "ns/net").readlink() != Path("/proc/self/ns/net").readlink()
                    seen.add((offline, Path(f"{inside}/root{__file__}").exists()))
            except (psutil.Error, OSError):
                continue

    marker = Marker(Setup((LAB / "lab.yaml").read_text(), "lab.yaml"), look_from_the_browser)
    files = [File(f"project/web/{p.name}", p.read_bytes()) for p in LAB.glob("reference/web/*")]
    marking = marker.mark(MarkingJob("secret", files)).marking
    assert (marking.reason, marking.score) == ("", marking.possible)
    assert seen == {(True, False)}
