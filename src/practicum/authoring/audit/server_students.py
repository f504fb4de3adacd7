"""Sets the simulated students who write an MCP server on a lab's cases."""

import math

from practicum.authoring.audit.reference import ReferenceRun
from practicum.authoring.audit.results import WrongStudent, share
from practicum.authoring.audit.server_mistakes import SERVER_MISTAKES, PlayedCase
from practicum.grading.mcp_server.judge import judge_case
from practicum.grading.misconceptions import catalogue
from practicum.grading.plan import plan
from practicum.grading.results import StepResult


def server_students(runs: list[ReferenceRun]) -> list[WrongStudent]:
    """`runs` begins with the lab's own seed. Marks are given on the others."""
    practice, *unseen = runs
    return [_student(name, unseen or runs, practice) for name in SERVER_MISTAKES]


def _failed(name: str, run: ReferenceRun, practice: ReferenceRun) -> list[StepResult]:
    results = []
    for step in plan(run.scenario):
        if step.server:
            played = PlayedCase(step.server, run.traces[step.id], practice.traces[step.id])
            results.append(judge_case(step, SERVER_MISTAKES[name].edit(played)))
    return [result for result in results if result.score < result.possible]


def _lost(results: list[StepResult]) -> float:
    return math.fsum(result.possible - result.score for result in results)


def _student(name: str, runs: list[ReferenceRun], practice: ReferenceRun) -> WrongStudent:
    entry, steps = catalogue()[name], plan(practice.scenario)
    attempts = [_failed(name, run, practice) for run in runs]
    if not any(attempts):
        is_called = any(step.server and step.server.calls for step in steps)
        slips = SERVER_MISTAKES[name].is_taught and is_called
        return WrongStudent(
            name,
            entry.name,
            "slips-through" if slips else "not-checked",
            line_to_add=entry.catch,
            add_to_step=next((step.id for step in steps if step.server and step.points), None),
        )
    failed, points = min(filter(None, attempts), key=_lost), math.fsum(s.points for s in steps)
    student = WrongStudent(
        name, entry.name, "caught", [result.id for result in failed], share(_lost(failed), points)
    )
    if len({share(_lost(attempt), points) for attempt in attempts}) > 1:
        student.varies_with = ["seed"]
    if student.is_cheap:
        student.make_dearer(max(failed, key=lambda result: result.possible), points, "true")
    return student
