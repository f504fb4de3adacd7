"""Gathers what a reader finds, so that every format numbers, skips and reports alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from practicum.quiz.questions.make import make_question
from practicum.quiz.questions.model import InvalidValue, Place, Question, Quiz, Skipped
from practicum.support.errors import PracticumError, Problem

MAX_QUESTIONS = 50_000
SEVERAL_ANSWERS = "multiple answers"
DESCRIPTION = "description"


@dataclass(frozen=True)
class QuizFile(Quiz):
    """A quiz that knows how its file numbers it, which is how answer sheets number it too."""

    numbers: tuple[int, ...] = ()
    """Each question's position, counted from 1 among all items, skipped and faulty ones too."""
    item_count: int = 0


def question_numbers(quiz: Quiz) -> tuple[int, ...]:
    return quiz.numbers if isinstance(quiz, QuizFile) else tuple(range(1, len(quiz.questions) + 1))


class Collector:
    def __init__(self, file: str) -> None:
        self.file = file
        self.title = ""
        self._count = 0
        self._questions: dict[int, Question] = {}
        self._skipped: list[Skipped] = []
        self._problems: list[Problem] = []

    def add(self, line: int | None, text: object, options: object, **fields: Any) -> None:
        """Take the next question. `fields` are `make_question`'s."""
        try:
            question = make_question(text, options, place=Place(self.file, line), **fields)
        except InvalidValue as error:
            if error.field not in ("difficulty", "grade") or fields.get(error.field) is None:
                self.reject(line, error.message, error.fix)
                return
            # Banks give these on many scales, and the question is sound without them.
            self.report(line, f"{error.message} The question is used without it.", error.fix)
            self.add(line, text, options, **fields | {error.field: None})
        else:
            self._questions[self._next_number()] = question

    def add_by_credit(
        self, line: int, name: str, text: str, options: Sequence[tuple[str, float]]
    ) -> None:
        """Take a question whose options each earn some credit. The key earns the most."""
        texts = [option for option, _ in options]
        credits = [credit for _, credit in options]
        best = max(credits, default=0)
        if options and best <= 0:
            self.reject(line, "No option is marked as right.", "Mark the right one.")
        elif credits.count(best) > 1:
            self.skip(line, SEVERAL_ANSWERS, text, name)
        else:
            self.add(line, text, texts, key_index=credits.index(best) if options else 0, id=name)

    def skip(self, line: int | None, kind: str, text: str, name: str = "") -> None:
        number = "" if kind == DESCRIPTION else str(self._next_number())
        self._skipped.append(Skipped(name or number, kind, text, Place(self.file, line)))

    def reject(self, line: int | None, message: str, fix: str) -> None:
        """Count the next question, which cannot be used."""
        self._next_number()
        self.report(line, message, fix)

    def report(self, line: int | None, message: str, fix: str) -> None:
        self._problems.append(Problem(self.file, line, message, fix))
        self.refuse_too_many(len(self._problems))

    def quiz(self, default_title: str) -> QuizFile:
        return QuizFile(
            title=self.title or default_title,
            questions=self._with_unique_ids(),
            skipped=tuple(self._skipped),
            problems=tuple(self._problems),
            numbers=tuple(self._questions),
            item_count=self._count,
        )

    def _with_unique_ids(self) -> tuple[Question, ...]:
        ids = {number: question.id or str(number) for number, question in self._questions.items()}
        uses = Counter(ids.values())
        return tuple(
            replace(self._questions[number], id=name if uses[name] == 1 else f"{name} ({number})")
            for number, name in ids.items()
        )

    def _next_number(self) -> int:
        self._count += 1
        self.refuse_too_many(self._count)
        return self._count

    def refuse_too_many(self, count: int) -> None:
        if count > MAX_QUESTIONS:
            message = f"{self.file} holds more than the limit of {MAX_QUESTIONS:,} questions."
            raise PracticumError(message, "Split it.")
