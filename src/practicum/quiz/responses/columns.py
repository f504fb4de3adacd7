"""From a sheet's cells to what each student answered and earned. Importing this loads numpy."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from practicum.quiz.flaws.findings import some
from practicum.quiz.questions.model import FULL, Kind, Question
from practicum.quiz.questions.text import as_exported, has_figure
from practicum.quiz.responses.irt import Floats
from practicum.quiz.responses.sheets import choices, marks
from practicum.quiz.responses.sheets.choices import (
    BLANK,
    BLANKS,
    UNREAD,
    Scheme,
    canonical,
)
from practicum.quiz.responses.sheets.layout import Headed, Wanted
from practicum.quiz.responses.sheets.pairing import NOT_SHOWN, Cells
from practicum.quiz.responses.sheets.rows import Respondent
from practicum.quiz.responses.sheets.tabs import AnswerTable
from practicum.quiz.responses.sheets.versions import has_several_keys
from practicum.support.errors import InvalidFile, PracticumError, Problem

Integers = NDArray[np.intp]

_CODES_FOR_BLANK = {"0", "8", "9", "99", "999", "-1", "-9", "-99"}
_DOUBLE_MARK = re.compile(r"\*|[a-j](?:[a-j]|(?:[,;/ ]{1,2}[a-j])+)", re.IGNORECASE)
_NO_OPTIONS = Scheme((), (), (), {})


@dataclass(frozen=True)
class Column:
    number: int
    id: str
    question: Question | None
    scheme: Scheme
    worth: float
    choices: Integers
    """For each student, the position of their answer in the scheme, or BLANK."""
    credits: Floats
    """For each student, the share of the points earned. NaN if it was not shown, or not marked."""
    key: str

    def only(self, kept: Integers) -> "Column":
        return replace(self, choices=self.choices[kept], credits=self.credits[kept])

    @property
    def shown(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.credits)

    def chose(self, option: int) -> NDArray[np.bool_]:
        """Who picked, ticked or typed one of the question's own options."""
        return np.isin(self.choices, self.scheme.answers_with(option)) & self.shown


class Marker:
    """`notes` and `problems` gather what the teacher should know about the reading."""

    def __init__(
        self, table: AnswerTable, omitted: Collection[str], corrected: set[int], is_mixed: bool
    ) -> None:
        """`is_mixed` says that a letter stands for another option in each version of the test."""
        self._is_mixed = is_mixed
        self.notes: list[str] = []
        self.problems: list[Problem] = []
        self.marked_again: list[int] = []
        self._table, self._corrected = table, corrected
        self._omitted = omitted
        self._blanks = {canonical(code) for code in omitted}
        self._guessed_worth = False
        self._usual_worth = 0.0
        """For a question on which nobody earned anything."""

    def columns(self) -> list[Column]:
        items = self._table.items
        tallies = {item.number: item.tally_without(self._omitted) for item in items}
        points = {item.number: self._points(item) for item in items if item.points is not None}
        tops = [np.nan_to_num(given).max() for given, _ in points.values()]
        self._usual_worth = float(mode([top for top in tops if top > 0] or [0]))
        wanted = {c.number: self._wanted(c, points.get(c.number)) for c in items}
        schemes = self._schemes([w for w in wanted.values() if w], tallies)
        columns = [
            self._column(c, wanted[c.number], schemes.get(c.number), points.get(c.number))
            for c in items
        ]
        if self._guessed_worth:
            self.notes.append(
                "Each question is taken to be worth the most that anyone earned on it."
            )
        if self.marked_again:
            numbers = some(list(map(str, self.marked_again)))
            self.notes.append(f"Marked again by your key, which is not the sheet's: {numbers}.")
        return columns

    def _points(self, item: Cells) -> tuple[Floats, float | None]:
        """What the sheet gave each student, and what it says that the question is worth."""
        cells, read, worths = item.points or (), {}, []
        for cell in set(cells):
            mark = marks.Mark(None) if canonical(cell) in self._blanks else marks.parse_mark(cell)
            if mark is None:
                student = self._table.students[cells.index(cell)]
                message = f"'{cell[:60]}' is not a mark, in question {item.number}."
                fix = (
                    "Give a number. If it means that the answer has no mark yet, pass it to "
                    "--not-shown. If it means a blank, pass it to --omitted."
                )
                raise InvalidFile([Problem(student.sheet.name, student.row.number, message, fix)])
            # A dash is Moodle's unanswered question. An empty cell is one that was not asked.
            is_missing = cell.strip().casefold() in (*marks.UNGRADED, NOT_SHOWN) or (
                not cell.strip() and (item.responses is not None or item.worth is not None)
            )
            read[cell] = np.nan if is_missing else mark.points or 0.0
            worths.append(mark.worth or 0)
        points = np.array([read[cell] for cell in cells])
        if item.responses and (waiting := {cell for cell in read if cell.strip().startswith("--")}):
            # Google Forms writes this for an answer that nobody has marked yet.
            pairs = zip(cells, item.responses, strict=True)
            points[[cell in waiting and bool(answer.strip()) for cell, answer in pairs]] = np.nan
        return points, item.worth or max(worths) or None

    def _wanted(self, item: Cells, points: tuple[Floats, float | None] | None) -> Wanted | None:
        """The one key that the answers are read against, if there is one."""
        question = item.wanted and item.wanted.question
        has_no_one_key = self._is_mixed or has_several_keys(item) or _needs_its_marks(question)
        if item.responses is None or has_no_one_key:
            if item.number in self._corrected or not item.is_scored:
                raise PracticumError(
                    f"Question {item.number} cannot be marked from this sheet and one key.",
                    "Export answers and marks together, or leave it out with --drop.",
                )
            return None
        if item.wanted:
            return item.wanted
        if key := _sheets_key(item):
            return Wanted(item.number, key)
        if points is None:
            fix = "Use --quiz FILE or --key A,C,B, or add a row named KEY. For points, add --marks."
            if self._table.headed is Headed.OTHERWISE:
                fix += " No column is headed Q1 or the like, so check that it holds each answer."
            message = f"The sheet holds no key and no marks for question {item.number}."
            raise PracticumError(message, fix)
        earned = np.nan_to_num(points[0])
        best = earned >= FULL * (points[1] or earned.max() or 1)
        right = Counter(r.strip() for r, ok in zip(item.responses, best, strict=True) if ok)
        first, *others = [answer for answer, _ in right.most_common() if answer] or [""]
        return Wanted(item.number, first, None, tuple(others), is_inferred=True)

    def _schemes(self, wanted: list[Wanted], tallies: dict[int, Counter[str]]) -> dict[int, Scheme]:
        schemes = choices.read_schemes(wanted, [tallies[item.number] for item in wanted])
        # Scanners write a blank as a number that is no option, such as 8 or 99.
        chosen = {canonical(c) for s in schemes.values() for c, at in s.meanings.items() if at >= 0}
        found = set()
        for scheme in (
            schemes.values() if all(len(c) == 1 and c.isdecimal() for c in chosen) else ()
        ):
            for cell, at in scheme.meanings.items():
                if at == UNREAD and canonical(cell) in _CODES_FOR_BLANK:
                    scheme.meanings[cell] = BLANK
                    found.add(canonical(cell))
        if found:
            self.notes.append(f"Read as a blank, since it is no option: {some(sorted(found))}.")
        return schemes

    def _column(
        self,
        item: Cells,
        wanted: Wanted | None,
        scheme: Scheme | None,
        points: tuple[Floats, float | None] | None,
    ) -> Column:
        question = item.wanted and item.wanted.question
        if (
            points
            and question
            and not question.is_typed
            and "" in map(as_exported, question.options)
        ):
            scheme = None  # an option that is only a picture is exported as a blank
        if wanted and scheme and UNREAD in scheme.meanings.values():
            if points and question and not _is_told_apart(question):
                scheme = None  # the sheet's marks do, where its spelling of an answer is unknown
            else:
                self._report_unread(item, wanted, scheme)
        chosen, credits = self._own_marks(item, scheme)
        worth = item.worth or (question and question.points) or 1.0
        if points:
            top = float(np.nan_to_num(points[0]).max())
            self._guessed_worth |= points[1] is None and top not in (0, 1)
            worth = max(points[1] or 0, top) or self._usual_worth or worth
            is_ours = scheme is not None and item.wanted is not None
            given = points[0] / worth
            credits = self._reconciled(item, chosen, credits, given) if is_ours else given
        name = question.id if question else item.heading or str(item.number)
        key = (
            scheme.key_label
            if scheme
            else "varies"
            if has_several_keys(item)
            else _sheets_key(item)
        )
        key = key or (question.key if question else item.wanted.key if item.wanted else "–")
        return Column(
            item.number, name, question, scheme or _NO_OPTIONS, worth, chosen, credits, key
        )

    def _own_marks(self, item: Cells, scheme: Scheme | None) -> tuple[Integers, Floats]:
        cells = item.responses or item.points or ()
        if scheme:
            meanings = dict.fromkeys(item.tally, BLANK) | {NOT_SHOWN: UNREAD}
            meanings |= {cell: at for cell, at in scheme.meanings.items() if at >= 0}
            chosen = np.fromiter(map(meanings.get, cells), np.intp, len(cells))
            return np.maximum(chosen, BLANK), np.array([*scheme.credits, np.nan, 0])[chosen]
        plain = {cell: canonical(cell) for cell in {*cells, *(item.keys or ())}}
        blanks = BLANKS | self._blanks | {NOT_SHOWN}
        chosen = np.array([BLANK if plain[cell] in blanks else 0 for cell in cells])
        pairs = list(zip(cells, item.keys or cells, strict=True))
        credits = {
            (cell, key): choices.is_same_answer(cell, key)
            for cell, key in set(pairs)
            if cell != NOT_SHOWN and plain[key] not in blanks
        }
        return chosen, np.array([credits.get(pair, np.nan) for pair in pairs], float)

    def _reconciled(self, item: Cells, chosen: Integers, ours: Floats, given: Floats) -> Floats:
        """The sheet's marks stand, with its partial credit, unless the teacher's key is another."""
        is_marked = ~np.isnan(given)
        right_by_us = set(chosen[(ours >= FULL) & is_marked].tolist())
        right_by_sheet = set(chosen[given >= FULL].tolist()) - {BLANK}
        question = item.wanted and item.wanted.question
        has_options = not question or question.kind in (Kind.CHOICE, Kind.MULTI_SELECT)
        is_other_key = not right_by_us & right_by_sheet and (
            right_by_us or (right_by_sheet and has_options)
        )
        credits = np.where(is_marked | (chosen == BLANK), given, ours)
        if is_other_key or item.number in self._corrected:
            credits = np.where(np.isnan(credits), np.nan, ours)
        else:
            credits = np.where(np.isin(chosen, list(right_by_us - right_by_sheet)), ours, credits)
        if not np.allclose(credits[is_marked], given[is_marked]):
            self.marked_again.append(item.number)
        return credits

    def _report_unread(self, item: Cells, wanted: Wanted, scheme: Scheme) -> None:
        """A few stray marks are blanks. Many mean that the sheet does not fit the questions."""
        pairs = zip(self._table.students, item.responses or (), strict=True)
        unread = [(who, cell) for who, cell in pairs if scheme.meanings.get(cell) == UNREAD]
        answered = sum(scheme.meanings.get(cell, BLANK) != BLANK for cell in item.responses or ())

        def problems(found: list[tuple[Respondent, str]], fix: str) -> list[Problem]:
            return [
                Problem(
                    who.sheet.name,
                    who.row.number,
                    f"'{cell[:60]}' is not an option of question {item.number}.",
                    fix,
                )
                for who, cell in found
            ]

        strange = [(who, cell) for who, cell in unread if not _DOUBLE_MARK.fullmatch(cell.strip())]
        if len(strange) > max(2, answered / 10) or len(unread) > answered / 2:
            check = (
                "Check that the options are worded as they were when the class sat the quiz"
                if wanted.question
                else "Write the key as the answers are written, or give --quiz"
            )
            fix = (
                f"{len(unread)} cells are like it. {check}. If it is a blank, pass it to --omitted."
            )
            raise InvalidFile(problems((strange or unread)[:1], fix))
        self.problems += problems(unread, "It counts as a blank. If it was mistyped, correct it.")


def _sheets_key(item: Cells) -> str:
    return next((key.strip() for key in item.keys or () if key.strip(" -\0")), "")


def _is_told_apart(question: Question) -> bool:
    """Whether an export's text is sure to name one of its options."""
    names = set(map(as_exported, question.options)) - {""}
    return (
        question.kind is Kind.CHOICE
        and len(names) == len(question.options)
        and not any(map(has_figure, question.options))
    )


def _needs_its_marks(question: Question | None) -> bool:
    return question is not None and question.kind is Kind.CALCULATED
