"""Blackboard's format, GIFT, Aiken, starred text and Excel's own all end in .txt."""

import re
from pathlib import Path

from practicum.quiz.formats.blackboard import is_blackboard, read_blackboard
from practicum.quiz.formats.collector import Collector
from practicum.quiz.formats.gift import read_gift
from practicum.quiz.formats.sheets import read_sheets
from practicum.quiz.formats.spreadsheet import has_question_header, read_spreadsheet
from practicum.quiz.formats.written.plain import count_keys, read_plain
from practicum.support.errors import PracticumError

_GIFT_ANSWERS = re.compile(r"\{\s*(?:[=~#]|(?:t|f|true|false)\s*[#}])", re.IGNORECASE)
_FORMATS = (
    "Number the questions, letter the options and put * before the right one; or use Word, "
    "Markdown, CSV, Excel, GIFT, Moodle XML, QTI, YAML or JSON, with its usual file ending."
)


def read_by_content(text: str, found: Collector) -> None:
    if is_blackboard(text):
        read_blackboard(text, found)
    elif has_question_header(text):
        read_spreadsheet(read_sheets(Path(found.file)), found)
    elif (gift := len(_GIFT_ANSWERS.findall(text[:200_000]))) + (written := count_keys(text)):
        (read_gift if gift >= written else read_plain)(text, found)
    else:
        raise PracticumError(f"{found.file} is in no known question format.", _FORMATS)
