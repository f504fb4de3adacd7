"""From a run's score, the sheet and the late policy to each student's mark, with its working."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from practicum.classroom.names import folded
from practicum.classroom.results import (
    ClassResults,
    LatePolicy,
    Mark,
    MarkLine,
    StudentResult,
    figure,
)
from practicum.classroom.sheet import HandMarks

_DAY = 86_400


def share_within_groups(
    students: list[StudentResult], entries: Mapping[str, HandMarks]
) -> tuple[dict[str, HandMarks], list[str]]:
    """Each member gets the group's submission, rubric points and extension, or keeps their own.

    Returns each student's entries, and the groups that handed in more than one submission.
    """
    shared = {student.id: entries.get(student.id) or HandMarks() for student in students}
    groups: dict[str, list[StudentResult]] = defaultdict(list)
    for student in students:
        student.group = shared[student.id].group or student.group
        if student.group:
            groups[folded(student.group)].append(student)
    unclear = []
    for members in groups.values():
        handed_in = {m.submission.id: m for m in members if m.submission}
        if len(handed_in) > 1:
            unclear += [members[0].group] * any(not member.submission for member in members)
            continue
        rows = [shared[member.id] for member in members]
        for member, own in zip(members, rows, strict=True):
            for author in handed_in.values():
                member.submission, member.marking = author.submission, author.marking
            shared[member.id] = _with_blanks_filled(own, rows)
    return shared, unclear


def _with_blanks_filled(own: HandMarks, group: list[HandMarks]) -> HandMarks:
    def agreed(mine: float | None, values: Iterable[float | None]) -> float | None:
        given = {value for value in values if value is not None}
        return given.pop() if mine is None and len(given) == 1 else mine

    names = {name for row in group for name in row.rubric}
    rubric = {n: agreed(own.rubric.get(n), (row.rubric.get(n) for row in group)) for n in names}
    return replace(
        own,
        rubric={name: points for name, points in rubric.items() if points is not None},
        days_late=agreed(own.days_late, (row.days_late for row in group)),
        extension=agreed(own.extension, (row.extension for row in group)),
    )


def work_out(results: ClassResults, student: StudentResult, hand: HandMarks) -> Mark:
    days = _days_late(results.late_policy, student, hand)
    is_late = bool(days) or (days is None and _is_called_late(student))
    mark = Mark(rubric=hand.rubric, comment=hand.comment, late=is_late)
    if student.marking and student.score is not None:
        _add_up(results, student.score, student.marking.possible, mark)
        _take_penalty(results, days, hand.extension, mark)
    if hand.override is not None:
        mark.value, mark.waits_for = hand.override * results.out_of, ""
        mark.how.append(MarkLine("Set by the instructor", figure(mark.value)))
    mark.value = mark.value and round(mark.value, 2)
    return mark


def _add_up(results: ClassResults, score: float, possible: float, mark: Mark) -> None:
    mark.how.append(MarkLine("Tests", f"{figure(score)} of {figure(possible)}"))
    for criterion in results.rubric:
        points = mark.rubric.get(criterion.id)
        earned = "not marked yet, out" if points is None else figure(points)
        label = criterion.title or criterion.id
        mark.how.append(MarkLine(label, f"{earned} of {figure(criterion.points)}"))
    if blank := [item.id for item in results.rubric if item.id not in mark.rubric]:
        mark.waits_for = f"rubric points ({', '.join(blank)})"
        return
    earned_points = score + math.fsum(mark.rubric.values())
    total = possible + results.rubric_points
    mark.value = earned_points / total * results.out_of if total else 0.0
    if figure(total) != figure(results.out_of):
        label = f"{figure(earned_points)} of {figure(total)}, scaled to {figure(results.out_of)}"
        mark.how.append(MarkLine(label, figure(mark.value)))


def _days_late(policy: LatePolicy, student: StudentResult, hand: HandMarks) -> int | None:
    """Days that were begun, after any extension. None if that is not known."""
    submission, said = student.submission, student.person.seconds_late if student.person else None
    if submission is None:
        return 0
    if hand.days_late is not None:
        seconds = hand.days_late * _DAY
    elif policy.due and submission.handed_in:
        seconds = (submission.handed_in - policy.due).total_seconds() - 60 * policy.grace_minutes
    elif said:
        seconds = said - 60 * policy.grace_minutes
    else:
        is_undated = policy.due and submission.layout == "brightspace"
        return None if is_undated or _is_called_late(student) else 0
    return max(0, math.ceil(seconds / _DAY - (hand.extension or 0)))


def _is_called_late(student: StudentResult) -> bool:
    """By an LMS that does not say how late."""
    in_worksheet = student.person is not None and student.person.seconds_late == 0
    return in_worksheet or (student.submission is not None and student.submission.late)


def _take_penalty(
    results: ClassResults, days: int | None, extension: float | None, mark: Mark
) -> None:
    policy = results.late_policy
    if extension:
        mark.how.append(MarkLine("Extension", _days(extension)))
    if days == 0 or not policy.penalty:
        return
    is_one_day_enough = mark.late and policy.cap <= policy.penalty
    if days is None and (extension or policy.grace_minutes or not is_one_day_enough):
        mark.value = None
        mark.waits_for = " and ".join(filter(None, (mark.waits_for, "days late")))
    elif mark.value is not None:
        percent = min(policy.cap, policy.penalty * (days or 1))
        lost = min(mark.value, results.out_of * percent / 100)
        label = f"{_days(days)} late" if days else "Late"
        label += f" ({figure(percent)}% of {figure(results.out_of)})"
        mark.how.append(MarkLine(label, f"-{figure(lost)}"))
        mark.value -= lost


def _days(count: float) -> str:
    return f"{figure(count)} day{'s' * (count != 1)}"
