"""The output folder: one lab's results, the secret behind their seeds, and the pages."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from practicum.classroom.jobs import Marked
from practicum.classroom.results import ClassResults, HandIn, Marking
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_text, write_atomic

GRADES, GRADEBOOK, FEEDBACK_ZIP = "grades.csv", "gradebook.csv", "feedback.zip"
REPORT, CLASS = "report.html", "class.json"
_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[a-z0-9][a-z0-9_.@-]{0,59}(?<!\.)")


class SavedResult(msgspec.Struct, kw_only=True):
    version: Literal[1, 2] = 2
    #: Of all that the score depends on.
    key: str
    #: Version 1 has neither.
    lab_digest: str = ""
    submission: HandIn | None = None
    marked: Marked


class ResultSummary(msgspec.Struct, frozen=True):
    """What is kept in memory of each saved result."""

    key: str
    lab_digest: str
    submission: HandIn
    marking: Marking


class _OldMarking(msgspec.Struct):
    evaluation: str = ""


class _OldMarked(msgspec.Struct):
    marking: _OldMarking


class _OldResult(msgspec.Struct):
    marked: _OldMarked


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

    def load_class(self) -> ClassResults | None:
        if not (file := self.path / CLASS).exists():
            return None
        try:
            return msgspec.json.decode(file.read_bytes(), type=ClassResults)
        except msgspec.MsgspecError as error:
            fix = "If a newer Practicum wrote it, use that. If not, delete it and grade again."
            raise PracticumError(f"{file} cannot be read ({error}).", fix) from error

    def save_class(self, results: ClassResults) -> None:
        self.write(CLASS, msgspec.json.encode(results))

    def load(self, submission_id: str) -> SavedResult | None:
        """None if there is none, or it is damaged."""
        return _read_result(self._result(submission_id))

    def load_all(self) -> Iterator[tuple[str, SavedResult]]:
        """Each with its file's name."""
        for file in sorted((self.path / "results").glob("*.json")):
            if saved := _read_result(file):
                yield file.stem, saved

    def save(self, saved: SavedResult) -> None:
        assert saved.submission is not None
        write_atomic(self._result(saved.submission.id), msgspec.json.encode(saved))

    def remove(self, submission_id: str) -> None:
        self._result(submission_id).unlink()

    def write(self, name: str, content: str | bytes) -> None:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        with suppress(OSError):
            if (self.path / name).read_bytes() == data:
                return
        write_atomic(self.path / name, data)

    def _result(self, submission_id: str) -> Path:
        return self.path / "results" / f"{file_name(submission_id)}.json"


def _read_result(file: Path) -> SavedResult | None:
    try:
        saved = msgspec.json.decode(data := file.read_bytes(), type=SavedResult)
    except (OSError, msgspec.MsgspecError):
        return None
    if saved.version == 1:
        saved.version, marked = 2, saved.marked
        marked.marking.possible = sum(step.possible for step in marked.steps)
        if evaluation := msgspec.json.decode(data, type=_OldResult).marked.marking.evaluation:
            marked.write_ups = {"evaluation.md": evaluation}
    return saved


def feedback_name(student_id: str) -> str:
    return f"feedback/{file_name(student_id)}.html"


def marking_name(student_id: str) -> str:
    return f"marking/{file_name(student_id)}.html"


def file_name(student_id: str) -> str:
    """One that is the student's alone on every file system."""
    if _PLAIN.fullmatch(student_id):
        return student_id
    readable = re.sub(r"[^\w-]+", "-", student_id).strip("-")[:40]
    return f"{readable}~{hashlib.sha256(student_id.encode()).hexdigest()[:8]}"
