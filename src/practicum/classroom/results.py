"""What is known of each student once a class has been graded. Every class view is made from it."""

import math
from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from practicum.grading.results import Status
from practicum.scenario.common import Criterion

#: Only "graded" carries a score. An "error" is ours or the set-up's, and is tried again.
Standing = Literal["graded", "no-source", "unreadable", "error"]
_ROUNDING = 0.006


def figure(points: float) -> str:
    """At most two decimals, as gradebooks keep."""
    return f"{points:.2f}".rstrip("0").rstrip(".")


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


class EditCounts(Struct, frozen=True):
    """Sums over the sessions that the student's editor recorded."""

    sessions: int
    minor: int
    moderate: int
    heavy: int
    copies: int
    unobserved: int


class Marking(Struct, kw_only=True):
    """What running one submission showed."""

    standing: Standing
    reason: str = ""
    seed: int | None = None
    steps: dict[str, StepMark] = field(default_factory=dict)
    #: The points of the lab as it was at that run.
    possible: float = 0.0
    misconceptions: list[str] = field(default_factory=list)
    #: A module that the program imports, and that is neither installed nor handed in.
    missing_module: str = ""
    claim: Claim | None = None
    history: EditCounts | None = None

    @property
    def score(self) -> float | None:
        graded = self.standing == "graded"
        return math.fsum(mark.score for mark in self.steps.values()) if graded else None


class HandIn(Struct, frozen=True, kw_only=True):
    """What a download says of one student's, or one group's, latest attempt."""

    id: str
    name: str = ""
    layout: str = "folder"
    #: The LMS calls it late.
    late: bool = False
    handed_in: datetime | None = None
    attempts: int = 1
    #: The name in the download under which the LMS takes feedback back.
    return_as: str = ""


class Person(Struct, frozen=True, kw_only=True):
    """A row of a gradebook or a roster."""

    row: int
    #: What this LMS calls the person.
    id: str
    name: str
    #: Other things by which a file may be named for them.
    logins: tuple[str, ...] = ()
    group: str = ""
    #: What the lab's column holds for them. Empty if that is no mark.
    entered: str = ""
    seconds_late: float | None = None

    @property
    def is_excused(self) -> bool:
        return self.entered.upper() == "EX"


class ClassList(Struct, kw_only=True):
    """The people of a gradebook or a roster, kept for later runs that do not name the file."""

    lms: str
    people: list[Person]


class LatePolicy(Struct, frozen=True):
    due: datetime | None = None
    #: Percent of the full mark, for each day that was begun, and at most.
    penalty: float = 0.0
    cap: float = 100.0
    grace_minutes: float = 0.0


class MarkLine(Struct, frozen=True, array_like=True):
    label: str
    value: str


class Mark(Struct, kw_only=True):
    #: On the gradebook's scale. None if there is none, or none yet.
    value: float | None = None
    how: list[MarkLine] = field(default_factory=list)
    #: What the instructor must still fill in.
    waits_for: str = ""
    #: The gradebook holds another mark, which was typed there and is kept. This is ours.
    set_aside: float | None = None
    rubric: dict[str, float] = field(default_factory=dict)
    comment: str = ""
    late: bool = False


class StudentResult(Struct, kw_only=True):
    id: str
    name: str
    person: Person | None = None
    group: str = ""
    #: Their own or their group's. Both are None if nothing was handed in.
    submission: HandIn | None = None
    marking: Marking | None = None
    mark: Mark = field(default_factory=Mark)

    @property
    def standing(self) -> str:
        return self.marking.standing if self.marking else "no-submission"

    @property
    def score(self) -> float | None:
        return self.marking.score if self.marking else None

    @property
    def status(self) -> str:
        return self.standing + " (late)" * self.mark.late

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


class LabStep(Struct, frozen=True):
    id: str
    title: str
    points: float
    hidden: bool


class ClassResults(Struct, kw_only=True):
    """Saved as class.json."""

    version: Literal[1] = 1
    lab_id: str
    title: str
    steps: list[LabStep]
    rubric: list[Criterion] = field(default_factory=list)
    #: Of the instructor's copy and of the students'.
    lab_digests: frozenset[str] = frozenset()
    #: The gradebook's scale, and the one that the instructor chose instead.
    column_points: float | None = None
    chosen_points: float | None = None
    column: str | None = None
    late_policy: LatePolicy = LatePolicy()
    strict_imports: bool = False
    #: Seconds for each step and MiB for each student, if the instructor chose them.
    timeout: float | None = None
    memory: int | None = None
    gradebook: ClassList | None = None
    roster: ClassList | None = None
    students: list[StudentResult] = field(default_factory=list)
    #: Marks and comments that we have written for each gradebook row, to tell them from typed ones.
    offered: dict[str, list[str]] = field(default_factory=dict)
    #: When marks were first written for the LMS since its latest export was saved.
    offered_at: float = 0
    #: For each marking page, a hash of all that it shows.
    page_digests: dict[str, str] = field(default_factory=dict)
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
    def rubric_points(self) -> float:
        return math.fsum(criterion.points for criterion in self.rubric)

    @property
    def out_of(self) -> float:
        return self.chosen_points or self.column_points or self.possible + self.rubric_points

    @property
    def handed_in(self) -> list[StudentResult]:
        return [student for student in self.students if student.submission]

    @property
    def graded(self) -> list[StudentResult]:
        return [student for student in self.students if student.standing == "graded"]

    def visible_score(self, marking: Marking) -> float:
        """On the steps that the student could run: what a claim is comparable with."""
        visible = (marking.steps.get(step.id) for step in self.steps if not step.hidden)
        return math.fsum(mark.score for mark in visible if mark)

    def is_disputed(self, marking: Marking | None) -> bool:
        """The regrade does not confirm what the ZIP says."""
        if marking is None or marking.standing != "graded" or (claim := marking.claim) is None:
            return False
        pairs = (claim.earned, self.visible_score(marking)), (claim.possible, self.visible_possible)
        differs = any(said is not None and abs(said - true) > _ROUNDING for said, true in pairs)
        return differs or bool(claim.faults_for(self.lab_digests))
