"""Sets each simulated student on the lab, and says which steps catch them or what to add."""

from functools import cached_property

from practicum.authoring.audit.habits import Occasion
from practicum.authoring.audit.replay import failed_checks
from practicum.authoring.audit.students import STUDENTS, Student
from practicum.authoring.audit.traffic import Recording
from practicum.grading.audit_results import Verdict
from practicum.grading.misconceptions import catalogue
from practicum.grading.plan import plan
from practicum.scenario.graph import Scenario, Step


class Take:
    """One process of the reference, and the same process on the lab's own seed."""

    def __init__(self, recording: Recording, rehearsed: Recording) -> None:
        self.recording = recording
        self.rehearsed = rehearsed

    @cached_property
    def _baseline(self) -> set[tuple[str, str]]:
        return failed_checks(self.recording, self.recording.requests)

    def play(self, student: Student) -> tuple[set[str], set[str]]:
        """The ids of the steps in which the mistake shows, and of those that catch it."""
        recording = self.recording
        altered, shown_in = [], set()
        for step, sent in zip(recording.steps, recording.requests, strict=True):
            altered.append(student.habit(sent, Occasion(step, recording, self.rehearsed)))
            if altered[-1] != sent:
                shown_in.add(step.id)
        failed = failed_checks(recording, altered) - self._baseline if shown_in else set()
        return shown_in, {step_id for step_id, _ in failed}


def verdicts(scenario: Scenario, recordings: list[list[Recording]]) -> list[Verdict]:
    """`recordings` has the reference's processes for each seed, the lab's own seed first."""
    seeds = [[*map(Take, own, recordings[0])] for own in recordings]
    return [_verdict(name, scenario, seeds) for name in STUDENTS]


def _verdict(name: str, scenario: Scenario, seeds: list[list[Take]]) -> Verdict:
    student, entry = STUDENTS[name], catalogue()[name]
    # A step that carries no points lets the student through with full marks.
    scored = [step for step in plan(scenario) if step.points]
    shown_in: set[str] = set()
    catchers: set[str] = set()
    for takes in seeds:
        for take in takes:
            shown, caught = take.play(student)
            shown_in |= shown
            catchers |= caught
        if caught_by := [step.id for step in scored if step.id in catchers]:
            return Verdict(name, entry.name, "caught", caught_by)

    is_old = scenario.policy.refuses_mismatches
    line = (entry.catch_v1 if is_old else None) or entry.catch
    places = (step.id for step in scored if step.id in shown_in and _can_take(step, line))
    applies = shown_in or any(student.tempted(take.recording) for take in seeds[0])
    return Verdict(
        name,
        entry.name,
        "slips-through" if applies else "does-not-apply",
        caught_by=[],
        line_to_add=line,
        add_to_step=next(places, None),
        needs_version_2=is_old and not entry.catch_v1,
    )


def _can_take(step: Step, line: str) -> bool:
    """A step cannot ask for the whole history and also limit the context."""
    return not (step.context_limit and "history: true" in line)
