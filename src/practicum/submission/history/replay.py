"""Checks a recording by playing it back: every edit must lead to the text that it claims."""

import hashlib
from datetime import datetime
from typing import NamedTuple

import msgspec

from practicum.submission.history import events
from practicum.submission.history.events import Event, Span
from practicum.support.errors import InvalidFile, Problem
from practicum.support.files import MIB

MAX_TEXT_BYTES = MIB
SET_ASIDE = "Recordings are not graded: to package without this one, move it out of its folder."
_SUFFIXES = (".py", ".js", ".ts", ".html", ".css", ".md", ".txt", ".json", ".yaml", ".yml")
_UNRECORDED = {"node_modules", "venv", "env", "__pycache__", "artifacts", "logs", "results"}
_UNRECORDED |= {"dist", "build"}
_GENERATED = {"test-summary.md", "submission-manifest.json", "hardware_specs.txt"}
_DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


def read_recording(data: bytes, lab_id: str, source: str) -> list[Event]:
    """Its events, once all are known to be sound. `source` is what an InvalidFile calls it."""
    *lines, unfinished = data.split(b"\n")
    replay, number = _Replay(lab_id), 0
    try:
        for number, line in enumerate(lines, 1):  # noqa: B007 - the handler names the line
            _require(line.strip(), "the line is blank")
            replay.play(_DECODER.decode(line))
        number += 1
        _require(data, "it is empty")
        _require(not unfinished, "its last line is unfinished")
    except (ValueError, RecursionError) as error:
        message = f"This recording is not valid: {error}."
        raise InvalidFile([Problem(source, number, message, SET_ASIDE)]) from None
    return replay.events


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


class _Document(NamedTuple):
    units: bytes
    sha256: str

    @classmethod
    def of(cls, text: str, claimed_sha256: str) -> "_Document":
        data = text.encode()
        _require(len(data) <= MAX_TEXT_BYTES, "a file's text is over 1 MiB")
        _require(hashlib.sha256(data).hexdigest() == claimed_sha256, "after_sha256 is wrong")
        return cls(text.encode("utf-16-le"), claimed_sha256)

    def between(self, start: int, end: int) -> str:
        _require(start <= end, "two changes overlap")
        _require(2 * end <= len(self.units), "a position is past the end of the text")
        try:
            return self.units[2 * start : 2 * end].decode("utf-16-le")
        except UnicodeDecodeError:
            raise ValueError("a position is in the middle of a character") from None

    def changed(self, changes: list[Span]) -> str:
        parts: list[str] = []
        done = 0
        # An editor applies them in turn, so of two insertions at one place the later comes first.
        for change in sorted(changes[::-1], key=lambda c: (c.offset, c.length)):  # noqa: C415
            parts += (self.between(done, change.offset), change.text)
            done = change.offset + change.length
        return "".join(parts) + self.between(done, max(done, len(self.units) // 2))


class _Replay:
    def __init__(self, lab_id: str) -> None:
        self.lab_id = lab_id
        self.events: list[Event] = []
        self._documents: dict[str | None, _Document] = {}
        #: The file of each clipboard action that has no result yet.
        self._open_actions: dict[str, str] = {}

    def play(self, event: Event) -> None:
        self._check_place(event)
        self.events.append(event)
        match event:
            case events.SessionStart(lab_id=named):
                _require(named == self.lab_id, f"it is for {named}, not for {self.lab_id}")
            case events.Snapshot():
                _require(self._may_record(event.file), f"{event.file} may not be recorded")
                self._documents[event.file] = _Document.of(event.text, event.after_sha256)
            case events.Edit():
                self._edit(event)
            case events.Cursor():
                size = len(self._document(event.file, event.document_sha256).units) // 2
                furthest = max(max(item.anchor, item.active) for item in event.selections)
                _require(furthest <= size, "a selection is past the end of the text")
            case events.Clipboard():
                self._clipboard(event)
            case events.ClipboardResult():
                requested = self._open_actions.pop(event.action_id, None)
                _require(requested == event.file, "a clipboard result has no request")
            case events.FileDeleted() | events.Gap():
                self._documents.pop(event.file, None)

    def _check_place(self, event: Event) -> None:
        last, expected = self.events[-1] if self.events else None, len(self.events) + 1
        _require(event.sequence == expected, f"sequence should be {expected}")
        datetime.fromisoformat(event.timestamp)
        starts = isinstance(event, events.SessionStart)
        _require(starts == (last is None), "session_start must be the first line, and only that")
        _require(not last or last.session_id == event.session_id, "session_id changes")
        _require(not isinstance(last, events.SessionEnd), "a line follows session_end")
        resumes = isinstance(event, events.SessionResume)
        if isinstance(last, events.SessionPause):
            _require(resumes or isinstance(event, events.SessionEnd), "the session is paused")
        else:
            _require(not resumes, "session_resume follows no pause")

    def _document(self, file: str, claimed_sha256: str) -> _Document:
        _require(file in self._documents, f"{file} has no snapshot")
        document = self._documents[file]
        _require(document.sha256 == claimed_sha256, f"the hash is not that of {file}")
        return document

    def _edit(self, edit: events.Edit) -> None:
        text = self._document(edit.file, edit.before_sha256).changed(edit.changes)
        inserted = sum(len(change.text) for change in edit.changes)
        _require(inserted == edit.inserted_characters, "inserted_characters is wrong")
        self._documents[edit.file] = _Document.of(text, edit.after_sha256)

    def _clipboard(self, action: events.Clipboard) -> None:
        document = self._document(action.file, action.document_sha256)
        _require(action.action_id not in self._open_actions, "action_id is already open")
        for span in action.ranges:
            selected = document.between(span.offset, span.offset + span.length)
            _require(selected and selected == span.text, "a range does not match the text")
        count = sum(len(span.text) for span in action.ranges)
        _require(count == action.selected_characters, "selected_characters is wrong")
        self._open_actions[action.action_id] = action.file

    def _may_record(self, file: str) -> bool:
        path = file.replace("\\", "/")
        parts = path.lower().split("/")
        return (
            path.startswith(("project/", f"labs/{self.lab_id}/"))
            and parts[-1].endswith(_SUFFIXES)
            and parts[-1] not in _GENERATED
            and _UNRECORDED.isdisjoint(parts)
            and all(part and ":" not in part and not part.startswith(".") for part in parts)
        )
