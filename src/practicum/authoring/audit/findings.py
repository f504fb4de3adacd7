"""Sets each simulated student on the lab, and says what that shows and what to change."""

import math
from functools import cached_property
from typing import Literal

from practicum.authoring.audit.agent_mistakes import AGENT_MISTAKES
from practicum.authoring.audit.chat_mistakes import CHAT_MISTAKES
from practicum.authoring.audit.edits import Edit, Mistake, StepContext
from practicum.authoring.audit.order import shares_replies_by_order, threads_reversed
from practicum.authoring.audit.recovery_mistakes import RECOVERY_MISTAKES
from practicum.authoring.audit.reference import ReferenceRun, marked_only
from practicum.authoring.audit.replay import Replay
from practicum.authoring.audit.results import Audit, RightStudent, WrongStudent, share
from practicum.authoring.audit.styles import STYLES
from practicum.authoring.audit.unfairness import why_it_loses
from practicum.grading.misconceptions import catalogue
from practicum.grading.plan import plan
from practicum.grading.trace import StepTrace
from practicum.scenario.graph import Step

MISTAKES = CHAT_MISTAKES | RECOVERY_MISTAKES | AGENT_MISTAKES


class _Seed:
    """The reference's trace on one seed, and what its steps earn when it is played unedited."""

    def __init__(self, run: ReferenceRun, practice: ReferenceRun) -> None:
        self.scenario = run.scenario
        self.steps = run.steps(practice)
        self.points = math.fsum(step.points for step in plan(run.scenario))
        unedited = Replay(self.steps, lambda part, at: part)
        self.unedited = unedited.outcomes(tries_guesses=False)
        #: Guessing a side call's answer takes many plays, so it is done only for a reference that
        #: needs it, and for right students.
        self.needs_guesses = any(one.result.status != "passed" for one in self.unedited.values())
        if self.needs_guesses:
            self.unedited = unedited.outcomes(tries_guesses=True)

    @cached_property
    def marked(self) -> list[tuple[StepTrace, StepContext]]:
        return marked_only(self.steps)


class _Attempt:
    def __init__(self, seed: _Seed, edit: Edit, *, is_right: bool = False) -> None:
        self.replay = Replay(seed.steps, edit)
        guesses = is_right or seed.needs_guesses
        outcomes = self.replay.outcomes(tries_guesses=guesses) if self.replay.changed else {}
        losses = {
            name: seed.unedited[name].result.score - outcome.result.score
            for name, outcome in outcomes.items()
        }
        #: The steps in which it lost marks.
        self.failed = {name: outcomes[name] for name, loss in losses.items() if loss > 0}
        self.cost = share(math.fsum(losses[name] for name in self.failed), seed.points)


def simulate(audit: Audit, runs: list[ReferenceRun]) -> None:
    """`runs` begins with the lab's own seed. Marks are given on others, where it has any."""
    practice, *unseen = runs
    is_seeded = practice.scenario.variables or practice.scenario.random_faults
    seeds = [_Seed(run, practice) for run in unseen[: None if is_seeded else 1] or runs]
    audit.students = [_wrong_student(name, seeds) for name in MISTAKES]
    audit.right_students = [*filter(None, (_right_student(name, seeds[0]) for name in STYLES))]
    steps = (at.step.id for part, at in seeds[0].steps if shares_replies_by_order(part))
    audit.order_dependent_steps = [*dict.fromkeys(steps)]


def _wrong_student(name: str, seeds: list[_Seed]) -> WrongStudent:
    mistake, title, seed = MISTAKES[name], catalogue()[name].name, seeds[0]
    attempts = [_Attempt(one, mistake.edit) for one in seeds]
    if not (caught := [attempt for attempt in attempts if attempt.failed]):
        return _uncaught(name, mistake, seed)
    least = min(caught, key=lambda attempt: attempt.cost)
    varies: list[Literal["seed", "order"]] = []
    if len({attempt.cost for attempt in attempts}) > 1:
        varies.append("seed")
    if _varies_with_order(seed, mistake.edit, attempts[0]):
        varies.append("order")
    student = WrongStudent(name, title, "caught", [*least.failed], least.cost, varies)
    if student.is_cheap:
        result = max((item.result for item in least.failed.values()), key=lambda one: one.possible)
        kinds = (f"[{check.kind}]" for check in result.checks if not check.passed and check.kind)
        student.make_dearer(result, seed.points, next(kinds, None))
        student.needs_version_2 = _is_fixed_format(seed)
    return student


def _varies_with_order(seed: _Seed, edit: Edit, attempt: _Attempt) -> bool:
    def reordered(part: StepTrace, at: StepContext) -> StepTrace:
        return edit(threads_reversed(part, at), at)

    has_threads = any(len(at.step.threads) > 1 for _, at in seed.steps)
    return has_threads and _Attempt(seed, reordered).cost != attempt.cost


def _is_fixed_format(seed: _Seed) -> bool:
    """It scripts every request, and has no key for side calls, points or required checks."""
    return seed.scenario.policy.refuses_mismatches


def _uncaught(name: str, mistake: Mistake, seed: _Seed) -> WrongStudent:
    entry, changed = catalogue()[name], Replay(seed.marked, mistake.edit).changed
    places = [
        (part, at)
        for part, at in seed.marked
        if at.step.id in changed or mistake.is_possible(part, at)
    ]
    if not places:
        return WrongStudent(name, entry.name, "does-not-apply")
    own_line = entry.catch_v1 if _is_fixed_format(seed) else entry.catch
    line = own_line or entry.catch
    places.sort(key=lambda place: not mistake.is_possible(*place))
    steps = (at.step for _, at in places if at.step.id in changed and _can_take(at.step, line))
    return WrongStudent(
        name,
        entry.name,
        "slips-through" if any(mistake.is_taught(*place) for place in places) else "not-checked",
        line_to_add=line,
        add_to_step=next((step.id for step in steps), None),
        needs_version_2=own_line is None,
    )


def _can_take(step: Step, line: str) -> bool:
    """A step must carry points, and cannot ask for the whole history if it limits the context."""
    return bool(step.points) and not (step.context_limit and "history: true" in line)


def _right_student(name: str, seed: _Seed) -> RightStudent | None:
    style = STYLES[name]
    attempt = _Attempt(seed, style.edit, is_right=True)
    if not attempt.failed:
        return RightStudent(name, style.name, "full-marks") if attempt.replay.changed else None
    step_id, outcome = next(iter(attempt.failed.items()))
    step = next(step for step in plan(seed.scenario) if step.id == step_id)
    return RightStudent(
        name,
        style.name,
        "refused" if _is_fixed_format(seed) else "loses-marks",
        attempt.cost,
        step_id,
        why_it_loses(step, outcome, attempt.replay.origins),
    )
