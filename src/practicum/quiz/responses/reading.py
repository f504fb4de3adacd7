"""A class's marked answers, from a sheet and whatever the teacher says about it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from practicum.quiz.flaws.findings import some
from practicum.quiz.questions.model import Quiz
from practicum.quiz.responses.columns import Column, Marker
from practicum.quiz.responses.keys import corrected, wanted_from
from practicum.quiz.responses.sheets.marks import holds_marks
from practicum.quiz.responses.sheets.pairing import NOT_SHOWN, Cells
from practicum.quiz.responses.sheets.rows import Attempt, Respondent, counted_attempts, has_time
from practicum.quiz.responses.sheets.tabs import AnswerTable, read_answer_table
from practicum.quiz.responses.sheets.versions import (
    Version,
    only_version,
    overruled_keys,
    version_caution,
    versions_apart,
    with_version_key,
)
from practicum.support.errors import PracticumError, Problem

MAX_QUESTIONS = 1000


@dataclass(frozen=True)
class Reading:
    """How to read a sheet. `analyze_answers` says what each field means."""

    omitted: Collection[str]
    not_shown: Collection[str]
    marks: bool
    tab: str | None
    version: str | None
    attempt: Attempt | None
    correct: Mapping[int, Sequence[str]]
    correct_in: Mapping[tuple[str, int], Sequence[str]]
    """The corrections that hold for one version only."""
    drop: Collection[int]


@dataclass(frozen=True)
class MarkedClass:
    columns: list[Column]
    students: list[Respondent]
    absent: list[Respondent]
    repeats: int
    """How many rows are a student's further attempts."""
    notes: list[str]
    cautions: list[str]
    problems: list[Problem]
    versions: list[tuple[Version, list[Column]]]
    """Each version's own answers, where a test came in several."""


def read_class(path: Path, against: Quiz | Sequence[str], how: Reading) -> MarkedClass:
    """`against` is empty for a sheet that holds its own key or marks."""
    wanted, item_count = wanted_from(against)
    table = read_answer_table(path, wanted, item_count, how.tab)
    notes = list(table.notes)
    if missing := sorted({item.number for item in wanted} - {c.number for c in table.items}):
        notes.append(f"No column answers these questions, which are left out: {_some(missing)}.")
    for (version, number), answers in how.correct_in.items():
        table = with_version_key(table, version, number, answers)
        notes.append(
            f"In version {version}, the key of question {number} is now {' or '.join(answers)}."
        )
    has_other_versions = len({student.version for student in table.students}) > 1
    if how.version:
        table = only_version(table, how.version)
    table = replace(table, items=_as_asked(table.items, how, notes))
    doubtful = [item for item in table.items if item.points is None]
    if doubtful and (how.marks or holds_marks(doubtful, table.students, how.omitted)):
        notes.append("The sheet holds marks, so options are not analysed.")
        table = replace(table, items=[_as_marks(item) for item in table.items])
    versions = versions_apart(table, how.correct)
    cautions = [version_caution(versions), _shuffle_caution(table)]
    if overruled := set(overruled_keys(table)) - set(how.correct):
        notes.append(
            f"Your key is used, though the sheet has another, for question {_some(overruled)}."
        )
    marker = Marker(table, how.omitted, set(how.correct), bool(versions))
    columns = marker.columns()
    rekeyed = {*overruled, *marker.marked_again} - set(how.correct)
    if has_other_versions and len(rekeyed) > max(2, len(columns) / 3):
        raise PracticumError(
            f"Your key differs from the sheet's own in {len(rekeyed)} of {len(columns)} questions, "
            "so it seems to belong to another version.",
            "Give this version's quiz or key, or leave yours out.",
        )
    earned = np.nansum([column.credits * column.worth for column in columns], axis=0)
    if not (how.correct or how.correct_in or how.drop or marker.marked_again):
        cautions.append(_totals_caution(table.students, earned.tolist()))
    kept = counted_attempts(table.students, earned.tolist(), how.attempt or "first")
    people = [student.person for student in table.students if student.person]
    repeats = len(people) - len(set(people))
    if len(kept) < len(table.students):
        left = [table.students[at].place for at in sorted({*range(len(earned))} - {*kept})]
        notes.append(
            f"Only each student's {how.attempt or 'first'} attempt counts (see --attempt). "
            f"Left out: row {some(left)}."
        )
        if how.attempt != "best" and not has_time(table.students[0]):
            cautions.append(
                "The sheet has no attempt numbers, and no dates that can be read, so each "
                "student's attempts are taken in the order of the rows. Check that this is right."
            )
    has_marks = np.sum([column.shown for column in columns], axis=0)
    rows = np.array(kept)[has_marks[kept] > 0]
    columns = _shown_to_someone([column.only(rows) for column in columns], notes)
    apart = [(v, _version_columns(table, v, set(rows.tolist()), how, notes)) for v in versions]
    return MarkedClass(
        columns,
        [table.students[at] for at in rows.tolist()],
        table.absent,
        repeats,
        notes + marker.notes,
        list(filter(None, cautions)),
        sorted(marker.problems),
        apart,
    )


def _version_columns(
    table: AnswerTable, version: Version, counted: set[int], how: Reading, notes: list[str]
) -> list[Column]:
    """By the sheet's own key or marks, since a quiz file describes only one version."""
    own = table.only([at for at in version.rows if at in counted])
    own = replace(own, items=[replace(item, wanted=None) for item in own.items])
    if not (own.students and any(item.responses for item in own.items)):
        return []
    try:
        columns = Marker(own, how.omitted, set(), False).columns()
    except PracticumError as error:
        notes.append(f"No wrong key was looked for in {version.name}: {error.message}")
        return []
    return [column for column in columns if column.shown.any()]


def _as_marks(item: Cells) -> Cells:
    return item if item.points else replace(item, responses=None, points=item.responses)


def _some(numbers: Collection[int]) -> str:
    return some([str(number) for number in sorted(numbers)])


def _as_asked(items: list[Cells], how: Reading, notes: list[str]) -> list[Cells]:
    """Without the dropped questions, and with the corrected keys."""
    numbers = {item.number for item in items}
    if unknown := {*how.drop, *how.correct} - numbers:
        fix = f"The sheet's questions are numbered from {min(numbers)} to {max(numbers)}."
        raise PracticumError(f"There is no question {min(unknown)} to drop or correct.", fix)
    if not 0 < (count := len(numbers - set(how.drop))) <= MAX_QUESTIONS:
        message = f"There are {count:,} questions; an analysis takes 1 to {MAX_QUESTIONS:,}."
        raise PracticumError(message, "Give only the questions that the class sat.")
    notes += [f"Dropped: question {_some(how.drop)}."] * bool(how.drop)
    codes = {code.strip().casefold() for code in ("not shown", *how.not_shown)}
    kept = []
    for item in (item for item in items if item.number not in how.drop):
        if answers := how.correct.get(item.number):
            notes.append(f"The key of question {item.number} is now {' or '.join(answers)}.")
            item = replace(item, wanted=corrected(item.number, item.wanted, answers))
        kept.append(_without(item, codes))
    return kept


def _without(item: Cells, codes: set[str]) -> Cells:
    """With each cell that holds one of these codes read as a question that was not shown."""
    found = {
        cell for cell in {*item.tally, *(item.points or ())} if cell.strip().casefold() in codes
    }
    if not found:
        return item
    responses, points = (
        cells and [NOT_SHOWN if cell in found else cell for cell in cells]
        for cells in (item.responses, item.points)
    )
    return replace(item, responses=responses, points=points)


def _shown_to_someone(columns: list[Column], notes: list[str]) -> list[Column]:
    missing = {column.number: int(np.isnan(column.credits).sum()) for column in columns}
    kept = [column for column in columns if missing[column.number] < len(column.credits)]
    if not kept:
        raise PracticumError("No answer in the sheet has a mark.", "Mark them, and export again.")
    if unmarked := missing.keys() - {column.number for column in kept}:
        notes.append(f"Nobody has a mark for these, which are left out: {_some(unmarked)}.")
    if partly := [column.number for column in kept if missing[column.number]]:
        notes.append(
            f"Not every student was shown, or has a mark for, question {_some(partly)}. "
            "Those students are left out of its figures, and it is left out of their scores."
        )
    return kept


def _shuffle_caution(table: AnswerTable) -> str:
    for item in table.items:
        question, cells = item.wanted and item.wanted.question, set((item.responses or ())[:50])
        letters = {cell.strip().upper() for cell in cells} - {""}
        if not (question and question.is_shuffled and letters):
            continue
        if letters <= set(question.letters) - set(question.options):
            return (
                "The quiz file shuffles its options, but the sheet holds letters. They are read in "
                "the file's order. If students saw another, export their answers as text."
            )
    return ""


def _totals_caution(students: Sequence[Respondent], earned: Sequence[float]) -> str:
    """The sheet's own totals may be on another scale, but should be in proportion to ours."""
    pairs = [(s, s.total, e) for s, e in zip(students, earned, strict=True) if s.total is not None]
    if not (ratios := [total / ours for _, total, ours in pairs if ours and total]):
        return ""
    scale = float(np.median(ratios))
    slack = 0.02 + 0.01 * max(abs(total) for _, total, _ in pairs)
    differing = [s.place for s, total, ours in pairs if abs(total - ours * scale) > slack]
    return (
        f"The sheet's own totals do not agree with these marks, in row {some(differing)}. Its key "
        "or its points may differ. If so, give --quiz, or export each question's marks."
    ) * bool(differing)
