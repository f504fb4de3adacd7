"""Which column of a gradebook is the lab's, and what it is marked out of."""

import re
from itertools import takewhile
from pathlib import Path

from practicum.classroom.class_tables import plain_title, without_exponent
from practicum.support.errors import PracticumError
from practicum.support.tables import Row

#: What each LMS puts round an assignment's name.
_DECORATION = re.compile(
    r"^assignment: |\s*(\(\d+\)|\(real\)|(\[.*\])?\s*\|\s*\d+|points grade( <.*>)?)$", re.I
)
_BRIGHTSPACE_POINTS = re.compile(r"<.*MaxPoints:([\d.,]+)", re.I)
_MOODLE_GRADE = {"grade", "bewertung", "note", "calificación", "valutazione", "cijfer", "nota"}
_BLACKBOARD_POINTS = re.compile(r"\[[^\]\d]*(\d[\d.,]*)\s*([^\]]*)\]\s*\|\s*\d+$")
_NOT_POINTS = ("percentage", "letter", "complete/incomplete", "text")
_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[., \u00a0\u202f]\d{3})+(?=[.,]))(?:[.,](\d+))?")
_SAY_MAXIMUM = "Say what the column is marked out of, with --out-of."


def choose_column(
    path: Path, lms: str, header: Row, lab_names: list[str], typed: str | None
) -> int:
    headings = {at: header.cell(at) for at in range(len(header.cells)) if header.cell(at)}
    offered = {at: text for at, text in headings.items() if _DECORATION.search(text)} or headings
    bare = {at: _words(_DECORATION.sub("", text)) for at, text in headings.items()}
    if typed:
        tries = [
            [at for at, text in headings.items() if text.casefold() == typed.strip().casefold()],
            [at for at in headings if bare[at] == _words(typed)],
        ]
    elif lms == "moodle":
        tries = [[at for at, text in headings.items() if text.casefold() in _MOODLE_GRADE]]
    else:
        names = [words for words in map(_words, lab_names) if words]
        whole = [*names, [word for name in names for word in name]]
        tries = [
            [at for at in offered if bare[at] in whole],
            # "Lab 3: Tools" for lab03, but not "Lab 3 quiz".
            [at for at in offered if _words(re.split(r":| [-–—] ", headings[at])[0]) in names],
        ]
    found = next(filter(None, tries), [])
    if len(found) == 1:
        return found[0]
    listed = "; ".join([headings[at] for at in found or offered][:40])
    wanted = f"named '{typed}'" if typed else f"for '{lab_names[-1]}'"
    problem = f"{path} has {'several columns' if found else 'no column'} {wanted}."
    raise PracticumError(problem, f"Name one with --column. It has: {listed}.")


def stated_maximum(path: Path, lms: str, header: Row, rows: list[Row], column: int) -> float | None:
    heading, text = header.cell(column), ""
    titles = [*map(plain_title, header.cells)]
    if lms == "canvas":
        # "Points Possible", in whatever language: it is above the students, and has no ID.
        above = takewhile(lambda row: not row.cell(titles.index("id")), rows)
        text = next((row.cell(column) for row in above if re.search(r"\d", row.cell(column))), "")
    elif lms == "moodle":
        beside = titles.index("maximum grade") if "maximum grade" in titles else column + 1
        text = next(filter(None, (row.cell(beside) for row in rows)), "")
    elif found := _BRIGHTSPACE_POINTS.search(heading):
        text = found[1]
    elif found := _BLACKBOARD_POINTS.search(heading):
        if found[2].strip().casefold() in _NOT_POINTS:
            message = f"In {path}, '{heading}' does not show points."
            raise PracticumError(message, f"Set its display to Score and export it. {_SAY_MAXIMUM}")
        text = found[1]
    if not text:
        return None
    number = _NUMBER.fullmatch(without_exponent(text))
    # 1,000 is a thousand in one country and one in the next.
    if not number or re.fullmatch(r"\d{1,3}[.,]\d{3}", text):
        message = f"In {path}, the most points for '{heading}' is given as '{text}'"
        raise PracticumError(f"{message}, which is unclear.", _SAY_MAXIMUM)
    whole = re.sub(r"\D", "", number[1])
    return float(f"{whole}.{number[2] or 0}") or None


def _words(text: str) -> list[str]:
    """The same for `lab03` and `Lab 3`."""
    return [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", text.casefold())]
