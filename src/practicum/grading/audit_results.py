"""What an audit of a lab found."""

from typing import Literal

from msgspec import Struct, field

from practicum.grading.results import StepResult


class Trial(Struct):
    """One real run of the reference or the starter."""

    seed: int
    earned: float
    possible: float
    failed_steps: list[StepResult]


class Verdict(Struct):
    """What the lab makes of one simulated student."""

    id: str
    name: str
    outcome: Literal["caught", "slips-through", "does-not-apply"]
    caught_by: list[str]
    line_to_add: str | None = None
    #: The first step in which the mistake shows, if it shows in any.
    add_to_step: str | None = None
    needs_version_2: bool = False


class Audit(Struct):
    title: str
    reference: list[Trial]
    starter: Trial | None = None
    #: Empty unless the reference passes, since the students are made from it.
    students: list[Verdict] = field(default_factory=list)

    @property
    def reference_passes(self) -> bool:
        return not any(trial.failed_steps for trial in self.reference)

    @property
    def starter_falls_short(self) -> bool:
        return self.starter is None or self.starter.earned < self.starter.possible

    @property
    def holes(self) -> list[Verdict]:
        return [student for student in self.students if student.outcome == "slips-through"]

    @property
    def passed(self) -> bool:
        return self.reference_passes and self.starter_falls_short and not self.holes
