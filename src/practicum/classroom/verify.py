"""`practicum verify`: whether ZIPs agree with themselves and the lab. That is not proof."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from practicum.classroom.documents import read_claim
from practicum.classroom.downloads import Attempt, open_download
from practicum.classroom.downloads.items import MAX_UPLOAD_BYTES, items_in
from practicum.classroom.results import Claim, figure
from practicum.grading.plan import plan
from practicum.scenario.graph import Scenario
from practicum.submission.manifest import MANIFEST
from practicum.support.archives import open_zip
from practicum.support.errors import PracticumError
from practicum.support.tables import Cell

_NOT_PACKAGED = "It has no manifest, so `practicum package` did not make it."


class Verified(NamedTuple):
    id: str
    name: str
    claim: Claim
    problems: list[str]


def verify(lab: Scenario, paths: Sequence[Path], released: frozenset[str]) -> Iterator[Verified]:
    """Each path is a student's ZIP, a folder of them, or a bulk download."""
    totals = [sum(s.points for s in plan(lab) if both or not s.hidden) for both in (False, True)]
    for path in paths:
        for student, name, claim in _claims(path):
            problems = claim.faults_for(released | {lab.digest})
            if claim.earned is None or claim.possible is None:
                problems = problems or ["It states no score."]
            elif min(abs(claim.possible - total) for total in totals) > 0.01:
                problems.append(f"It is out of {figure(claim.possible)}, not {figure(totals[0])}.")
            elif not 0 <= claim.earned <= claim.possible + 0.01:
                problems.append("Its score is not a possible one.")
            yield Verified(student, name or claim.name, claim, problems)


def verified_rows(lab: Scenario, verified: Sequence[Verified]) -> Iterator[list[Cell]]:
    steps = [step.id for step in plan(lab) if not step.hidden]
    yield ["id", "name", "self_reported_score", "possible", "status", "problems", *steps]
    for student, name, claim, problems in verified:
        numbers = claim.earned, claim.possible, *map(claim.steps.get, steps)
        earned, possible, *by_step = (None if n is None else figure(n) for n in numbers)
        status = "self-reported" + " (has problems)" * bool(problems)
        yield [student, name, earned, possible, status, " ".join(problems), *by_step]


def _claims(path: Path) -> Iterator[tuple[str, str, Claim]]:
    try:
        with open_download(path) as download:
            for attempt in download.attempts:
                yield attempt.submission.id, attempt.submission.name, _claim(attempt)
    except PracticumError as error:
        if not path.is_file():
            raise
        yield path.stem, "", Claim(faults=[str(error)])


def _claim(attempt: Attempt) -> Claim:
    if any(file.name == MANIFEST for file in attempt.files):
        return read_claim(attempt.files)[0] or Claim()
    for file in attempt.files:
        if file.name.lower().endswith(".zip") and file.size <= MAX_UPLOAD_BYTES:
            try:
                with open_zip(io.BytesIO(file.read()), file.name) as archive:
                    if claim := read_claim(items_in(archive))[0]:
                        return claim
            except PracticumError as error:
                return Claim(faults=[str(error)])
    return Claim(faults=[_NOT_PACKAGED])
