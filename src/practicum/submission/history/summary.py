"""What recordings add up to, for the manifest and for a reader."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from practicum.submission.history import events
from practicum.submission.history.events import Event

_BASELINES = ("baseline", "session_baseline", "open_document_baseline")
#: The fewest inserted characters for each class of edit.
_EDIT_CLASSES = ((1000, "heavy"), (100, "moderate"), (2, "minor"))


class SessionSummary(Struct, kw_only=True):
    #: Its name under editing-history/.
    file: str
    session_id: str
    start: str
    last_event: str
    events: int
    closed: bool = False
    paused: bool = False
    #: Opened only to be played back: nothing was recorded.
    prepared_only: bool = False
    minor: int = 0
    moderate: int = 0
    heavy: int = 0
    copy_requests: int = 0
    cut_requests: int = 0
    clipboard_command_failures: int = 0
    #: Times that a file changed while the recorder was not looking.
    unobserved: int = 0
    test_attempt_ids: list[str | None] = field(default_factory=list)


class EditingHistory(Struct, kw_only=True):
    status: Literal["present", "not_recorded"]
    lab_id: str
    legacy_unassigned_excluded: bool = False
    scope: str = ""
    authenticated: bool = False
    sessions: list[SessionSummary] = field(default_factory=list)


def summarise_session(file: str, recording: Sequence[Event]) -> SessionSummary:
    first, last = recording[0], recording[-1]
    counts = Counter(map(_counted_as, recording))
    replay_only = isinstance(first, events.SessionStart) and first.reason == "replay_only"
    observed = (e.attempt_id for e in recording if isinstance(e, events.TestResultObserved))
    return SessionSummary(
        file=file,
        session_id=first.session_id,
        start=first.timestamp,
        last_event=last.timestamp,
        events=len(recording),
        closed=isinstance(last, events.SessionEnd),
        paused=isinstance(last, events.SessionPause),
        prepared_only=replay_only and not counts["resume"],
        minor=counts["minor"],
        moderate=counts["moderate"],
        heavy=counts["heavy"],
        copy_requests=counts["copy"],
        cut_requests=counts["cut"],
        clipboard_command_failures=counts["failed"],
        unobserved=counts["unobserved"],
        test_attempt_ids=[name if isinstance(name, str) else None for name in observed],
    )


def _counted_as(event: Event) -> str | None:
    match event:
        case events.Edit(inserted_characters=size):
            return next((name for least, name in _EDIT_CLASSES if size >= least), None)
        case events.Clipboard():
            return event.operation
        case events.ClipboardResult():
            return event.outcome
        case events.Gap():
            return "unobserved"
        case events.Snapshot() if event.reason not in _BASELINES:
            return "unobserved"
        case events.SessionResume():
            return "resume"
    return None


def summarise_history(
    lab_id: str, sessions: list[SessionSummary], unassigned_excluded: bool
) -> EditingHistory:
    return EditingHistory(
        status="present" if any(not s.prepared_only for s in sessions) else "not_recorded",
        lab_id=lab_id,
        legacy_unassigned_excluded=unassigned_excluded,
        scope=f"Text and code under project/ and labs/{lab_id}/, without logs and results",
        sessions=sessions,
    )
