"""The lines of a layout 3 recording. Offsets and lengths count UTF-16 units, as editors do."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0)]
Name = Annotated[str, Meta(min_length=1)]


class Span(Struct):
    offset: Count
    length: Count
    text: str


class Selection(Struct):
    anchor: Count
    active: Count


class Line(Struct, tag_field="type"):
    schema_version: Literal[1]
    sequence: int
    session_id: Name
    timestamp: str


class SessionStart(Line, tag="session_start"):
    lab_id: str | None = None
    reason: Any = None


class SessionEnd(Line, tag="session_end"):
    pass


class SessionPause(Line, tag="session_pause"):
    pass


class SessionResume(Line, tag="session_resume"):
    pass


class Snapshot(Line, tag="snapshot"):
    file: str
    text: str
    after_sha256: str
    reason: Any = None


class Edit(Line, tag="edit"):
    file: str
    before_sha256: str
    changes: list[Span]
    after_sha256: str
    inserted_characters: Count


class Cursor(Line, tag="cursor"):
    file: str
    document_sha256: str
    selections: Annotated[list[Selection], Meta(min_length=1, max_length=1000)]


class Clipboard(Line, tag="clipboard"):
    file: str
    document_sha256: str
    operation: Literal["copy", "cut"]
    phase: Literal["requested"]
    action_id: Name
    ranges: Annotated[list[Span], Meta(min_length=1)]
    selected_characters: Count


class ClipboardResult(Line, tag="clipboard_result"):
    file: str
    action_id: Name
    outcome: Literal["completed", "failed"]


class FileDeleted(Line, tag="file_deleted"):
    file: str | None = None


class Gap(Line, tag="gap"):
    file: str | None = None


class Save(Line, tag="save"):
    pass


class TestResultObserved(Line, tag="test_result_observed"):
    attempt_id: Any = None


Event = (
    SessionStart
    | SessionEnd
    | SessionPause
    | SessionResume
    | Snapshot
    | Edit
    | Cursor
    | Clipboard
    | ClipboardResult
    | FileDeleted
    | Gap
    | Save
    | TestResultObserved
)
