"""What a submission says of itself: its score, write-up and history. None of it changes a mark."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

import practicum.workspace
from practicum.classroom.downloads.items import Item
from practicum.classroom.results import Claim, EditCounts, figure
from practicum.classroom.source_text import shortened, text_of
from practicum.submission.evaluation import is_unanswered
from practicum.submission.manifest import MANIFEST, Manifest
from practicum.submission.members import MAX_ARCHIVE_BYTES, MAX_MEMBER_BYTES
from practicum.submission.state import SUMMARY
from practicum.support.errors import PracticumError
from practicum.workspace.inputs import file_digest

WORKSPACE_FILES = Path(practicum.workspace.__file__).with_name("starter")
MAX_WRITE_UPS = 20
MAX_WRITE_UP_CHARACTERS = 50_000
_REPORTED_SCORE = re.compile(rb"## Score\s+\*\*(\d{1,9}(?:\.\d+)?) / (\d{1,9}(?:\.\d+)?)")
_NAMED_FILES = 3
_WRITE_UP = re.compile(r"(?i)(^|/)[^/]*(evaluation|write.?up|report|reflection|answers)[^/]*$")
_NO_WRITE_UP = re.compile(rf"(?i)(^|/)(\.|(sim_agents|handout|license)\b|{re.escape(SUMMARY)})")


class Documents(NamedTuple):
    claim: Claim | None
    #: Markdown, by each file's path in the upload.
    write_ups: dict[str, str]
    history: EditCounts | None = None
    harness_name: str | None = None


def read_documents(groups: list[list[Item]]) -> Documents:
    """Each group is the files of one ZIP, or the loose ones."""
    write_ups: dict[str, str] = {}
    for group in groups:
        write_ups = write_ups | {n: t for n, t in _write_ups(group).items() if n not in write_ups}
    for claim, manifest in map(read_claim, groups):
        if manifest:
            return Documents(claim, write_ups, _history(manifest), manifest.harness_name)
        if claim:
            return Documents(claim, write_ups)
    return Documents(None, write_ups)


def read_claim(items: list[Item]) -> tuple[Claim | None, Manifest | None]:
    manifests = [item.name for item in items if item.name.rpartition("/")[2] == MANIFEST]
    if not manifests:
        return None, None
    root = min(manifests, key=len).removesuffix(MANIFEST)
    files = {item.name.removeprefix(root): item for item in items if item.name.startswith(root)}
    try:
        manifest = msgspec.json.decode(_read(files[MANIFEST]), type=Manifest)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return Claim(faults=["Its manifest cannot be read."]), None
    return _claim(manifest, files), manifest


def _claim(manifest: Manifest, files: dict[str, Item]) -> Claim:
    claim = Claim(name=manifest.student_name[:120], lab_digest=manifest.scenario_digest[:80] or "?")
    if scores := manifest.scores:
        claim.earned, claim.possible = scores.earned, scores.possible
        claim.steps = {name: step.score for name, step in scores.steps.items()}
        if abs(sum(claim.steps.values()) - scores.earned) > 0.01:
            claim.faults.append("Its steps do not add up to its total.")
    # A ZIP from cit-course-tools states its score only in the report.
    if SUMMARY in files and (found := _REPORTED_SCORE.search(_read(files[SUMMARY]))):
        earned, possible = map(float, found.groups())
        if scores is None:
            claim.earned, claim.possible = earned, possible
        elif abs(earned - scores.earned) > 0.01:
            said = f"{figure(earned)} and its manifest {figure(scores.earned)}"
            claim.faults.append(f"Its report says {said}.")
            claim.earned = max(earned, scores.earned)
    if manifest.test_mode != "full":
        claim.faults.append("It is not from a full test run.")
    claim.faults += _hash_faults(manifest, files)
    return claim


def _hash_faults(manifest: Manifest, files: dict[str, Item]) -> list[str]:
    listed = {file.name: file.sha256 for file in manifest.files}
    present = [name for name in listed if name in files]
    if sum(files[name].size for name in present) > MAX_ARCHIVE_BYTES:
        return ["It is larger than packaging allows."]
    kinds = {
        "Changed": [name for name in present if file_digest(_read(files[name])) != listed[name]],
        "Removed": [name for name in listed if name not in files],
        "Added": [name for name in files if name not in listed and name != MANIFEST],
    }
    return [f"{kind} since packaging: {_few(names)}." for kind, names in kinds.items() if names]


def _few(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED_FILES} more" if len(names) > _NAMED_FILES else ""
    return ", ".join(name[:100] for name in names[:_NAMED_FILES]) + more


def _write_ups(items: list[Item]) -> dict[str, str]:
    """Markdown at the top of the upload or of its project, and any that is named as a write-up."""
    top = min((item.name.count("/") for item in items), default=0)
    texts: dict[str, str] = {}
    for item in sorted(items, key=lambda item: not _WRITE_UP.search(item.name)):
        folder = "/" + item.name.rpartition("/")[0]
        on_top = item.name.count("/") == top or folder.endswith("/project")
        is_markdown = item.name.lower().endswith((".md", ".markdown"))
        wanted = (on_top or _WRITE_UP.search(item.name)) and not _NO_WRITE_UP.search(item.name)
        if is_markdown and wanted and len(texts) < MAX_WRITE_UPS:
            text = text_of(item.name, data := _read(item))
            is_blank = item.name.lower().endswith("evaluation.md") and is_unanswered(data)
            if text.strip() and text not in _our_own_texts() and not is_blank:
                texts[item.name] = shortened(text, MAX_WRITE_UP_CHARACTERS)
    return texts


@cache
def _our_own_texts() -> set[str]:
    return {text_of(file.name, file.read_bytes()) for file in WORKSPACE_FILES.glob("*.md")}


def _history(manifest: Manifest) -> EditCounts | None:
    recorded = manifest.editing_history.sessions if manifest.editing_history else []
    counts = [
        (1, s.minor, s.moderate, s.heavy, s.copy_requests + s.cut_requests, s.unobserved)
        for s in recorded
        if not s.prepared_only
    ]
    return EditCounts(*map(sum, zip(*counts, strict=True))) if counts else None


def _read(item: Item) -> bytes:
    with suppress(PracticumError):
        return item.read() if item.size <= MAX_MEMBER_BYTES else b""
    return b""
