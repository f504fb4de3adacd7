"""What an audit of a lab found."""

import math
from typing import Literal

from msgspec import Struct, field

from practicum.grading.results import StepResult

#: Shares of a lab's points.
LEAST_COST = 0.1
MOST_FOR_A_STARTER = 0.2


def share(part: float, whole: float) -> float:
    """Rounded, so that a tenth is not found to be under a tenth."""
    return round(part / whole, 9) if whole else 0.0


class Trial(Struct):
    """One real run of a program."""

    seed: int
    earned: float
    possible: float
    failed_steps: list[StepResult]

    @property
    def cost(self) -> float:
        return share(self.possible - self.earned, self.possible)


class Solution(Struct):
    """One of the author's own, in right/ or wrong/."""

    name: str
    is_right: bool
    trials: list[Trial]

    @property
    def worst(self) -> Trial:
        """The trial that is furthest from what it should be."""
        return next(filter(self._is_amiss, self.trials), None) or min(
            self.trials, key=lambda trial: trial.cost
        )

    @property
    def passed(self) -> bool:
        return not self._is_amiss(self.worst)

    @property
    def varies(self) -> bool:
        return len({trial.cost for trial in self.trials}) > 1

    def _is_amiss(self, trial: Trial) -> bool:
        if self.is_right:
            return bool(trial.failed_steps)
        return trial.cost < LEAST_COST or not all(step.graded for step in trial.failed_steps)


class WrongStudent(Struct):
    """What the lab makes of the reference with one mistake."""

    id: str
    name: str
    #: A mistake that costs nothing slips through if the lab is about it, and else is not checked.
    outcome: Literal["caught", "slips-through", "not-checked", "does-not-apply"]
    caught_by: list[str] = []
    #: The least share of the points that it lost.
    cost: float = 0.0
    varies_with: list[Literal["seed", "order"]] = []
    #: What would catch it, or make it cost enough.
    line_to_add: str | None = None
    #: None if it takes a new step.
    add_to_step: str | None = None
    needs_version_2: bool = False

    @property
    def is_cheap(self) -> bool:
        return self.outcome == "caught" and self.cost < LEAST_COST

    def make_dearer(self, failed: StepResult, points: float, required: str | None) -> None:
        """Advises how the mistake can cost all of this step, and enough of the lab's `points`."""
        lines = [f"required: {required}"] if failed.score and required else []
        lost = 1.0 if lines else 1 - failed.score / failed.possible
        if share(lost * failed.possible, points) < LEAST_COST:
            others = points - failed.possible
            lines.append(f"points: {math.ceil(LEAST_COST * others / max(lost - LEAST_COST, 0.01))}")
        self.add_to_step, self.line_to_add = failed.id, ", ".join(lines)


class RightStudent(Struct):
    """What the lab makes of the reference in another style."""

    id: str
    name: str
    #: A lab that takes only the requests that it scripts has refused it, as its format must.
    outcome: Literal["full-marks", "loses-marks", "refused"]
    cost: float = 0.0
    #: The first step in which it lost marks, and what in the lab causes that.
    step: str | None = None
    cause: str | None = None


class Audit(Struct):
    title: str
    reference: list[Trial]
    starter: Trial | None = None
    #: The rest are empty unless the reference passes, since all are made from it.
    solutions: list[Solution] = field(default_factory=list)
    students: list[WrongStudent] = field(default_factory=list)
    right_students: list[RightStudent] = field(default_factory=list)
    order_dependent_steps: list[str] = field(default_factory=list)

    @property
    def reference_passes(self) -> bool:
        return not any(trial.failed_steps for trial in self.reference)

    @property
    def starter_falls_short(self) -> bool:
        return self.starter is None or self.starter.earned < self.starter.possible

    @property
    def holes(self) -> list[WrongStudent]:
        return [student for student in self.students if student.outcome == "slips-through"]

    @property
    def faults(self) -> list[str]:
        """Any one of them fails the audit."""
        unfair = sum(student.outcome == "loses-marks" for student in self.right_students)
        amiss = ", ".join(solution.name for solution in self.solutions if not solution.passed)
        found = {
            "The reference does not pass, so no students were simulated.": (
                not self.reference_passes
            ),
            "The starter already earns full marks.": not self.starter_falls_short,
            f"These do not get the marks that they should: {amiss}.": amiss,
            f"{len(self.holes)} simulated student(s) earn full marks in spite of their mistake.": (
                self.holes
            ),
            f"{unfair} simulated student(s) lose marks for a right program.": unfair,
        }
        return [text for text, holds in found.items() if holds]

    @property
    def remarks(self) -> list[str]:
        """What is worth an author's look, and may be just as they meant it."""
        found = []
        starter = share(self.starter.earned, self.starter.possible) if self.starter else 0.0
        if MOST_FOR_A_STARTER < starter < 1:
            found.append(
                f"The starter earns {starter:.0%}, which is over a fifth. Move points from the "
                "steps that it passes to the others."
            )
        found += [
            f"The mark of {solution.name} varies with the seed."
            for solution in self.solutions
            if solution.varies
        ]
        found += [
            f"In step {step}, separate requests get the replies in the order in which they arrive. "
            "So a program that sends them in another order may get another mark. Give each its own "
            "thread."
            for step in self.order_dependent_steps
        ]
        for what, words in (("seed", "the seed"), ("order", "the order of the threads")):
            if names := [student.name for student in self.students if what in student.varies_with]:
                found.append(f"The mark varies with {words} for: {'; '.join(names)}.")
        if names := [item.name for item in self.right_students if item.outcome == "refused"]:
            found.append(
                "This lab refuses any request that it does not script, which version 2 does not. "
                f"So these right students lose marks: {'; '.join(names)}."
            )
        return found

    @property
    def passed(self) -> bool:
        return not self.faults
