"""editing-history/summary.md."""

from collections.abc import Iterator

from practicum.reports.markdown import text
from practicum.submission.history.summary import EditingHistory, SessionSummary

_CAVEAT = (
    "This history is self-reported and ungraded. The student's own computer wrote it, so it "
    "proves nothing about who wrote the work. A large insertion may be a paste, a completion, "
    "an undo or a formatter."
)


def history_page(history: EditingHistory) -> str:
    blocks = [f"# Editing history: {history.lab_id}", _CAVEAT]
    blocks.append(f"- Status: `{history.status}`\n- Scope: {history.scope}")
    if history.legacy_unassigned_excluded:
        blocks.append("Older recordings that belong to no lab were left out.")
    for session in history.sessions:
        blocks += [f"## {text(session.file)}", "\n".join(f"- {fact}" for fact in _facts(session))]
    return "\n\n".join(blocks) + "\n"


def _facts(session: SessionSummary) -> Iterator[str]:
    state = "closed" if session.closed else "paused" if session.paused else "still open"
    yield f"Session: {text(session.session_id)} ({state})"
    if session.prepared_only:
        yield "Prepared for replay only: recording was never started"
    yield f"{session.events} events, from {text(session.start)} to {text(session.last_event)}"
    yield (
        f"Insertions: {session.minor} minor (2-99 characters), {session.moderate} moderate "
        f"(100-999), {session.heavy} heavy (1,000 or more)"
    )
    yield (
        f"Clipboard: {session.copy_requests} copy and {session.cut_requests} cut requests, "
        f"{session.clipboard_command_failures} failed"
    )
    yield f"Unobserved changes: {session.unobserved}"
    yield f"Test runs seen: {text(', '.join(filter(None, session.test_attempt_ids))) or 'none'}"
