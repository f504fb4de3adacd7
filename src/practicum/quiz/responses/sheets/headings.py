"""What an answer sheet's headings say: each question's columns, and what they hold."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from practicum.quiz.formats.typed import plain_name
from practicum.quiz.questions.numbers import parse_number
from practicum.support.tables import Row

_NUMBERED = re.compile(r"([^\d]{0,30}?)(\d{1,6})(?!\d)(.*)", re.DOTALL)
_QUESTION_WORD = re.compile(r"|#|q|qu|qn|question|item|i|v|x|mc|mcq|no|response|answer|stu")
_COLUMN_KIND = re.compile(
    r"((student|right|correct|primary|alternate) )?(response( s)?|answer|key|score|marks?|weight"
    r"|points?( earned| possible)?|feedback|time|text)"
)
_ROLES = {
    "key": re.compile(r"\b(key|prikey|(right|correct|primary) (answer|response))\b"),
    "other": re.compile(
        r"\b(alternate|alt|weight|poss(ible|pt)?|max|feedback|time|right|correct)\b"
    ),
    "points": re.compile(r"\b(points?|(earned)?pts?|score|marks?)\b"),
    "response": re.compile(r"\b(responses?|answers?|stu)\b"),
}
_WORTH = re.compile(
    r"\s*(?:/\s*|[(\[]?\s*(?:out of|max\.?) |[(\[](?=[\d.,]+ ?(?:points?|pts?|marks?)[)\]]))"
    r"(\d{1,4}(?:[.,]\d+)?)[a-z )\]]*",
    re.IGNORECASE,
)
_CANVAS = re.compile(r"\d{1,12}:(?:\s+|$)(.*)", re.DOTALL)
_MOODLE_GRADE = re.compile(r"[^\W\d]{1,3}\.?\s\d+\s/\d+[.,]\d+")
#: `Points - Why?` from Microsoft and `Why? [Score]` from Google, in any language.
_FORMS_COLUMNS = (
    re.compile(r"(?P<label>[^\W\d]{1,15})\s?[-–:]\s(?P<question>.*)", re.DOTALL),
    re.compile(r"(?P<question>.*)\s\[(?P<label>[^\[\]]{1,25})\]", re.DOTALL),
)


class Group(NamedTuple):
    """The columns of one question."""

    heading: str
    response: int | None = None
    points: int | None = None
    key: int | None = None
    text: int | None = None
    """Moodle gives each student's own question, since it may draw them at random."""
    worth: float | None = None
    number: int = 0
    possible: int | None = None
    """ZipGrade gives what the question is worth in every row."""

    @property
    def columns(self) -> list[int]:
        columns = self.response, self.points, self.key, self.text, self.possible
        return [at for at in columns if at is not None]


def scored_groups(header: Row) -> list[Group]:
    """Columns headed by a question's text and followed by its points, as in Canvas and Forms."""
    pairs = list(enumerate(pairwise(map(str.strip, header.cells))))
    is_canvas = any(_CANVAS.fullmatch(a) and parse_number(b) is not None for _, (a, b) in pairs)
    groups = []
    for at, (heading, after) in pairs:
        canvas = _CANVAS.fullmatch(heading)
        if is_canvas and (canvas or parse_number(after) is not None):
            groups.append(
                Group(canvas[1] if canvas else heading, at, at + 1, worth=parse_number(after))
            )
        elif after == "EarnedPoints" or _is_forms_points(heading, after, header.cell(at + 2)):
            groups.append(Group(heading, at, at + 1))
    return groups


def _is_forms_points(heading: str, after: str, third: str) -> bool:
    """A label in an unknown language counts only if the column of feedback follows it too."""

    def label(cell: str) -> str:
        found = filter(None, (form.fullmatch(cell) for form in _FORMS_COLUMNS))
        return next((f["label"] for f in found if _bare(f["question"]) == _bare(heading)), "")

    if not (heading and (own := plain_name(label(after)))):
        return False
    return own in ("points", "score") or (plain_name(label(third)) not in ("", own))


def _bare(heading: str) -> str:
    """Excel numbers a table's repeated headings."""
    return "".join(heading.split()).rstrip("0123456789")


def numbered_groups(header: Row) -> list[Group]:
    """The best run of headings such as Q1, Q2, with the runs of keys and points that go with it."""
    runs = _runs(header)
    longest = max(map(len, runs.values()), default=0)
    by_role: dict[str, list[dict[int, int]]] = defaultdict(list)
    # ZipGrade has Points1 and Mark1, of which only the first is a number.
    for name in sorted(runs, key=lambda name: "point" not in name):
        role = next((role for role, words in _ROLES.items() if words.search(name)), "plain")
        if len(runs[name]) == longest or role != "plain":
            by_role["worth" if name.endswith("/") else role].append(runs[name])
    responses = max(by_role["response"], key=len, default={})
    plain = by_role["plain"][0] if by_role["plain"] else {}
    if len(responses) < longest / 2 or (plain and len(responses) < longest):
        responses, plain = plain, {}
    first_worth = header.cell(min(by_role["worth"][0].values())) if by_role["worth"] else ""
    if (
        first_worth and not responses and not _MOODLE_GRADE.fullmatch(first_worth)
    ):  # they may be marks, or answers to a weighted question
        responses = by_role["worth"].pop(0)
    points, keys = (
        next(iter(found), {}) for found in (by_role["worth"] + by_role["points"], by_role["key"])
    )
    possible = next((run for name, run in runs.items() if re.search(r"\bposs", name)), {})
    groups = []
    for number, at in sorted((responses or points).items()):
        found = _NUMBERED.fullmatch(header.cell(points.get(number, at)))
        worth = _WORTH.fullmatch(found[3]) if found else None
        own = [run.get(number) for run in (responses, points, keys, plain)]
        most = parse_number(worth[1]) if worth else None
        group = Group(header.cell(at), own[0], own[1], own[2], own[3], most, number)
        groups.append(group._replace(possible=possible.get(number)))
    return groups


def rival_headings(header: Row, first: Group) -> list[str]:
    """Headings of unknown meaning that might each be those of the answers, if there are several."""
    runs = _runs(header)
    longest = max(map(len, runs.values()), default=0)
    unknown = [
        min(run.values())
        for name, run in runs.items()
        if len(run) == longest and not (_is_known(name) or name.endswith("/"))
    ]
    return [*map(header.cell, unknown)] if unknown[1:] and first.response in unknown else []


def _is_known(name: str) -> bool:
    return bool(_QUESTION_WORD.fullmatch(name)) or any(r.search(name) for r in _ROLES.values())


def _runs(header: Row) -> dict[str, dict[int, int]]:
    """For each wording that is repeated with a number, the column of each number."""
    runs: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for at, cell in enumerate(header.cells):
        if found := _NUMBERED.fullmatch(cell.strip()):
            after = plain_name(found[3].lstrip(" -_("))
            after = (
                after if _COLUMN_KIND.fullmatch(after) else "/" * found[3].lstrip().startswith("/")
            )
            run = runs[plain_name(found[1]), after]
            run[int(found[2]) if int(found[2]) not in run else -1] = at

    def is_heading(before: str, after: str, run: dict[int, int]) -> bool:
        if not before:  # bare numbers could be somebody's answers, and 1/2 a date or a score
            return after != "/" and list(run) == list(range(1, len(run) + 1))
        is_moodles = _MOODLE_GRADE.fullmatch(header.cell(min(run.values())))
        return -1 not in run and (len(run) > 2 or _is_known(before) or bool(is_moodles))

    return {" ".join(name).strip(): run for name, run in runs.items() if is_heading(*name, run)}
