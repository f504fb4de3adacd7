"""The output folder: the secret behind the seeds, each student's result, and their page."""

import hashlib
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from practicum.classroom.jobs import Marked
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_text, write_atomic

GRADES, GRADEBOOK, REPORT = "grades.csv", "gradebook.csv", "report.html"
_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[a-z0-9][a-z0-9_.@-]{0,59}(?<!\.)")


class SavedResult(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    #: Of all that the mark depends on.
    key: str
    marked: Marked


class OutFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def secret(self) -> str:
        file = self.path / "seed-secret.txt"
        if not file.exists():
            write_atomic(file, secrets.token_hex(32) + "\n")
            file.chmod(0o600)
        if not (secret := read_text(file, MIB).strip()):
            raise PracticumError(f"{file} is empty.", "Delete it: every student gets a new seed.")
        return secret

    def load(self, student: str, key: str) -> Marked | None:
        with suppress(OSError, msgspec.MsgspecError):
            saved = msgspec.json.decode(self._result(student).read_bytes(), type=SavedResult)
            if saved.key == key and saved.marked.marking.standing != "error":
                return saved.marked
        return None

    def save(self, student: str, key: str, marked: Marked) -> None:
        saved = SavedResult(key=key, marked=marked)
        write_atomic(self._result(student), msgspec.json.encode(saved))

    def page_name(self, student: str) -> str:
        return f"feedback/{_file_name(student)}.html"

    def write_page(self, name: str, page: str) -> None:
        data = page.encode(errors="replace")
        with suppress(OSError):
            if (self.path / name).read_bytes() == data:
                return
        write_atomic(self.path / name, data)

    def _result(self, student: str) -> Path:
        return self.path / "results" / f"{_file_name(student)}.json"


def _file_name(student: str) -> str:
    """One that is the student's alone on every file system."""
    if _PLAIN.fullmatch(student):
        return student
    readable = re.sub(r"[^\w-]+", "-", student).strip("-")[:40]
    return f"{readable}~{hashlib.sha256(student.encode()).hexdigest()[:8]}"
