"""A test that came in several versions is never marked against one key."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from practicum.quiz.flaws.findings import listed, some
from practicum.quiz.questions.marking import named_option
from practicum.quiz.responses.sheets.choices import canonical, is_same_answer
from practicum.quiz.responses.sheets.layout import Headed
from practicum.quiz.responses.sheets.marks import parse_mark
from practicum.quiz.responses.sheets.pairing import NOT_SHOWN, Cells
from practicum.quiz.responses.sheets.tabs import AnswerTable
from practicum.quiz.responses.sheets.unnamed_versions import refuse_unnamed_versions
from practicum.support.errors import PracticumError

_ONE_AT_A_TIME = "analyse one at a time, as in --test-version {} with that version's key or quiz."


class Version(NamedTuple):
    name: str
    correction: str
    """The options that correct its key, up to the `4=C`."""
    rows: list[int]


def only_version(table: AnswerTable, version: str) -> AnswerTable:
    kept = [at for at, s in enumerate(table.students) if s.version == version.strip().upper()]
    if not kept:
        names = sorted({student.version for student in table.students} - {""})
        fix = f"It has: {some(names)}." if names else "Head a column Version, or leave this out."
        raise PracticumError(f"The sheet has no version '{version}'.", fix)
    return table.only(kept)


def with_version_key(
    table: AnswerTable, version: str, number: int, answers: Sequence[str]
) -> AnswerTable:
    """Those who sat this version are marked again on one question. The others keep their marks."""
    only_version(table, version)
    item = next((item for item in table.items if item.number == number), None)
    if item is None:
        raise PracticumError(f"There is no question {number} to correct.", "Check its number.")
    if item.responses is None or item.keys is None:
        raise PracticumError(
            f"Correcting version {version} alone needs a sheet with its answers and keys.",
            f"Add a row named KEY for each version, or {_ONE_AT_A_TIME.format(version)}",
        )
    keys, points = list(item.keys), list(item.points or ())
    marks = filter(None, map(parse_mark, set(points)))
    worth = item.worth or max((m.worth or m.points or 0 for m in marks), default=0) or 1
    for at, (student, cell) in enumerate(zip(table.students, item.responses, strict=True)):
        if student.version == version.strip().upper() and keys[at].strip(" -\0"):
            right = [answer for answer in answers if is_same_answer(cell, answer)]
            keys[at] = (right or answers)[0]
            if points and (mark := parse_mark(points[at])) and mark.points is not None:
                points[at] = str(worth * bool(right))
    wanted = item.wanted and item.wanted._replace(is_overruled=True)
    changed = replace(item, keys=keys, points=points or None, wanted=wanted)
    return replace(table, items=[changed if other is item else other for other in table.items])


def versions_apart(table: AnswerTable, corrected: Collection[int]) -> list[Version]:
    """Empty if all sat the same test. An error if some would be marked by the wrong key."""
    if _is_in_words(table):
        return []
    by_version = _rows_by([student.version for student in table.students])
    versions = _differing(table, by_version)
    if versions and corrected:
        raise PracticumError(
            f"Question {min(corrected)} has a key of its own in each version of the test.",
            f"Say which you mean, as in {versions[0].correction}{min(corrected)}=C.",
        )
    if len(by_version) > 1:
        _check_keys(table, by_version)
    elif "" in by_version and not any(item.is_scored for item in table.items):
        refuse_unnamed_versions(table.students, table.items)
    return versions


def _differing(table: AnswerTable, by_version: dict[str, list[int]]) -> list[Version]:
    have_own_keys = any(
        has_several_keys(c) or (c.wanted and c.wanted.is_overruled) for c in table.items
    )
    has_keys = all(item.keys is not None for item in table.items)
    if len(by_version) > 1 and (have_own_keys or not has_keys):
        how = "--correct {}:" if has_keys else "--test-version {} --correct "
        return [Version(f"version {n}", how.format(n), rows) for n, rows in by_version.items()]
    by_tab = _rows_by([student.sheet.tab for student in table.students])
    tabs = [Version(f"the tab {n}", f'--tab "{n}" --correct ', rows) for n, rows in by_tab.items()]
    return tabs if tabs[1:] and have_own_keys else []


def version_caution(versions: list[Version]) -> str:
    if not versions:
        return ""
    return (
        f"The test came in several forms: {listed([version.name for version in versions[:20]])}. "
        "Each is marked by its own key, and checked for a wrong key. The other figures put them "
        "together by question number. If the questions were in different orders, or to see who "
        "chose each option, analyse one at a time with --test-version or --tab."
    )


def _rows_by(names: list[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = defaultdict(list)
    for at, name in enumerate(names):
        rows[name].append(at)
    return dict(sorted(rows.items()))


def _check_keys(table: AnswerTable, versions: dict[str, list[int]]) -> None:
    names = listed([name or "(blank)" for name in sorted(versions)][:20])
    advice = _ONE_AT_A_TIME.format(
        max(versions, key=lambda name: (bool(name), len(versions[name])))
    )
    if not all(item.is_scored for item in table.items):
        raise PracticumError(
            f"The sheet holds test versions {names}, but not a key for each.",
            f"Add a row named KEY for each version, or {advice} If all sat the same test, rename "
            "that column or tab.",
        )
    firsts = [rows[0] for rows in versions.values()]
    if not any(all(_agrees(item, at) for item in table.items) for at in firsts):
        raise PracticumError(
            f"The sheet holds test versions {names}, and your key matches none of them.",
            f"Leave your key out, or {advice} To correct one version's key, write --correct A:4=C.",
        )


def overruled_keys(table: AnswerTable) -> list[int]:
    """The questions for which the teacher gives one key, and the sheet another."""
    return [c.number for c in table.items if not has_several_keys(c) and not _agrees(c, 0)]


def has_several_keys(item: Cells) -> bool:
    return len({canonical(key) for key in set(item.keys or ())} - {"", "-", NOT_SHOWN}) > 1


def _is_in_words(table: AnswerTable) -> bool:
    """Answers in words, under the questions' own text, mean the same in every version."""
    cells = {cell for item in table.items for cell in (item.responses or ())[:50]}
    return table.headed is Headed.BY_TEXT and sum(len(c) > 1 for c in cells) > len(cells) / 2


def _agrees(item: Cells, student: int) -> bool:
    if not item.wanted or item.wanted.is_overruled:
        return True
    if item.keys is None or not (own := item.keys[student].strip(" \0")):
        return True
    if (question := item.wanted.question) and question.has_one_key:
        return named_option(own, question.options) == question.key_index
    return bool(question) or canonical(own) == canonical(item.wanted.key)
