"""The record of a run. It is saved as the lab's state file, and every view is made from it."""

import math
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct, field

from practicum.grading.checks.result import CheckResult
from practicum.runner.results import Ending
from practicum.scenario.graph import Step

Status = Literal["passed", "failed", "error", "not_run"]
Mode = Literal["full", "continued", "single-case", "running"]


class SeenMessage(Struct, omit_defaults=True):
    role: str
    content: str
    #: Its tool calls, or the id of the call that it answers.
    note: str = ""
    #: The request that this one goes on from had it too.
    repeated: bool = False


class SeenExchange(Struct, omit_defaults=True):
    """A request and its outcome as the server saw them, shortened for reading."""

    settings: str
    messages: list[SeenMessage]
    #: Messages left out of the middle of a long request.
    omitted: int = 0
    reply: SeenMessage | None = None
    #: The refusal or scripted fault that it got.
    problem: str = ""
    #: Its place among the step's requests, of which only the first and last few are kept.
    number: int = 0
    #: The thread that it belongs to, unless that is the step's plain reply; or "side call".
    thread: str = ""
    #: When it came and when it was answered, in seconds from the step's first event.
    at: float = 0.0
    until: float = 0.0
    #: Of the request and of its reply.
    tokens: tuple[int, int] = (0, 0)
    #: How many messages it leaves out, of the request that it goes on from.
    dropped: int = 0
    #: If it is a retry, the seconds since the failure.
    waited: float | None = None


class SeenCall(Struct, omit_defaults=True):
    """A tool that the lab ran, a question to the user, or the use of another service."""

    service: str
    asked: str
    result: str = ""
    failed: bool = False
    at: float = 0.0


class Totals(Struct, frozen=True, omit_defaults=True):
    """Of a whole step, however little of it is kept."""

    requests: int = 0
    calls: int = 0
    tokens: tuple[int, int] = (0, 0)


class StepResult(Struct, kw_only=True):
    id: str
    title: str
    scored: bool
    status: Status
    score: float
    possible: float
    carried_forward: bool = False
    checks: list[CheckResult] = field(default_factory=list)
    #: What went wrong before the checks could pass, such as a crash. These carry no marks.
    causes: list[CheckResult] = field(default_factory=list)
    hidden: bool = False
    verified_at: str | None = None
    attempt_id: str | None = None
    warnings: list[str] = field(default_factory=list)
    assessment_inputs: dict[str, str] = field(default_factory=dict)
    path: list[str] = field(default_factory=list)
    worker: Ending | None = None
    conversation: list[SeenExchange] = field(default_factory=list)
    calls: list[SeenCall] = field(default_factory=list)
    totals: Totals = Totals()
    #: What the program showed the user during the step.
    printed: str = ""
    failure_artifacts: list[str] = field(default_factory=list)
    infrastructure_error: str | None = None

    @property
    def graded(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def misconceptions(self) -> list[str]:
        named = (failure.misconception for failure, _ in self.failures())
        return list(dict.fromkeys(filter(None, named)))

    def failures(self) -> list[tuple[CheckResult, list[CheckResult]]]:
        """Root causes first, each with the checks that failed only because of it."""
        failed = [check for check in self.checks if not check.passed]
        roots = [*self.causes, *(check for check in failed if check.caused_by is None)]
        return [(root, [check for check in failed if check.caused_by == root.id]) for root in roots]


def unmarked(step: Step, status: Status, infrastructure_error: str | None = None) -> StepResult:
    return StepResult(
        id=step.id,
        title=step.title,
        scored=step.points > 0,
        status=status,
        score=0.0,
        possible=step.points,
        hidden=step.hidden,
        infrastructure_error=infrastructure_error,
    )


class Score(Struct, frozen=True):
    earned: float
    possible: float
    #: Points of steps that are left out of both figures.
    ungraded: float
    complete: bool

    @classmethod
    def of(cls, steps: Iterable[StepResult]) -> "Score":
        steps = list(steps)
        graded = [step for step in steps if step.graded]
        return cls(
            math.fsum(step.score for step in graded),
            math.fsum(step.possible for step in graded),
            math.fsum(step.possible for step in steps if not step.graded),
            len(graded) == len(steps),
        )

    def __str__(self) -> str:
        points = f"{self.earned:.2f} / {self.possible:.2f}"
        if not self.complete:
            return f"{points} (incomplete: {self.ungraded:.2f} more not graded)"
        return f"{points} ({100 * self.earned / self.possible:.2f}%)" if self.possible else points


class RunRecord(Struct, kw_only=True):
    """Fields have defaults where the record of an unfinished run lacks them."""

    schema_version: Literal[1] = 1
    attempt_id: str
    mode: Mode
    generated_at: str = ""
    package_version: str = ""
    lab_id: str
    suite_title: str = ""
    scenario_id: str = ""
    scenario_version: str = ""
    scenario_digest: str = ""
    scenario_file_digest: str = ""
    scenario_path: str = ""
    seed: int | None = None
    harness_name: str | None = None
    harness_digest: str | None = None
    assessment_inputs: dict[str, str] = field(default_factory=dict)
    submission_ready: bool = False
    recovered_logs: list[Any] = field(default_factory=list)
    submission_artifacts: list[str] = field(default_factory=list)
    submit_source: bool = False
    hidden_points: float = 0.0
    conversation_log_required: bool = False
    submission_digests: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    steps: dict[str, StepResult] = field(default_factory=dict)

    @property
    def score(self) -> Score:
        return Score.of(self.steps.values())
