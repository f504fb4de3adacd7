"""The file that an LMS imports.

An LMS takes every cell of it as a change. So it holds only the columns that identify a student, the
lab's column, and the rows in which something is to change.
"""

import codecs
import html
import re
from collections.abc import Mapping
from typing import NamedTuple

from practicum.classroom.class_tables import LOGINS, NAME_PARTS, WHOLE_NAMES, plain_title
from practicum.classroom.gradebook.export import Export
from practicum.classroom.results import figure
from practicum.support.tables import Cell, Row, Verbatim, format_csv

_CANVAS_NAMES = ("student", "lastname", "firstname", "section")
_CANVAS_IDS = ("id", "sis user id", "sis login id", "integration id", "root account")
_DECIMAL = re.compile(r"\d+([.,])\d{1,2}")
_END_OF_LINE = "End-of-Line Indicator"


class Change(NamedTuple):
    mark: float
    #: Only Moodle takes one. Empty leaves the one that is there.
    comment: str = ""


def upload_file(export: Export, changes: Mapping[int, Change]) -> bytes:
    """`changes` are by the export's row."""
    header, decimal_mark = export.header.row, _decimal_mark(export)
    kept = _kept_columns(export)
    comments = comment_column(export) if any(c.comment for c in changes.values()) else None
    as_names = export.header.find(*NAME_PARTS, *WHOLE_NAMES, "section")

    def line(row: Row, mark: str, comment: str) -> list[Cell]:
        # An id goes back exactly as it came. Nothing is matched by a name, so that can be escaped.
        cells: list[Cell] = [
            row.cell(at) if at in as_names else Verbatim(row.cell(at)) for at in kept
        ]
        cells[kept.index(export.column)] = Verbatim(mark)
        if export.lms == "canvas" and "section" not in export.header.columns:
            cells.insert(-1, "Section" if row is header else "")
        if comments is not None:
            cells.append(comment or Verbatim(row.cell(comments)))
        if export.lms == "brightspace":
            cells.append(_END_OF_LINE if row is header else "#")
        return cells

    heading = export.heading
    if export.lms == "brightspace":
        heading = heading.partition(" <")[0]
    lines = [line(header, heading, "")]
    for row in export.rows:
        if change := changes.get(row.number):
            mark = figure(change.mark).replace(".", decimal_mark)
            lines.append(line(row, mark, _as_html(change.comment)))
    # An export that went through a spreadsheet may have a separator that its LMS does not read.
    keeps_separator = export.lms == "other" or (export.lms, export.separator) == ("canvas", ";")
    text = format_csv(lines, export.separator if keeps_separator else ",")
    had_mark = export.data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return text.encode("utf-8-sig" if had_mark else "utf-8")


def comment_column(export: Export) -> int | None:
    """Moodle's "Feedback comments", which follows the time of the last change."""
    if export.lms != "moodle":
        return None
    titles, times = export.header.row.cells, _time_columns(export)
    after = [at for at in range(times[-1] + 1, len(titles)) if titles[at]] if times else []
    return export.header.columns.get("feedback comments", after[0] if len(after) == 1 else None)


def _kept_columns(export: Export) -> list[int]:
    header = export.header
    if export.lms == "canvas":
        return [*sorted(header.find(*_CANVAS_NAMES, *_CANVAS_IDS)), export.column]
    if export.lms == "brightspace":
        return [*header.find("orgdefinedid", "org defined id", "username"), export.column]
    if export.lms == "blackboard":
        # Its titles may be translated, but the names and the username always come first.
        known = header.find(*NAME_PARTS, "username") if "username" in header.columns else range(3)
        return sorted({*known, export.column})
    if export.lms == "moodle":
        who = header.find("identifier", "full name") or [0]
        # Its import needs the time of the grade's last change, to pass over newer grades.
        times = header.find("last modified (grade)") or _time_columns(export)
        rest = set(range(len(header.row.cells))) - {comment_column(export)}
        return sorted({*who, *(times or rest), export.column})
    return sorted({*header.find(*LOGINS, *NAME_PARTS, *WHOLE_NAMES), export.column})


def _time_columns(export: Export) -> list[int]:
    """ "Last modified (submission)" and "Last modified (grade)", in any language."""
    titles = map(plain_title, export.header.row.cells)
    return [at for at, title in enumerate(titles) if title.endswith((")", "）"))]


def _as_html(comment: str) -> str:
    """Moodle shows a comment as HTML."""
    lines = html.escape(comment, quote=False).splitlines()
    return f"<p>{'<br>'.join(lines)}</p>" if comment else ""


def _decimal_mark(export: Export) -> str:
    others = (cell.strip() for row in export.rows for cell in row.cells)
    for cells in ((row.cell(export.column) for row in export.rows), others):
        if found := next(filter(None, map(_DECIMAL.fullmatch, cells)), None):
            return found[1]
    return "," if export.separator == ";" else "."
