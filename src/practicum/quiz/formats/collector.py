"""Gathers what a reader finds, so that every format numbers, skips and reports alike."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from practicum.quiz.formats.pictures import FindPicture, no_pictures
from practicum.quiz.questions.model import InvalidValue, Place, Question, Quiz, Skipped
from practicum.support.errors import PracticumError, Problem

MAX_QUESTIONS = 50_000
DESCRIPTION = "description"
ESSAY = "essay"


class Unmarked(NamedTuple):
    """An item with no key that can be read, such as an essay."""

    kind: str
    text: str


Item = Question | Unmarked


class Collector:
    def __init__(self, file: str) -> None:
        self.file = file
        self.title = ""
        self.find_picture: FindPicture = no_pictures
        self.shuffles = False
        """Whether the quiz being read shuffles every question's options."""
        self._count = self._passage = 0
        self._questions: list[tuple[Question, dict[str, Any]]] = []
        self._skipped: list[Skipped] = []
        self._problems: list[Problem] = []

    def take(self, line: int | None, read: Callable[[], Item], name: str = "", **more: Any) -> None:
        """Take the next item, or report its fault. `more` are further fields of a question."""
        try:
            item = read()
        except InvalidValue as error:
            self.reject(line, error.message, error.fix)
            return
        if isinstance(item, Unmarked):
            self.skip(line, item.kind, item.text, name)
            return
        number = self._next_number()
        fields = {
            "id": name or str(number),
            "number": number,
            "place": Place(self.file, line),
            "passage": self._passage,
            "is_shuffled": self.shuffles or more.pop("is_shuffled", False),
            "misconceptions": item.misconceptions or (None,) * len(item.options),
        }
        if item.observed and not item.observed.grade:
            fields["observed"] = replace(item.observed, grade=more.get("grade"))
        self._questions.append((item, more | fields))

    def skip(self, line: int | None, kind: str, text: str, name: str = "") -> None:
        number = "" if kind == DESCRIPTION else str(self._next_number())
        self._passage += kind == DESCRIPTION
        self._skipped.append(Skipped(name or number, kind, text, Place(self.file, line)))
        self.refuse_too_many(self._passage)

    def reject(self, line: int | None, message: str, fix: str) -> None:
        """Count the next question, which cannot be used."""
        self._next_number()
        self.report(line, message, fix)

    def report(self, line: int | None, message: str, fix: str) -> None:
        self._problems.append(Problem(self.file, line, message, fix))
        self.refuse_too_many(len(self._problems))

    def quiz(self, default_title: str) -> Quiz:
        uses = Counter(fields["id"] for _, fields in self._questions)
        for _, fields in self._questions:
            fields["id"] += f" ({fields['number']})" * (uses[fields["id"]] > 1)
        return Quiz(
            title=self.title or default_title,
            questions=tuple(
                Question(**vars(question) | fields) for question, fields in self._questions
            ),
            skipped=tuple(self._skipped),
            problems=tuple(self._problems),
            item_count=self._count,
        )

    def _next_number(self) -> int:
        self._count += 1
        self.refuse_too_many(self._count)
        return self._count

    def refuse_too_many(self, count: int) -> None:
        if count > MAX_QUESTIONS:
            message = f"{self.file} holds more than the limit of {MAX_QUESTIONS:,} questions."
            raise PracticumError(message, "Split it.")
