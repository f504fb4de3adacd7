"""Reading the question files that teachers have."""

import re
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name

from practicum.quiz.formats.collector import Collector
from practicum.quiz.formats.pictures import pictures_beside
from practicum.quiz.formats.saved_answers import read_classes, with_classes
from practicum.quiz.formats.sheets import WORKBOOKS, read_sheets, refuse_unread_kinds
from practicum.quiz.questions.model import Quiz
from practicum.support.errors import InvalidFile, PracticumError, Problem
from practicum.support.files import MIB, read_text

__all__ = ["read_quiz", "require_questions"]

MAX_TEXT_BYTES = 50 * MIB


def _read_lines(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", read_text(path, MAX_TEXT_BYTES))


# For each ending: its reader, and what that takes. Only the one that is needed is imported.
_READERS: dict[tuple[str, ...], tuple[str, Callable[[Path], object]]] = {
    (".csv", ".tsv", *WORKBOOKS): ("spreadsheet:read_spreadsheet", read_sheets),
    (".yaml", ".yml", ".json"): ("documents:read_document", _read_lines),
    (".jsonl", ".ndjson"): ("documents:read_json_lines", _read_lines),
    (".gift",): ("gift:read_gift", _read_lines),
    (".aiken",): ("written.plain:read_plain", _read_lines),
    (".md", ".markdown"): ("written.plain:read_markdown", _read_lines),
    (".docx",): ("written.word:read_word", Path),
    (".xml", ".qti"): ("packages:read_xml", Path),
    (".zip", ".imscc"): ("packages:read_package", Path),
}
_BY_CONTENT = ("any_text:read_by_content", _read_lines)


def read_quiz(path: str | PathLike[str], *, saved_answers: bool = True) -> Quiz:
    """Read a file's questions, listing items of other kinds and faulty ones beside them.

    Real answers that were saved beside the file become each question's `observed`.
    """
    path = Path(path)
    found = Collector(str(path))
    found.find_picture = pictures_beside(path)
    _read_into(path, found)
    quiz = found.quiz(default_title=path.stem)
    if not (quiz.questions or quiz.skipped or quiz.problems):
        fix = "Check that it is the right file. On a test paper, number each question, as in '1.'."
        raise PracticumError(f"{path} holds no questions.", fix)
    if saved_answers and (classes := read_classes(path)):
        return replace(quiz, questions=tuple(with_classes(q, classes) for q in quiz.questions))
    return quiz


def require_questions(quiz: Quiz) -> Quiz:
    """Raise, with the reason for each item, if none is usable."""
    if quiz.questions:
        return quiz
    why = "Only questions that a machine can mark are analysed."
    skips = (Problem(*s.place, f"Skipped: {s.kind}.", why) for s in quiz.skipped if s.place)
    raise InvalidFile([*quiz.problems, *skips])


def _read_into(path: Path, found: Collector) -> None:
    refuse_unread_kinds(path)
    fitting = (reader for endings, reader in _READERS.items() if path.suffix.lower() in endings)
    name, load = next(fitting, _BY_CONTENT)
    resolve_name(f"{__name__}.{name}")(load(path), found)
