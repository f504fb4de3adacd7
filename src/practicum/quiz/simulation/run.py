"""Simulating a class on a whole quiz."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import median_low
from typing import Any

from practicum.quiz.llm.model import Model, Progress
from practicum.quiz.questions.make import question_from_mapping
from practicum.quiz.questions.model import InvalidValue, Kind, Question, Quiz, Skipped
from practicum.quiz.simulation.forecasts import estimate_all, pooled_with_classes
from practicum.quiz.simulation.results import QuizSimulation
from practicum.quiz.simulation.roster import DEFAULT_GRADE, listed_class, ordinary_class

QuizLike = Quiz | Path | str | Iterable[Question | Mapping[str, Any]]

MAX_ANSWERS = 10_000_000
SAMPLE_QUIZ = Path(__file__).parents[1] / "samples" / "science-and-maths.yaml"


async def simulate_quiz(
    quiz: QuizLike,
    students: int | Iterable[Mapping[str, Any]] = 30,
    *,
    grade: int | None = None,
    seed: int = 0,
    model: Model | None = None,
    progress: Progress | None = None,
) -> QuizSimulation:
    """One model call for each question that needs one, whatever the size of the class.

    `students` is a class size, or a dict for each student. `grade` defaults to the questions' own.
    Questions that could not be estimated are listed in `failed`; if all fail, that is an error.
    """
    from practicum.quiz.simulation.students.answering import answer_quiz

    quiz, model = as_quiz(quiz), model or Model()
    if grade is None:
        grade = median_low([q.grade for q in quiz.questions if q.grade] or [DEFAULT_GRADE])
    if isinstance(students, int):
        roster = ordinary_class(students, grade, seed)
    else:
        roster = listed_class(students)
    if not 0 < len(roster) * len(quiz.questions) <= MAX_ANSWERS:
        message = f"{len(roster):,} students cannot sit {len(quiz.questions):,} questions."
        raise InvalidValue(message, f"Ask for 1 to {MAX_ANSWERS:,} answers in all.", "students")
    before = replace(model.usage)
    estimates, failed = await estimate_all(quiz.questions, model, progress)
    questions, examinees = answer_quiz(pooled_with_classes(estimates, grade), roster, seed)
    return QuizSimulation(
        title=quiz.title,
        seed=seed,
        model=model.name if any(estimate.asked_model for estimate in estimates) else None,
        questions=questions,
        students=examinees,
        usage=model.usage.since(before),
        failed=tuple(failed),
        skipped=quiz.skipped,
        problems=quiz.problems,
    )


def as_quiz(given: QuizLike) -> Quiz:
    """The single-answer questions of a file or a list. Those of other kinds become skipped."""
    if isinstance(given, str | Path):
        from practicum.quiz.formats import read_quiz, require_questions

        given = require_questions(read_quiz(given))
    if not isinstance(given, Quiz):
        given = Quiz("Quiz", tuple(_numbered(q, at) for at, q in enumerate(given, start=1)))
    others = [
        Skipped(q.id, "several keys" if q.kind is Kind.CHOICE else q.kind.value, q.text, q.place)
        for q in given.questions
        if not q.has_one_key
    ]
    if len(others) == len(given.questions):
        fix = "Only single-answer and true/false questions can be simulated."
        raise InvalidValue("The quiz has no single-answer questions.", fix, "questions")
    questions = tuple(question for question in given.questions if question.has_one_key)
    return replace(given, questions=questions, skipped=(*others, *given.skipped))


def _numbered(given: Question | Mapping[str, Any], number: int) -> Question:
    if isinstance(given, Question):
        return replace(given, number=number)
    try:
        return question_from_mapping(given, id=str(number))
    except InvalidValue as error:
        raise InvalidValue(f"Question {number}: {error.message}", error.fix, error.field) from None
