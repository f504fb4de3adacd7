"""What the page and the terminal show of any result, in one shape."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from practicum.client.usage import Usage
from practicum.quiz.flaws import Flaw, Priority
from practicum.quiz.flaws.findings import urgency
from practicum.quiz.questions.kinds import right_answer
from practicum.quiz.questions.model import FULL, Kind, Place, Question, Skipped
from practicum.quiz.responses.intervals import Interval
from practicum.support.errors import Problem

PRIORITY_NAMES = {Priority.HIGH: "Fix now", Priority.MEDIUM: "Review", Priority.LOW: "Polish"}


class Option(NamedTuple):
    label: str
    text: str
    role: str
    """`key`, `rival` (the likely key) or `other`."""
    share: float | None = None
    by_ability: tuple[float, ...] = ()
    misconception: str = ""
    predicted: float | None = None


class Part(NamedTuple):
    text: str
    answer: str
    share: float | None = None
    """Of the class that got it right."""
    mistake: str = ""


class Entry(NamedTuple):
    number: int
    name: str
    """The question's id, unless that is only its number."""
    text: str
    options: list[Option]
    findings: tuple[Flaw, ...]
    facts: list[str]
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True)
class Review:
    kind: str
    """`check`, `simulated` or `observed`."""
    title: str
    basis: str
    figures: list[tuple[str, str]]
    entries: list[Entry]
    cautions: list[str]
    skipped: tuple[Skipped, ...]
    problems: tuple[Problem, ...]
    findings: tuple[Flaw, ...] = ()
    notes: tuple[str, ...] = ()
    score_counts: tuple[int, ...] = ()

    @property
    def why_skipped(self) -> str:
        if self.kind == "simulated":
            return "only single-answer and true/false questions are simulated"
        return "there is no key that a machine could mark by"

    @property
    def to_fix(self) -> list[Entry]:
        flagged = (entry for entry in self.entries if entry.findings)
        return sorted(flagged, key=lambda entry: urgency(entry.findings))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def short_place(file: str, line: int | None) -> str:
    """Without the folders, since a report is passed around."""
    return str(Place(PurePath(file).name, line))


def percent_range(estimate: Interval) -> str:
    return f"{estimate.low * 100:.0f}–{estimate.high:.0%}"


def with_range(estimate: Interval | None) -> str:
    if estimate is None:
        return "–"
    return f"{estimate.value:z.2f} ({estimate.low:z.2f} to {estimate.high:z.2f})"


def usage_text(usage: Usage) -> str:
    if not (usage.calls or usage.cached):
        return "No model was called."
    tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
    return f"Model calls: {usage.calls:,} ({tokens}). Replies from the cache: {usage.cached:,}."


def own_name(identifier: str, number: int) -> str:
    is_a_number = identifier.casefold().lstrip("questionmrp _#.0") == str(number)
    return (
        ""
        if is_a_number or re.match(rf"Q\.? ?{number} ?/|Stu{number}$", identifier)
        else identifier
    )


def options_of(question: Question) -> list[Option]:
    """With what each earns, where that is only part of the points."""
    if question.parts:
        return []
    right, options = question.right_options, []
    for at, (text, credit) in enumerate(
        zip(question.options, question.option_credits, strict=True)
    ):
        is_partial = 0 < credit < FULL and question.kind is not Kind.MULTI_SELECT
        label = "•" if question.is_typed else question.letters[at]
        note = f"Earns {credit:.0%} of the points" * is_partial
        options.append(Option(label, text, "key" if at in right else "other", misconception=note))
    return options


def parts_of(question: Question) -> tuple[Part, ...]:
    return tuple(Part(p.text, right_answer(p)) for p in question.parts)


def kind_facts(question: Question | None) -> list[str]:
    return [question.kind.capitalize()] if question and question.kind is not Kind.CHOICE else []
