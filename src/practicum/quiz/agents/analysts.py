"""The two agents that may ask a model: about the options, and about one student."""

from collections.abc import Mapping

from practicum.quiz.agents.base import Agent, QuestionLike, as_question, with_key
from practicum.quiz.agents.describe import describe_options, describe_students
from practicum.quiz.agents.results import DistractorAnalysis, StudentModel
from practicum.quiz.questions.make import KEY_FIELDS
from practicum.quiz.questions.model import InvalidValue
from practicum.quiz.simulation.forecasts import Forecast, combine, estimate
from practicum.quiz.simulation.prompt import prediction_prompt
from practicum.quiz.simulation.roster import make_student


class DistractorAgent(Agent):
    async def analyze(
        self, question: QuestionLike, correct_answer: str | None = None
    ) -> DistractorAnalysis:
        """Each option's misconception, and its appeal by grade."""
        return describe_options(await estimate(as_question(question, correct_answer), self._llm))


class StudentModelAgent(Agent):
    async def model_student(
        self,
        question: QuestionLike,
        grade: int,
        archetype: str,
        *,
        correct_answer: str | None = None,
        student_id: str | None = None,
    ) -> StudentModel:
        """What one student believes about a question.

        Given the key, here or in the question, this shares `DistractorAgent`'s cached model call.
        """
        from practicum.quiz.simulation.students.response_model import Cohort

        student = make_student(student_id, grade, archetype)
        if correct_answer is None and _lacks_key(question):
            found = await self._estimate_without_key(question)
        else:
            found = await estimate(as_question(question, correct_answer), self._llm)
        if student_id is None:
            name = self._next_student(found.question, student.grade, student.archetype)
            student = student._replace(id=name)
        cohort = Cohort([student], self.seed)
        return describe_students(found, [student], cohort, cohort.think(found))[0]

    async def _estimate_without_key(self, given: QuestionLike) -> Forecast:
        first, second = with_key(given, 0), with_key(given, 1)
        notes = zip(first.misconceptions, second.misconceptions, strict=True)
        unexplained = [at for at, pair in enumerate(notes) if not any(pair)]
        if len(unexplained) == 1:  # the author explained every option but the right one
            return await estimate(with_key(given, unexplained[0]), self._llm)
        if self._llm.is_available:
            prompt = prediction_prompt(first.text, first.options, None, first.subject)
            prediction = await self._llm.ask(prompt)
            return combine(with_key(given, prediction.key_index), prediction)
        if first.observed or len(unexplained) < len(first.options):
            raise InvalidValue("The question's key is missing.", "Pass correct_answer.", "key")
        return await estimate(first, self._llm)  # nothing here tells one option from another


def _lacks_key(question: QuestionLike) -> bool:
    return isinstance(question, Mapping) and all(question.get(name) is None for name in KEY_FIELDS)
