"""Reading the question files that teachers have."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from practicum.quiz.formats.blackboard import is_blackboard, read_blackboard
from practicum.quiz.formats.collector import Collector
from practicum.quiz.formats.documents import read_document, read_json_lines
from practicum.quiz.formats.gift import read_gift
from practicum.quiz.formats.packages import MAX_XML_BYTES, read_package, read_xml
from practicum.quiz.formats.pictures import pictures_beside
from practicum.quiz.formats.saved_answers import read_classes, with_classes
from practicum.quiz.formats.sheets import WORKBOOKS, read_sheets, refuse_unread_kinds
from practicum.quiz.formats.spreadsheet import has_question_header, read_spreadsheet
from practicum.quiz.formats.written.plain import count_keys, read_markdown, read_plain
from practicum.quiz.formats.written.word import read_word
from practicum.quiz.questions.model import Quiz
from practicum.support.errors import InvalidFile, PracticumError, Problem
from practicum.support.files import MIB, read_bytes, read_text

__all__ = ["read_quiz", "require_questions"]

MAX_TEXT_BYTES = 50 * MIB
_TEXT_READERS = {
    ".yaml": read_document,
    ".yml": read_document,
    ".json": read_document,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".gift": read_gift,
    ".aiken": read_plain,
    ".md": read_markdown,
    ".markdown": read_markdown,
}
_GIFT_ANSWERS = re.compile(r"\{\s*(?:[=~#]|(?:t|f|true|false)\s*[#}])", re.IGNORECASE)
_FORMATS = (
    "Number the questions, letter the options and put * before the right one; or use Word, "
    "Markdown, CSV, Excel, GIFT, Moodle XML, QTI, YAML or JSON, with its usual file ending."
)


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
        raise PracticumError(f"{path} holds no questions.", "Check that it is the right file.")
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
    ending = path.suffix.lower()
    if ending in (".csv", ".tsv", *WORKBOOKS):
        read_spreadsheet(read_sheets(path), found)
    elif ending == ".docx":
        read_word(path, found)
    elif ending in (".zip", ".imscc"):
        read_package(path, found)
    elif ending in (".xml", ".qti"):
        read_xml(read_bytes(path, MAX_XML_BYTES), found)
    elif ending in _TEXT_READERS:
        _TEXT_READERS[ending](_read_lines(path), found)
    else:
        _read_by_content(path, found)


def _read_by_content(path: Path, found: Collector) -> None:
    """Blackboard's format, GIFT, Aiken, starred text and Excel's own all end in .txt."""
    text = _read_lines(path)
    if is_blackboard(text):
        read_blackboard(text, found)
    elif has_question_header(text):
        read_spreadsheet(read_sheets(path), found)
    elif (gift := len(_GIFT_ANSWERS.findall(text))) + (written := count_keys(text)):
        (read_gift if gift > written else read_plain)(text, found)
    else:
        raise PracticumError(f"{path} is in no known question format.", _FORMATS)


def _read_lines(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", read_text(path, MAX_TEXT_BYTES))
