"""The keys that a teacher gives: a quiz, a list such as `A,C,B`, or a correction."""

import re
from collections.abc import Sequence
from dataclasses import replace

from practicum.quiz.questions import kinds
from practicum.quiz.questions.model import InvalidValue, Kind, Question, Quiz
from practicum.quiz.questions.numbers import parse_accepted
from practicum.quiz.questions.options import find_option, find_options
from practicum.quiz.responses.sheets.layout import Wanted
from practicum.support.errors import PracticumError


def parse_key(key: str | Sequence[object]) -> list[str]:
    """`A,C,B`, `A C B` or `ACB`."""
    if not isinstance(key, str):
        parts = [str(part).strip() for part in key]
    elif re.search("[,;\t\n]", key):
        parts = [part.strip() for part in re.split("[,;\t\n]", key.strip(",; \t\r\n"))]
    else:
        parts = key.split()
        parts = list(parts[0]) if re.fullmatch(r"(?i)\s*[a-jt\d-]+\s*", key) else parts
    if "" in parts or not set(parts) - {"-"}:
        fix = "Give one answer per question, as in A,C,B, with - for a question to leave out."
        raise PracticumError("The key has an empty entry.", fix)
    return parts


def wanted_from(against: Quiz | Sequence[str]) -> tuple[list[Wanted], int]:
    """The questions to look for, and how many items a sheet may number."""
    if isinstance(against, Quiz):
        return [Wanted(q.number, q.key, q) for q in against.questions], against.item_count
    return [Wanted(n, key) for n, key in enumerate(against, 1) if key != "-"], len(against)


def corrected(number: int, wanted: Wanted | None, answers: Sequence[str]) -> Wanted:
    """Each of `answers` earns full marks, and nothing else does."""
    if not wanted or not (question := wanted.question):
        return Wanted(number, answers[0], None, tuple(answers[1:]))
    try:
        new = _with_answers(question, answers)
    except InvalidValue as error:
        raise PracticumError(f"In --correct {number}: {error.message}", error.fix) from None
    notes = question.misconceptions if not question.is_typed else ()
    fields = {name: getattr(new, name) for name in ("key", "options", "credits", "ranges")}
    return Wanted(number, new.key, replace(question, misconceptions=notes, **fields))


def _with_answers(question: Question, answers: Sequence[str]) -> Question:
    text, options = question.text, question.options
    match question.kind:
        case Kind.CHOICE:
            right = [find_option(answer, options, "key") for answer in answers]
            return kinds.choice(text, [(o, float(at in right)) for at, o in enumerate(options)])
        case Kind.MULTI_SELECT:
            right = [at for answer in answers for at in find_options(answer, options)]
            return kinds.ticked(text, [(o, float(at in right)) for at, o in enumerate(options)])
        case Kind.NUMERIC:
            return kinds.numeric(text, [(parse_accepted(answer), 1) for answer in answers])
        case Kind.SHORT_ANSWER:
            return kinds.short_answer(text, [(answer, 1) for answer in answers])
    raise InvalidValue(f"A {question.kind} question has no single key.", "Correct the quiz file.")
