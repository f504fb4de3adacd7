"""What is known of each student once a class has been graded. Every class view is made from it."""

import math
from typing import Literal

from msgspec import Struct, field

from practicum.grading.results import Status

#: Only "graded" carries a mark. An "error" is ours or the set-up's, and is tried again.
Standing = Literal["graded", "no-source", "unreadable", "error"]
_ROUNDING = 0.006


class StepMark(Struct, frozen=True, array_like=True, gc=False):
    status: Status
    score: float


class Claim(Struct, kw_only=True):
    """What a packaged ZIP says of itself."""

    name: str = ""
    lab_digest: str = ""
    earned: float | None = None
    possible: float | None = None
    steps: dict[str, float] = field(default_factory=dict)
    #: Ways in which the ZIP contradicts itself.
    faults: list[str] = field(default_factory=list)

    def faults_for(self, lab_digests: frozenset[str]) -> list[str]:
        other_lab = self.lab_digest and self.lab_digest not in lab_digests
        return ["It was tested against a different lab file."] * bool(other_lab) + self.faults


class History(Struct, frozen=True):
    """Sums over the sessions that the student's editor recorded."""

    sessions: int
    minor: int
    moderate: int
    heavy: int
    copies: int
    unobserved: int


class Marking(Struct, kw_only=True):
    standing: Standing
    reason: str = ""
    seed: int | None = None
    steps: dict[str, StepMark] = field(default_factory=dict)
    misconceptions: list[str] = field(default_factory=list)
    #: A module that the harness imports and the class's Python lacks.
    missing_module: str = ""
    claim: Claim | None = None
    evaluation: str = ""
    history: History | None = None

    @property
    def score(self) -> float | None:
        graded = self.standing == "graded"
        return math.fsum(mark.score for mark in self.steps.values()) if graded else None


class Student(Struct, kw_only=True):
    id: str
    name: str
    late: bool
    attempts: int
    #: The feedback page, from the output folder.
    page: str
    marking: Marking

    @property
    def status(self) -> str:
        return self.marking.standing + " (late)" * self.late


class LabStep(Struct, frozen=True):
    id: str
    title: str
    points: float
    hidden: bool


class ClassResults(Struct, kw_only=True):
    title: str
    steps: list[LabStep]
    #: Of the instructor's copy and of the students'.
    lab_digests: frozenset[str]
    students: list[Student]
    #: How the class was graded, and what the instructor must see to.
    facts: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def possible(self) -> float:
        return math.fsum(step.points for step in self.steps)

    @property
    def visible_possible(self) -> float:
        return math.fsum(step.points for step in self.steps if not step.hidden)

    @property
    def graded(self) -> list[Student]:
        return [student for student in self.students if student.marking.standing == "graded"]

    def visible_score(self, marking: Marking) -> float:
        """On the steps that the student could run: what a claim is comparable with."""
        return math.fsum(marking.steps[step.id].score for step in self.steps if not step.hidden)

    def is_disputed(self, marking: Marking) -> bool:
        """The regrade does not bear out what the ZIP says."""
        claim = marking.claim
        if claim is None or marking.standing != "graded":
            return False
        pairs = (claim.earned, self.visible_score(marking)), (claim.possible, self.visible_possible)
        differs = any(said is not None and abs(said - true) > _ROUNDING for said, true in pairs)
        return differs or bool(claim.faults_for(self.lab_digests))
