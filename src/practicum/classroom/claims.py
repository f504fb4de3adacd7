"""What a ZIP says of itself: its score, evaluation and history. None of it changes a mark."""

import re
from contextlib import suppress
from typing import NamedTuple

import msgspec

from practicum.classroom.downloads.items import Item
from practicum.classroom.pages.report import figure
from practicum.classroom.results import Claim, History
from practicum.submission.evaluation import is_unanswered
from practicum.submission.manifest import MANIFEST, Manifest
from practicum.submission.members import MAX_ARCHIVE_BYTES, MAX_MEMBER_BYTES
from practicum.submission.state import SUMMARY
from practicum.support.errors import PracticumError
from practicum.support.files import decode_text
from practicum.workspace.inputs import file_digest

MAX_EVALUATION_CHARACTERS = 20_000
_REPORTED_SCORE = re.compile(rb"## Score\s+\*\*(\d{1,9}(?:\.\d+)?) / (\d{1,9}(?:\.\d+)?)")
_NAMED_FILES = 3


class Papers(NamedTuple):
    claim: Claim | None = None
    evaluation: str = ""
    history: History | None = None
    harness_name: str | None = None


def read_papers(items: list[Item]) -> Papers:
    manifests = [item.name for item in items if item.name.rpartition("/")[2] == MANIFEST]
    root = min(manifests, key=len, default="").removesuffix(MANIFEST)
    files = {item.name.removeprefix(root): item for item in items if item.name.startswith(root)}
    if not manifests:
        return Papers(evaluation=_evaluation(files))
    try:
        manifest = msgspec.json.decode(_read(files[MANIFEST]), type=Manifest)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return Papers(Claim(faults=["Its manifest cannot be read."]), _evaluation(files))
    claim = _claim(manifest, files)
    return Papers(claim, _evaluation(files), _history(manifest), manifest.harness_name)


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


def _evaluation(files: dict[str, Item]) -> str:
    """A whole workspace has one for each lab, so every answered one is kept."""
    texts = {}
    for name in [name for name in files if name.rpartition("/")[2].lower() == "evaluation.md"][:20]:
        with suppress(PracticumError):
            if not is_unanswered(data := _read(files[name])):
                texts[name] = decode_text(data, name).strip()
    text = "\n\n".join(f"[{name}]\n" * (len(texts) > 1) + texts[name] for name in texts)
    cut = "\n[The rest is in the submission.]" * (len(text) > MAX_EVALUATION_CHARACTERS)
    return text[:MAX_EVALUATION_CHARACTERS] + cut


def _history(manifest: Manifest) -> History | None:
    recorded = manifest.editing_history.sessions if manifest.editing_history else []
    counts = [
        (1, s.minor, s.moderate, s.heavy, s.copy_requests + s.cut_requests, s.unobserved)
        for s in recorded
        if not s.prepared_only
    ]
    return History(*map(sum, zip(*counts, strict=True))) if counts else None


def _read(item: Item) -> bytes:
    with suppress(PracticumError):
        return item.read() if item.size <= MAX_MEMBER_BYTES else b""
    return b""
