"""Builds the autograder ZIP. It carries Practicum's grader, so the image fetches only libraries."""

import io
import secrets
import stat
from collections.abc import Iterator
from importlib.metadata import requires
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec
from packaging.requirements import Requirement

import cit_course_tools
import practicum
from practicum.classroom.lab_code import find_lab_code
from practicum.scenario.graph import Scenario
from practicum.scenario.load import MAX_FILE_BYTES
from practicum.support.files import MIB, read_text

SETTINGS = "autograder.json"
_USUAL_REQUIREMENTS = "openai\nanthropic\nrequests\n"
# The first holds the bundled course's solutions.
_NOT_NEEDED = ("authoring", "cli", "quiz", "tui")


class AutograderSettings(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    lab_file: str
    secret: str
    #: Those that a student is to hand in. Any other that is missing is the set-up's fault.
    modules: frozenset[str] = frozenset()
    #: Those that the lab names, by their paths from its file.
    lab_files: dict[str, bytes] = {}


def autograder_zip(lab: Scenario) -> bytes:
    """Students may import what requirements.txt, beside the lab's file, lists."""
    file, here = Path(lab.source), Path(__file__).parent
    listed = file.with_name("requirements.txt")
    settings = AutograderSettings(
        lab_file=f"lab{file.suffix.lower()}",
        secret=secrets.token_hex(32),
        modules=find_lab_code(file).modules,
        lab_files=lab.files,
    )
    usual = _USUAL_REQUIREMENTS + "mcp\n" * bool(lab.tools or lab.suite.server)
    texts = {
        "setup.sh": (here / "setup.sh").read_text(),
        "run_autograder": (here / "run_autograder.sh").read_text(),
        settings.lab_file: read_text(file, MAX_FILE_BYTES),
        SETTINGS: msgspec.json.encode(settings).decode(),
        "requirements.txt": read_text(listed, MIB) if listed.is_file() else usual,
        "grader-requirements.txt": "".join(_our_requirements(lab)),
    }
    members = {name: text.encode() for name, text in texts.items()} | dict(_our_files())
    target = io.BytesIO()
    with ZipFile(target, "w") as zipped:
        for name, data in members.items():
            member = ZipInfo(name)
            member.create_system = 3  # Unix, or the mode would be ignored
            mode = 0o755 if name in ("setup.sh", "run_autograder") else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            zipped.writestr(member, data, ZIP_DEFLATED)
    return target.getvalue()


def _our_requirements(lab: Scenario) -> Iterator[str]:
    extras = ["", *["browser"] * bool(lab.suite.browser), *["mcp"] * bool(lab.tools)]
    there = [{"sys_platform": "linux", "extra": extra} for extra in extras]
    for wanted in map(Requirement, requires("practicum") or ()):
        if wanted.marker is None or any(map(wanted.marker.evaluate, there)):
            yield f"{wanted.name}{wanted.specifier}\n"


def _our_files() -> Iterator[tuple[str, bytes]]:
    for package in (practicum, cit_course_tools):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("*")):
            parts = path.relative_to(folder).parts
            if path.is_file() and parts[0] not in _NOT_NEEDED and "__pycache__" not in parts:
                yield "/".join(["packages", folder.name, *parts]), path.read_bytes()
