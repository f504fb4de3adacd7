"""Simulating a class on a whole quiz."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import median_low
from typing import Any

from practicum.quiz.llm.model import Model
from practicum.quiz.questions.make import question_from_mapping
from practicum.quiz.questions.model import InvalidValue, Question, Quiz
from practicum.quiz.simulation.forecasts import Progress, estimate_all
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
    from practicum.quiz.formats import question_numbers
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
    questions, examinees = answer_quiz(estimates, roster, seed)
    numbers = dict(zip(map(id, quiz.questions), question_numbers(quiz), strict=True))
    return QuizSimulation(
        title=quiz.title,
        seed=seed,
        model=model.name if any(estimate.asked_model for estimate in estimates) else None,
        questions=tuple(replace(q, number=numbers[id(q.question)]) for q in questions),
        students=examinees,
        usage=model.usage.since(before),
        failed=tuple(failed),
        skipped=quiz.skipped,
        problems=quiz.problems,
    )


def as_quiz(given: QuizLike) -> Quiz:
    """A quiz with at least one question, from a file or from questions."""
    if isinstance(given, str | Path):
        from practicum.quiz.formats import read_quiz, require_questions

        return require_questions(read_quiz(given))
    if not isinstance(given, Quiz):
        given = Quiz("Quiz", tuple(_numbered(q, at) for at, q in enumerate(given, start=1)))
    if not given.questions:
        raise InvalidValue("The quiz has no single-answer questions.", "Add one.", "questions")
    return given


def _numbered(given: Question | Mapping[str, Any], number: int) -> Question:
    if isinstance(given, Question):
        return given
    try:
        return question_from_mapping(given, id=str(number))
    except InvalidValue as error:
        raise InvalidValue(f"Question {number}: {error.message}", error.fix, error.field) from None
