"""Written questions in a Word file. A "line" here is a paragraph, counted from the top."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self
from xml.etree.ElementTree import Element

from practicum.quiz.formats.collector import Collector
from practicum.quiz.formats.markup import from_html
from practicum.quiz.formats.pictures import FindPicture, pictures_in
from practicum.quiz.formats.sheets import Sheet
from practicum.quiz.formats.spreadsheet import lists_questions, read_spreadsheet
from practicum.quiz.formats.written.equations import latex_of
from practicum.quiz.formats.written.key_list import without_key_list
from practicum.quiz.formats.written.lines import Line, Role, tokens_of
from practicum.quiz.formats.written.questions import read_written
from practicum.quiz.formats.written.word_styles import WordStyles, value_of
from practicum.quiz.formats.xml_tree import attributes_of, parse_xml, refuse_too_many_tags
from practicum.support.archives import open_zip
from practicum.support.errors import PracticumError
from practicum.support.files import MIB
from practicum.support.tables import Row

MAX_DOCUMENT_BYTES = 200 * MIB
_PARTS = ("document.xml", "styles.xml", "numbering.xml", "_rels/document.xml.rels")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PASSED_OVER = {"pPr", "rPr", "del", "moveFrom", "Fallback", "instrText"}
_TWIPS_PER_SPACE = 180


class Span(NamedTuple):
    text: str
    tags: frozenset[str] = frozenset()
    html: str = ""
    """For a picture or a table, whose `text` only stands in for it."""


@dataclass(frozen=True)
class WordLine(Line):
    spans: tuple[Span, ...] = ()
    table: tuple[tuple[str, ...], ...] = ()

    @property
    def cells(self) -> tuple[tuple[str, ...], ...]:
        return self.table

    @property
    def emphasis(self) -> frozenset[str]:
        worded = [span.tags for span in self.spans if any(map(str.isalnum, span.text))]
        return frozenset.intersection(*worded) - {"code", "sub", "sup"} if worded else frozenset()

    def without_emphasis(self, name: str) -> Self:
        return replace(self, spans=tuple(s._replace(tags=s.tags - {name}) for s in self.spans))

    def cut(self, start: int, end: int | None = None) -> Self:
        end = len(self.text) if end is None else end
        offsets = accumulate((len(span.text) for span in self.spans), initial=0)
        spans = (
            span._replace(text=span.text[max(0, start - at) : max(0, end - at)])
            for span, at in zip(self.spans, offsets, strict=False)
        )
        return replace(self, text=self.text[start:end], spans=tuple(s for s in spans if s.text))


def read_word(path: Path, found: Collector) -> None:
    with open_zip(path, max_bytes=MAX_DOCUMENT_BYTES) as archive:
        names = set(archive.namelist())
        if "word/document.xml" not in names:
            raise PracticumError(f"{path} is not a Word document.", "Open it and save it again.")
        parts = [archive.read(f"word/{p}") if f"word/{p}" in names else b"<none/>" for p in _PARTS]
        refuse_too_many_tags(parts, str(path))
        body, styles, numbering, links = (parse_xml(part, str(path)) for part in parts)
        document = _Document(WordStyles(styles, numbering), links)
        lines = list(document.lines(body))
        sheets = [s for rows in document.tables if lists_questions(s := Sheet(str(path), rows))]
        # A table of keys is headed Question and Answer too.
        if sheets and not without_key_list(tokens_of(lines))[1]:
            read_spreadsheet(sheets, found)
        else:
            read_written(lines, partial(_join, pictures_in(archive)), found)


def _join(find: FindPicture, lines: Sequence[Line]) -> str:
    return from_html("<br>".join(map(_html, lines)).removeprefix("<br>"), find)


def _html(line: Line) -> str:
    pieces = []
    for span in line.cut(line.indent).spans if isinstance(line, WordLine) else ():
        html = span.html or escape(span.text, quote=False)
        for tag in sorted(span.tags):
            html = f"<{tag}>{html}</{tag}>"
        pieces.append(html)
    indent = "&nbsp;" * len(line.text[: line.indent].expandtabs(4))
    html = indent + "".join(pieces)
    return re.sub(r"</(?!t[dr]>)(\w+)><\1>", "", html) if line.text.strip() else ""


class _Document:
    def __init__(self, styles: WordStyles, links: Element) -> None:
        self.tables: list[list[Row]] = []
        self._styles = styles
        self._targets = {link.get("Id"): link.get("Target", "") for link in links}
        self._count = 0

    def lines(self, holder: Element) -> Iterator[WordLine]:
        for child in holder:
            if child.tag == "p":
                yield from self._paragraph(child)
            elif child.tag == "tbl":
                yield from self._table(child)
            elif child.tag not in _PASSED_OVER:
                yield from self.lines(child)

    def _paragraph(self, paragraph: Element) -> Iterator[WordLine]:
        self._count += 1
        spans = list(self._spans(paragraph, frozenset()))
        is_code = bool(spans) and all("code" in span.tags for span in spans)
        margin = value_of(paragraph.find("pPr/ind"), "left") if is_code else ""
        indent = " " * min(int(margin) // _TWIPS_PER_SPACE, 80) if margin.isdecimal() else ""
        label = self._styles.next_label(paragraph)
        spans.insert(0, Span(label or indent))
        text, is_heading = "".join(s.text for s in spans), self._styles.is_heading(paragraph)
        whole = WordLine(self._count, text, False, is_heading, tuple(spans))
        start = 0
        for piece in text.split("\n"):
            yield whole.cut(start, start + len(piece))
            start += len(piece) + 1

    def _spans(self, holder: Element, tags: frozenset[str]) -> Iterator[Span]:
        for child in holder:
            if child.tag == "t" or child.tag in _CHARACTERS:
                yield Span(_CHARACTERS.get(child.tag, child.text or ""), tags)
            elif child.tag == "oMath":
                yield Span(rf"\({latex_of(child)}\)")
            elif child.tag in ("drawing", "pict", "object", "sym"):
                yield self._picture(child)
            elif child.tag not in _PASSED_OVER:
                yield from self._spans(
                    child, self._styles.tags(child) if child.tag == "r" else tags
                )

    def _picture(self, drawing: Element) -> Span:
        """A shape, or a sign from a symbol font, is a picture that the file does not hold."""
        given = {k: v for part in drawing.iter() for k, v in attributes_of(part).items()}
        links = [value_of(part, "embed") or value_of(part, "id") for part in drawing.iter()]
        source = next(filter(None, map(self._targets.get, links)), given.get("char", "shape"))
        alt = escape(given.get("descr", ""))
        return Span("▣", html=f'<img alt="{alt}" src="{escape(source)}">')

    def _table(self, table: Element) -> Iterator[WordLine]:
        rows = [[list(self.lines(c)) for c in row.findall("tc")] for row in table.findall("tr")]
        texts = [["\n".join(line.text for line in cell) for cell in row] for row in rows]
        self.tables.append([Row(number, cells) for number, cells in enumerate(texts, 1)])
        inner = [line for row in rows for cell in row for line in cell]
        if any(token.role in (Role.OPTION, Role.BOX) for token in tokens_of(inner)):
            yield from _laid_out(inner)
            return
        cells = [["<td>" + "<br>".join(map(_html, c)) + "</td>" for c in row] for row in rows]
        html = "<table>" + "".join(f"<tr>{''.join(row)}</tr>" for row in cells) + "</table>"
        text = " | ".join(cell for row in texts for cell in row).strip() or "|"
        plain = tuple(tuple(cell.strip() for cell in row) for row in texts)
        yield WordLine(self._count, text, True, False, (Span(text, html=html),), plain)


def _laid_out(lines: list[WordLine]) -> Iterator[WordLine]:
    """A table that only arranges a question, in which a label may have a cell of its own."""
    label = None
    for token, line in ((tokens_of([line])[0], line) for line in lines if line.text.strip()):
        if label:
            spans = (*label.spans, Span(" "), *line.spans)
            yield replace(line, text=f"{label.text} {line.text}", spans=spans)
            label = None
        elif token.role in (Role.OPTION, Role.NUMBER, Role.ANSWER) and not token.rest.text.strip():
            label = line
        else:
            yield line
