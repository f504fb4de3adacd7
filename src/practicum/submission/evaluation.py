"""Whether a student has written anything in evaluation.md."""

import hashlib
import re

from practicum.support.errors import PracticumError
from practicum.support.files import decode_text

_FIRST_QUESTION = re.compile(r"^(##|\d+\.) ", re.M)
_QUESTION_START = re.compile(r"(?<![^\r\n])(?=##\s)")
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.S)
#: What a lab asks of its own, as it is quoted under its heading.
_ASKED = re.compile(r"^## (Question \d+|Write-up)\n\n(>.*(\n|\Z))+", re.M)
_QUESTION = re.compile(r"#[^?]*\??|\d+\. [^?]*\?")
#: The two templates that cit-course-tools left in its workspaces, by fingerprint.
_OLDER_TEMPLATES = ("780ef219a3f116cb", "22d5264adb907c94")


def count_answers(text: str) -> tuple[int, int]:
    """How many questions have an answer, and how many there are."""
    answers = _QUESTION_START.split(text)[1:] or [text]
    return sum(not is_unanswered(answer.encode()) for answer in answers), len(answers)


def count_unanswered(data: bytes) -> int:
    try:
        answered, asked = count_answers(decode_text(data, "evaluation.md"))
    except PracticumError:
        return 0
    return asked if is_unanswered(data) else asked - answered


def is_unanswered(data: bytes) -> bool:
    """Nothing but headings, questions and comments from the first question on."""
    try:
        text = "\n".join(decode_text(data, "evaluation.md").splitlines())
    except PracticumError:
        return False
    words = " ".join(re.sub(r"lab\d\d", "", text).split())
    if hashlib.sha256(words.encode()).hexdigest()[:16] in _OLDER_TEMPLATES:
        return True
    first = _FIRST_QUESTION.search(text)
    body = _ASKED.sub("", text[first.start() :] if first else text)
    lines = _COMMENT.sub("", body).split("\n")
    return all(_QUESTION.fullmatch(line.strip()) for line in lines if line.strip())
