"""Finds a lab's recordings in the three places that editors have kept them, and merges them."""

import re
from pathlib import Path
from typing import NamedTuple

from practicum.submission.history.replay import SET_ASIDE, read_recording
from practicum.submission.history.summary import (
    EditingHistory,
    summarise_history,
    summarise_session,
)
from practicum.submission.members import Member, check_total, read_member
from practicum.support.errors import PracticumError
from practicum.support.files import MIB
from practicum.workspace.paths import Lab, Workspace

FOLDER = "editing-history"
MAX_RECORDINGS = 1000
MAX_HISTORY_BYTES = 15 * MIB
_CURRENT = "recording.jsonl"
_LEGACY_NAME = re.compile(r"[A-Za-z0-9_-]+\.jsonl")


class History(NamedTuple):
    summary: EditingHistory
    recordings: list[Member]


def collect_history(workspace: Workspace, lab: Lab) -> History:
    older = workspace.checked(workspace.control / "recordings")
    kept: dict[str, Member] = {}
    sessions = []
    for name, path in _places(workspace, lab, older / lab.id):
        member = read_member(workspace, f"{FOLDER}/{name}", path, SET_ASIDE, SET_ASIDE)
        session = summarise_session(name, read_recording(member.data, lab.id, member.source))
        earlier = kept.get(session.session_id)
        if earlier and earlier.data.startswith(member.data):
            continue
        if rival := earlier or next((m for m in kept.values() if m.name == member.name), None):
            message = f"{member.source} disagrees with {rival.source}, which is used instead."
            raise PracticumError(message, SET_ASIDE)
        kept[session.session_id] = member
        sessions.append(session)
        check_total([*kept.values()], MAX_HISTORY_BYTES, "The recordings")
    unassigned = any(older.glob("[!.]*.jsonl"))
    return History(summarise_history(lab.id, sessions, unassigned), [*kept.values()])


def has_recordings(workspace: Workspace) -> bool:
    """For any lab. If not, the student's editor records nothing, and they need not hear of it."""
    recent = workspace.root.glob(f"labs/*/logs/*{_CURRENT}")
    return any(recent) or any(workspace.control.glob("recordings/*/*.jsonl"))


def _places(workspace: Workspace, lab: Lab, older: Path) -> list[tuple[str, Path]]:
    """Each recording's name in the ZIP and its path, in reading order."""
    recent = (workspace.checked(lab.logs / name) for name in (_CURRENT, f"{lab.id}-{_CURRENT}"))
    places = [(_CURRENT, path) for path in recent if path.exists()]
    prefix = "legacy/" if places else ""
    for path in sorted(workspace.checked(older).glob("[!.]*.jsonl")):
        if not _LEGACY_NAME.fullmatch(path.name):
            fix = "Rename it with only letters, digits, '_' and '-', or move it elsewhere."
            raise PracticumError(f"{workspace.relative(path)} is not a recording's name.", fix)
        places.append((prefix + path.name, path))
    if len(places) > MAX_RECORDINGS:
        message = f"{workspace.relative(older)} holds more than {MAX_RECORDINGS:,} recordings."
        raise PracticumError(message, "Move the oldest ones elsewhere.")
    return places
