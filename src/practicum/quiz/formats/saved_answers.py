"""Real answers saved beside a quiz: counts per option, and nothing about any student."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from practicum.quiz.questions.model import Observed, Question
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_text, write_atomic

Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class SavedClass(msgspec.Struct):
    """One class's answers."""

    name: str
    digest: str
    """Of the answers, so that a renamed sheet is not counted twice."""
    grade: Annotated[int, msgspec.Meta(ge=1, le=12)] | None
    counts: dict[str, dict[str, Count]]
    """By the question's fingerprint, then the option's text."""


class _Record(msgspec.Struct):
    format_version: Literal[1]
    sittings: list[SavedClass]


def saved_path(quiz: Path) -> Path:
    return quiz.with_name(f"{quiz.stem}.observed.json")


def fingerprint(question: Question) -> str:
    """Survives a new key or order. A reworded question is a new question."""
    wording = "\0".join(" ".join(s.split()) for s in (question.text, *sorted(question.options)))
    return hashlib.sha256(wording.encode(errors="replace")).hexdigest()[:16]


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


def write_classes(quiz: Path, sittings: list[SavedClass]) -> None:
    encoded = msgspec.json.encode(_Record(1, sittings))
    write_atomic(saved_path(quiz), msgspec.json.format(encoded) + b"\n")


def with_classes(question: Question, sittings: list[SavedClass]) -> Question:
    """Pool the saved classes of the latest one's grade, and the file's own counts if they fit."""
    mark = fingerprint(question)
    sat = [sitting for sitting in sittings if any(sitting.counts.get(mark, {}).values())]
    if not sat:
        return question
    grade = sat[-1].grade or question.grade
    tallies = [s.counts[mark] for s in sat if (s.grade or question.grade) == grade]
    counts = [
        sum(tally.get(option, 0) for tally in tallies) / question.options.count(option)
        for option in question.options
    ]
    if (own := question.observed) and own.sample_size and own.grade == grade:
        counts = [n + rate * own.sample_size for n, rate in zip(counts, own.rates, strict=True)]
    if not (total := sum(counts)):
        return question
    rates = tuple(count / total for count in counts)
    return replace(question, observed=Observed(rates, round(total), grade))
