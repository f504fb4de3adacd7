"""The term as a page and as a CSV file."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from practicum.classroom.pages.rendering import render, table_script
from practicum.classroom.results import figure
from practicum.classroom.term import DROP, Term, misconception_name
from practicum.support.files import write_atomic
from practicum.support.tables import Cell, write_csv


def write_term(term: Term, out: Path) -> list[Path]:
    page, table = out / "term.html", out / "term.csv"
    links = [_link(lab.folder, out.resolve()) for lab in term.labs]
    values = {"term": term, "links": links, "drop": DROP, "misconceptions": _misconceptions(term)}
    write_atomic(page, render("term.html", script=table_script(), **values))
    write_csv(table, _rows(term))
    return [page, table]


def _link(folder: Path, start: Path) -> str:
    if folder.drive != start.drive:
        return folder.as_uri()
    return quote(Path(os.path.relpath(folder, start)).as_posix())


def _misconceptions(term: Term) -> list[tuple[str, list[int], int]]:
    """Each one's name, its count in each lab, and for how many it persists."""
    by_lab = [
        Counter(
            misconception_name(key)
            for s in term.students
            for key in s.labs[at].misconceptions or ()
        )
        for at in range(len(term.labs))
    ]
    persists = Counter(name for student in term.students for name in student.persistent)
    rows = [(name, [lab[name] for lab in by_lab], persists[name]) for name in set().union(*by_lab)]
    return sorted(rows, key=lambda row: (-row[2], -sum(row[1]), row[0]))


def _rows(term: Term) -> Iterator[list[Cell]]:
    labs = [f"{lab.name} (%)" for lab in term.labs]
    yield [
        "id",
        "name",
        *labs,
        "mean (%)",
        "not handed in",
        "falling behind",
        "persisting misconceptions",
    ]
    for student in term.students:
        numbers = (*(mark.percent for mark in student.labs), student.mean)
        missing = (
            lab.name for lab, m in zip(term.labs, student.labs, strict=True) if m.state == "missing"
        )
        yield [
            student.id,
            student.name,
            *(None if number is None else figure(number) for number in numbers),
            "; ".join(missing),
            student.behind,
            "; ".join(student.persistent),
        ]
