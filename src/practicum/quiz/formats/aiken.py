"""The Aiken format: a question, lettered options, then `ANSWER: B`."""

import re
from dataclasses import dataclass, field

from practicum.quiz.formats.collector import SEVERAL_ANSWERS, Collector
from practicum.quiz.questions.model import LETTERS

ANSWER_LINE = re.compile(r"^[ \t]*(?:correct )?ans(?:wer)? ?:(.*)", re.IGNORECASE | re.MULTILINE)
_OPTION = re.compile(r"\(?([a-z])(?:\)|\.(?![a-z]\.))\s*(.*)", re.IGNORECASE)
_NUMBERING = re.compile(r"^\d{1,4}[.)]\s+")


@dataclass
class _Draft:
    line: int
    stem: list[str] = field(default_factory=list)
    letters: str = ""
    options: list[str] = field(default_factory=list)


def read_aiken(text: str, found: Collector) -> None:
    draft = None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line:
            continue
        draft = draft or _Draft(number)
        option = _OPTION.fullmatch(line)
        if answer := ANSWER_LINE.match(line):
            _finish(draft, answer[1].strip(), found)
            draft = None
        elif option and (draft.options or option[1] in "Aa" or line[1] == ")"):
            draft.letters += option[1].upper()
            draft.options.append(option[2])
        elif draft.options:
            _finish(draft, None, found)
            draft = _Draft(number, [line])
        else:
            draft.stem.append(line)
    if draft:
        _finish(draft, None, found)


def _finish(draft: _Draft, key: str | None, found: Collector) -> None:
    stem = _NUMBERING.sub("", "\n".join(draft.stem))
    if not stem:
        found.reject(draft.line, "No question comes before this line.", "Add its text above.")
    elif key is None:
        fix = "End it with a line such as 'ANSWER: B', and keep each option on one line."
        found.reject(draft.line, "The question has no ANSWER line.", fix)
    elif not LETTERS.startswith(draft.letters[: len(LETTERS)]):
        message = f"The options are lettered {', '.join(draft.letters[:20])}."
        found.reject(draft.line, message, "Letter them A, B, C and so on, in order.")
    elif re.fullmatch(r"[A-J]( ?, ?[A-J])+", key.upper()):
        found.skip(draft.line, SEVERAL_ANSWERS, stem)
    else:
        position = LETTERS.index(key.upper()) if key.upper() in set(LETTERS) else None
        found.add(draft.line, stem, draft.options, key=key, key_index=position)
