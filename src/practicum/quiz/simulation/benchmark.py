"""Scoring a model's predicted answer shares against real ones, beside two baselines."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from practicum.client.errors import ModelNeeded
from practicum.client.usage import Usage
from practicum.quiz.llm.model import Model, Progress
from practicum.quiz.questions.model import InvalidValue, Question
from practicum.quiz.simulation.forecasts import estimate_all
from practicum.quiz.simulation.measures import MethodScore
from practicum.quiz.simulation.results import FailedQuestion
from practicum.quiz.simulation.run import QuizLike, as_quiz
from practicum.support.errors import Problem

FORMAT_VERSION = 1
FEWEST_QUESTIONS = 5


@dataclass(frozen=True)
class Benchmark:
    """`scores` holds the uniform baseline, the grade-mean baseline and the model, in that order."""

    title: str
    scored: int
    scores: tuple[MethodScore, ...]
    usage: Usage
    failed: tuple[FailedQuestion, ...]
    without_rates: int
    problems: tuple[Problem, ...]

    def to_dict(self) -> dict[str, Any]:
        failed = [{"id": f.question.id, "error": f.error} for f in self.failed]
        rest = asdict(replace(self, failed=()))
        problems = [problem._asdict() for problem in self.problems]
        return {"format_version": FORMAT_VERSION} | rest | {"failed": failed, "problems": problems}


async def benchmark_model(
    quiz: QuizLike, model: Model | None = None, *, seed: int = 0, progress: Progress | None = None
) -> Benchmark:
    """The model sees neither the real answers nor the author's notes."""
    from practicum.quiz.simulation.students.scoring import Case, score_methods

    quiz, model = as_quiz(quiz), model or Model()
    rated = [(q, q.observed) for q in quiz.questions if q.observed]
    grades = [grade for q, real in rated if (grade := real.grade or q.grade)]
    if len(grades) < len(rated):
        unknown = next(q for q, real in rated if not (real.grade or q.grade))
        message = f"Question {unknown.id} has real answers but no grade."
        raise InvalidValue(message, "Add the 'grade' of those who answered.", "grade")
    _require_enough([question for question, _ in rated], "have real answers")
    if not (model.is_available or model.is_offline):
        fix = "Set OPENAI_API_KEY or OPENAI_BASE_URL, or use --offline for the baselines alone."
        raise ModelNeeded("There is no model to score.", fix)

    blind = [
        replace(q, grade=grade, observed=None, difficulty=None, misconceptions=())
        for (q, _), grade in zip(rated, grades, strict=True)
    ]
    before = replace(model.usage)
    estimates, failed = await estimate_all(blind, model, progress)
    _require_enough([e.question for e in estimates], "got a usable reply", failed)
    predicted = {estimate.question.number: estimate.shares for estimate in estimates}
    cases = [
        Case(question, grade, real.rates, predicted[question.number][grade])
        for question, grade, (_, real) in zip(blind, grades, rated, strict=True)
        if question.number in predicted
    ]
    return Benchmark(
        title=quiz.title,
        scored=len(cases),
        scores=score_methods(cases, "offline prior" if model.is_offline else model.name, seed),
        usage=model.usage.since(before),
        failed=tuple(failed),
        without_rates=len(quiz.questions) - len(rated),
        problems=quiz.problems,
    )


def _require_enough(
    questions: list[Question], what: str, failed: list[FailedQuestion] | None = None
) -> None:
    if (count := len({(q.text, q.options) for q in questions})) < FEWEST_QUESTIONS:
        message = f"A benchmark needs {FEWEST_QUESTIONS} different questions; {count} {what}."
        fix = failed[0].error if failed else "Give each its 'option_rates' and 'grade'."
        raise InvalidValue(message, fix, "questions")
