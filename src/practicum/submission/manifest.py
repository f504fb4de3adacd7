"""What a ZIP says about itself. The student's computer wrote it, so it is a claim, not proof."""

from typing import Literal

import msgspec
from msgspec import Struct, field

from practicum.grading.results import RunRecord, Status
from practicum.submission.history.summary import EditingHistory

MANIFEST = "submission-manifest.json"
#: Members that start with this are the student's source.
SOURCE_PREFIX = "project/"


class ListedFile(Struct, frozen=True):
    name: str
    #: Its path in the workspace, or a note if packaging made it.
    source: str
    bytes: int
    sha256: str


class StepScore(Struct, frozen=True):
    status: Status
    score: float
    possible: float


class Scores(Struct, frozen=True):
    seed: int | None
    earned: float
    possible: float
    steps: dict[str, StepScore]

    @classmethod
    def of(cls, record: RunRecord) -> "Scores":
        steps = {
            name: StepScore(step.status, step.score, step.possible)
            for name, step in record.steps.items()
        }
        return cls(record.seed, record.score.earned, record.score.possible, steps)


class Manifest(Struct, kw_only=True):
    """A manifest from cit-course-tools decodes too: it lacks `harness_name` and `scores`."""

    schema_version: Literal[1] = 1
    lab_id: str
    student_name: str
    packaged_at: str
    cit_course_tools_version: str
    test_attempt_id: str
    test_mode: str
    scenario_id: str
    scenario_version: str
    scenario_digest: str
    harness_name: str | None = None
    harness_digest: str | None = None
    files: list[ListedFile] = field(default_factory=list)
    editing_history: EditingHistory | None = None
    scores: Scores | None = None

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"
