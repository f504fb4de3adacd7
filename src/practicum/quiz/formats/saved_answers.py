"""Real answers saved beside a quiz: counts per option, and nothing about any student."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from practicum.quiz.questions.model import Kind, Observed, Question
from practicum.quiz.questions.text import appearance
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_text, write_atomic

Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
_LOCK_SECONDS = 30


class SavedClass(msgspec.Struct):
    """One class's answers."""

    name: str
    digest: str
    """Of the answers, so that a renamed sheet is not counted twice."""
    grade: Annotated[int, msgspec.Meta(ge=1, le=12)] | None
    counts: dict[str, dict[str, Count]]
    """By the question's fingerprint, then the option's text."""
    is_exact: bool = False
    """Whether formatting and spacing tell questions apart. In version 1, only their words did."""


class _Record(msgspec.Struct):
    format_version: Literal[1, 2]
    sittings: list[SavedClass]


def saved_path(quiz: Path) -> Path:
    return quiz.with_name(f"{quiz.stem}.observed.json")


def fingerprint(question: Question, reading: Callable[[str], str] = appearance) -> str:
    """Survives a new key or order. A reworded question is a new question."""
    wording = "\0".join(map(reading, (question.text, *sorted(question.options))))
    return hashlib.sha256(wording.encode(errors="replace")).hexdigest()[:16]


def option_name(option: str) -> str:
    """The option's text or, where that is not all of it, a digest of how it looks."""
    if (shape := appearance(option)) == option:
        return str(option)
    return f"{option} #{hashlib.sha256(shape.encode(errors='replace')).hexdigest()[:8]}"


def _words(text: str) -> str:
    return " ".join(text.split())


def read_classes(quiz: Path) -> list[SavedClass]:
    path = saved_path(quiz)
    if not path.exists():
        return []
    try:
        return msgspec.json.decode(read_text(path, 100 * MIB), type=_Record).sittings
    except (msgspec.DecodeError, RecursionError) as error:
        raise PracticumError(
            f"The saved answers in {path} cannot be read ({error}).",
            "Move the file away, then save each class again with 'practicum quiz analyze --save'.",
        ) from error


@contextmanager
def editing_classes(quiz: Path) -> Iterator[list[SavedClass]]:
    """The saved classes, to change in place. Another run that is saving is waited for."""
    from filelock import FileLock, Timeout

    path = saved_path(quiz)
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=_LOCK_SECONDS):
            classes = read_classes(quiz)
            yield classes
            encoded = msgspec.json.encode(_Record(2, classes))
            write_atomic(path, msgspec.json.format(encoded) + b"\n")
    except Timeout:
        message = f"Another run has been saving to {path} for {_LOCK_SECONDS} seconds."
        raise PracticumError(message, "Wait for that to finish, or stop it.") from None


def _counts(question: Question, saved: SavedClass) -> list[float]:
    """For each option. Options that read alike share their count."""
    name_of = option_name if saved.is_exact else _words
    tally = saved.counts.get(fingerprint(question, appearance if saved.is_exact else _words), {})
    by_name = tally if saved.is_exact else {_words(name): n for name, n in tally.items()}
    names = [name_of(option) for option in question.options]
    return [by_name.get(name, 0) / names.count(name) for name in names]


def with_classes(question: Question, classes: list[SavedClass]) -> Question:
    """Pool the saved classes of the latest one's grade, and the file's own counts if they fit."""
    if question.kind is not Kind.CHOICE:
        return question
    sat = [(s.grade or question.grade, n) for s in classes if any(n := _counts(question, s))]
    if not sat:
        return question
    grade = sat[-1][0]
    counts = [sum(option) for option in zip(*(n for at, n in sat if at == grade), strict=True)]
    if (own := question.observed) and own.sample_size and own.grade == grade:
        counts = [n + rate * own.sample_size for n, rate in zip(counts, own.rates, strict=True)]
    total = sum(counts)
    rates = tuple(count / total for count in counts)
    return replace(question, observed=Observed(rates, round(total), grade))
