"""Notices test versions from the answers themselves, whatever their column is called."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from practicum.quiz.responses.sheets.choices import BLANKS, canonical
from practicum.quiz.responses.sheets.pairing import NOT_SHOWN, Cells
from practicum.quiz.responses.sheets.rows import Respondent
from practicum.support.errors import PracticumError

_STUDENTS_LOOKED_AT = 600
_QUESTIONS_LOOKED_AT = 60
_MOST_VERSIONS = 8
_SMALLEST_GROUP = 4


def refuse_unnamed_versions(students: Sequence[Respondent], items: Sequence[Cells]) -> None:
    rows = range(0, len(students), math.ceil(len(students) / _STUDENTS_LOOKED_AT))
    # With only two options, a weak group looks just like one with another key.
    answers = [
        item.responses
        for item in items[:_QUESTIONS_LOOKED_AT]
        if item.responses and len({*map(canonical, item.tally)} - BLANKS - {NOT_SHOWN}) > 2
    ]
    for heading, groups in _groupings(students, rows):
        (largest, ours), *others = ((name, _tallies(answers, g)) for name, g in groups.items())
        for name, theirs in others:
            if _sat_different_tests(ours, theirs):
                raise PracticumError(
                    f"Students with '{largest}' and with '{name}' as their {heading} answered so "
                    "differently that they seem to have sat different versions of the test.",
                    "If they did, put each student's version in a column headed Version, and add "
                    "a row named KEY for each version. If all sat the same test, add a column "
                    "headed Version with A in every row.",
                )


def _groupings(
    students: Sequence[Respondent], rows: range
) -> Iterator[tuple[str, dict[str, list[int]]]]:
    """Each way in which the sheet divides the class into a few groups, the largest first."""
    ways: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at in rows:
        ways["tab"][students[at].sheet.tab].append(at)
        for heading, column in students[at].other_columns.items():
            ways[f"'{heading[:40]}'"][students[at].row.cell(column)[:40]].append(at)
    for heading, groups in ways.items():
        by_size = sorted(groups.items(), key=lambda group: -len(group[1]))
        large = {name: group for name, group in by_size if len(group) >= _SMALLEST_GROUP}
        if len(large) > 1 and len(groups) <= _MOST_VERSIONS:
            yield heading, large


def _tallies(answers: Sequence[Sequence[str]], rows: list[int]) -> list[Counter[str]]:
    tallies = [Counter[str]() for _ in answers]
    for tally, column in zip(tallies, answers, strict=True):
        for cell, count in Counter(column[at] for at in rows).items():
            if cell != NOT_SHOWN and (answer := canonical(cell)) not in BLANKS:
                tally[answer] += count
    return tallies


def _sat_different_tests(ours: list[Counter[str]], theirs: list[Counter[str]]) -> bool:
    """Each group then agrees with itself more than with the other. A weaker group does not."""
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if min(a.total(), b.total()) > 1]
    if not pairs:
        return False
    within = min(fmean(map(_agreement, group)) for group in zip(*pairs, strict=True))
    between = fmean(sum(a[x] * b[x] for x in a) / (a.total() * b.total()) for a, b in pairs)
    evidence = sum(min(a.total(), b.total()) for a, b in pairs)
    return within - between > max(0.08, 1 / math.sqrt(evidence))


def _agreement(tally: Counter[str]) -> float:
    """The chance that two students gave the same answer."""
    return sum(math.comb(count, 2) for count in tally.values()) / math.comb(tally.total(), 2)
