"""A class's real answers, one row per student. Names are passed over and never kept."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from practicum.quiz.formats import QuizFile, question_numbers
from practicum.quiz.formats.sheets import Sheet, read_sheets
from practicum.quiz.formats.typed import plain_name
from practicum.quiz.questions.model import Question, Quiz
from practicum.quiz.responses import choices, marks
from practicum.quiz.responses.choices import BLANK, BLANKS, UNREAD, Scheme, canonical
from practicum.quiz.responses.layout import Layout, Wanted, find_layout
from practicum.support.errors import InvalidFile, PracticumError, Problem
from practicum.support.tables import Row

MAX_QUESTIONS = 1000
_CODES_FOR_BLANK = {"0", "8", "9", "99", "999", "-1", "-9", "-99"}
_DOUBLE_MARK = re.compile(r"\*|[a-j](?:[a-j]|(?:[,;/ ]{1,2}[a-j])+)", re.IGNORECASE)
_NOT_A_STUDENT = re.compile(
    r"(answer )?key|(correct|right)( answers?)?|answers?|solutions?|mark scheme|median|sum"
    r"|(overall |class |group )?(average|avg|mean|totals?)|points possible"
    r"|(percent|%|number|no\.?|#|total) ?(correct|right)"
)
_ABSENT = {"", "-", "abs", "absent", "excused", "sick", "did not sit", "not submitted"}
_IDENTIFIES = re.compile(r"(student |sis |user )?id( number)?|e ?mail( address)?|user ?name")


class Column(NamedTuple):
    number: int
    id: str
    question: Question | None
    scheme: Scheme
    choices: list[int]
    """For each student, an option's position or BLANK."""


@dataclass(frozen=True)
class AnswerSheet:
    columns: list[Column]
    notes: list[str]
    problems: list[Problem]


def parse_key(key: str | Sequence[object]) -> list[str]:
    """`A,C,B`, `A C B` or `ACB`."""
    if not isinstance(key, str):
        parts = [str(part).strip() for part in key]
    elif re.search("[,;\t\n]", key):
        parts = [part.strip() for part in re.split("[,;\t\n]", key.strip(",; \t\r\n"))]
    else:
        parts = key.split()
        parts = list(parts[0]) if re.fullmatch(r"(?i)\s*[a-jt\d-]+\s*", key) else parts
    if "" in parts or not set(parts) - {"-"}:
        fix = "Give one answer per question, as in A,C,B, with - for a question to leave out."
        raise PracticumError("The key has an empty entry.", fix)
    return parts


def read_answers(
    path: Path, against: Quiz | Sequence[str], omitted: Collection[str] = ()
) -> AnswerSheet:
    """Read choices among a quiz's options, or against a key. `omitted` are codes for a blank."""
    wanted, item_count = _wanted(against)
    sheet, layout, notes = _answers_tab(path, wanted, item_count)
    if missing := [str(item.number) for item in wanted if item.number not in layout.columns]:
        notes.append(f"No column answers these questions, which are left out: {_some(missing)}.")
    wanted = [item for item in wanted if item.number in layout.columns]
    rows = _student_rows(sheet, layout, notes)
    codes = {canonical(code) for code in omitted}
    width = max(layout.columns.values()) + 1
    by_column = list(zip(*((row.cells + [""] * width)[:width] for row in rows), strict=True))
    cells = [by_column[layout.columns[item.number]] for item in wanted]
    tallies = [Counter(column) for column in cells]
    given = [Counter({c: n for c, n in t.items() if canonical(c) not in codes}) for t in tallies]
    schemes = _with_blank_codes(_schemes(given, wanted, notes), notes)
    columns, problems = [], []
    for item, scheme, column in zip(wanted, schemes, cells, strict=True):
        if UNREAD in scheme.meanings.values():
            problems += _unread_cells(sheet, rows, column, item, scheme)
        heading = layout.header.cell(layout.columns[item.number]) if layout.header else ""
        name = item.question.id if item.question else heading or str(item.number)
        meanings = dict.fromkeys(set(column), BLANK)
        meanings |= {cell: at for cell, at in scheme.meanings.items() if at >= 0}
        chosen = [meanings[cell] for cell in column]
        columns.append(Column(item.number, name, item.question, scheme, chosen))
    return AnswerSheet(columns, notes, sorted(problems))


def _schemes(columns: list[Counter[str]], wanted: list[Wanted], notes: list[str]) -> list[Scheme]:
    if marks.holds_marks(columns, wanted):
        notes.append("The sheet holds marks (1 right, 0 wrong), so options are not analysed.")
        return [marks.marks_scheme(column) for column in columns]
    read = choices.quiz_schemes if wanted[0].question else choices.key_schemes
    return read(columns, wanted)


def _wanted(against: Quiz | Sequence[str]) -> tuple[list[Wanted], int]:
    if isinstance(against, Quiz):
        numbered = zip(question_numbers(against), against.questions, strict=True)
        wanted = [Wanted(number, question.key, question) for number, question in numbered]
        item_count = against.item_count if isinstance(against, QuizFile) else len(wanted)
    else:
        wanted = [Wanted(number, key) for number, key in enumerate(against, 1) if key != "-"]
        item_count = len(against)
    if not 0 < len(wanted) <= MAX_QUESTIONS:
        message = f"There are {len(wanted):,} questions; an analysis takes 1 to {MAX_QUESTIONS:,}."
        raise PracticumError(message, "Give only the questions that the class sat.")
    return wanted, item_count


def _answers_tab(
    path: Path, wanted: list[Wanted], item_count: int
) -> tuple[Sheet, Layout, list[str]]:
    """The workbook's one tab of answers. It may also have tabs for the questions or for notes."""
    fitting, failures = [], []
    sheets = [sheet for sheet in read_sheets(path) if sheet.rows]
    for sheet in sheets:
        try:
            fitting.append((sheet, find_layout(sheet, wanted, item_count)))
        except PracticumError as failure:
            failures.append(failure)
    if not fitting:
        empty = PracticumError(f"{path} is empty.", "Give a sheet with one row per student.")
        raise next(iter(failures), empty)
    sheet, layout = max(fitting, key=lambda pair: (pair[1].header is not None, len(pair[1].body)))
    notes = [f"Only {sheet.name} was read, of {len(sheets)} tabs."] * (len(sheets) > 1)
    if layout.header is None:
        notes.append("The sheet has no header, so its columns are taken in the questions' order.")
    return sheet, layout, notes


def _student_rows(sheet: Sheet, layout: Layout, notes: list[str]) -> list[Row]:
    header, answers = layout.header, set(layout.columns.values())
    others = [at for at in range(min(answers) + 1) if at not in answers]
    students, absent, not_students = [], [], []
    for row in layout.body:
        if header and sheet.has_slipped(row, header):
            message = "This row has more cells than the header, so its answers may have slipped."
            fix = "Remove the extra cell, or quote a name that holds the separator."
            raise InvalidFile([Problem(sheet.name, row.number, message, fix)])
        if _is_summary(row, others) or (header and row.cells == header.cells):
            not_students.append(str(row.number))
        elif all(row.cell(at).casefold() in _ABSENT for at in answers):
            absent.append(str(row.number))
        else:
            students.append(row)
    if not students:
        raise PracticumError(f"{sheet.name} holds no answers.", "Give each student one row.")
    if not_students:
        notes.append(f"Left out as a key, header or summary: row {_some(not_students)}.")
    if absent:
        notes.append(f"Left out for having no answers: row {_some(absent)}.")
    if header and (repeats := _repeated_students(header, students)):
        notes.append(f"A student appears again, and is counted again: row {_some(repeats)}.")
    return students


def _is_summary(row: Row, label_columns: list[int]) -> bool:
    """Key and Mean are surnames too, so the label must stand alone, or beside a dummy id."""
    labels = [row.cell(at).casefold().rstrip(":") for at in label_columns]
    given = [label for label in labels if label.strip("0-")]
    return len(given) == 1 and bool(_NOT_A_STUDENT.fullmatch(given[0]))


def _repeated_students(header: Row, rows: list[Row]) -> list[str]:
    names = [plain_name(cell) for cell in header.cells]
    column = next((at for at, name in enumerate(names) if _IDENTIFIES.fullmatch(name)), None)
    first_row = {row.cell(column): row.number for row in reversed(rows)}
    return [str(r.number) for r in rows if r.cell(column) and first_row[r.cell(column)] != r.number]


def _with_blank_codes(schemes: list[Scheme], notes: list[str]) -> list[Scheme]:
    """Scanners write a blank as a number that is no option, such as 8 or 99."""
    chosen = {canonical(cell) for s in schemes for cell, at in s.meanings.items() if at >= 0}
    found = set()
    for scheme in schemes if all(len(cell) == 1 and cell.isdecimal() for cell in chosen) else []:
        for cell, at in scheme.meanings.items():
            if at == UNREAD and canonical(cell) in _CODES_FOR_BLANK:
                scheme.meanings[cell] = BLANK
                found.add(canonical(cell))
    if found:
        notes.append(f"Read as a blank, since it is no option: {_some(sorted(found))}.")
    return schemes


def _unread_cells(
    sheet: Sheet, rows: list[Row], column: Sequence[str], item: Wanted, scheme: Scheme
) -> list[Problem]:
    """A few stray marks are blanks. Many mean that the sheet does not fit the questions."""
    pairs = zip(rows, column, strict=True)
    unread = [(row.number, cell) for row, cell in pairs if scheme.meanings.get(cell) == UNREAD]
    answered = sum(1 for cell in column if cell.strip().casefold() not in BLANKS)

    def problem(row: int, cell: str, fix: str) -> Problem:
        message = f"'{cell[:60]}' is not an option of question {item.number}."
        return Problem(sheet.name, row, message, fix)

    strange = [(row, cell) for row, cell in unread if not _DOUBLE_MARK.fullmatch(cell.strip())]
    if len(strange) > max(2, answered / 10) or len(unread) > answered / 2:
        fix = (
            "Check that the options are worded as they were when the class sat the quiz"
            if item.question
            else "Write the key as the answers are written, or give --quiz"
        )
        fix = f"{len(unread)} cells are like it. {fix}. If it means a blank, pass it to --omitted."
        raise InvalidFile([problem(*(strange or unread)[0], fix)])
    return [
        problem(row, cell, "It counts as a blank; correct it if it is a slip.")
        for row, cell in unread
    ]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
