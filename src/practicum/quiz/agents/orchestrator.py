"""The three agents' work in one call."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from practicum.quiz.agents.analysts import DistractorAgent, StudentModelAgent
from practicum.quiz.agents.base import Agent, QuestionLike, as_question
from practicum.quiz.agents.describe import describe_choice, describe_options, describe_students
from practicum.quiz.agents.results import AgenticSimulationResult, SelectionResult
from practicum.quiz.agents.selector import SelectorAgent
from practicum.quiz.questions.model import Question
from practicum.quiz.simulation.forecasts import estimate
from practicum.quiz.simulation.reasons import Mind
from practicum.quiz.simulation.results import QuizSimulation
from practicum.quiz.simulation.roster import Examinee, listed_class, make_student
from practicum.quiz.simulation.run import QuizLike, simulate_quiz

if TYPE_CHECKING:
    from practicum.quiz.simulation.students.response_model import Cohort


class AgenticOrchestrator(Agent):
    @cached_property
    def distractor_agent(self) -> DistractorAgent:
        return DistractorAgent(model=self._llm, seed=self.seed)

    @cached_property
    def student_model_agent(self) -> StudentModelAgent:
        return StudentModelAgent(model=self._llm, seed=self.seed)

    @cached_property
    def selector_agent(self) -> SelectorAgent:
        return SelectorAgent(model=self._llm, seed=self.seed)

    async def simulate(
        self,
        question: QuestionLike,
        correct_answer: str | None,
        grade: int,
        archetype: str,
        *,
        student_id: str | None = None,
    ) -> AgenticSimulationResult:
        """One student answers. Asking the same question again draws another such student."""
        asked = as_question(question, correct_answer)
        student = make_student(student_id, grade, archetype)
        if student_id is None:
            name = self._next_student(asked, student.grade, student.archetype)
            student = student._replace(id=name)
        return (await self._answers(asked, [student]))[0]

    async def simulate_batch(
        self,
        question: QuestionLike,
        correct_answer: str | None,
        students: Iterable[Mapping[str, Any]],
    ) -> list[AgenticSimulationResult]:
        """The student at each position, or with each `id`, is the same for every question.

        The results share one analysis, and students who chose alike share one `SelectionResult`.
        """
        asked, roster = as_question(question, correct_answer), listed_class(students)
        return await self._answers(asked, roster) if roster else []

    async def simulate_quiz(
        self,
        quiz: QuizLike,
        students: int | Iterable[Mapping[str, Any]] = 30,
        *,
        grade: int | None = None,
    ) -> QuizSimulation:
        return await simulate_quiz(quiz, students, grade=grade, seed=self.seed, model=self._llm)

    async def _answers(
        self, question: Question, roster: list[Examinee]
    ) -> list[AgenticSimulationResult]:
        cohort = _cohort(tuple(roster), self.seed)
        found = await estimate(question, self._llm)
        thoughts, chosen = cohort.answer(found)
        analysis, results = describe_options(found), []
        alike: dict[object, SelectionResult] = {}
        models = describe_students(found, roster, cohort, thoughts)
        for student, mind, at in zip(models, thoughts.mind.tolist(), chosen.tolist(), strict=True):
            kind = mind, at, student.grade, student.uses_elimination
            if kind not in alike:
                alike[kind] = describe_choice(analysis, student, Mind(mind), at)
            choice = alike[kind]
            results.append(
                AgenticSimulationResult(
                    choice.selected,
                    choice.selected_text,
                    choice.is_correct,
                    analysis,
                    student,
                    choice,
                    student.grade,
                    student.archetype,
                    question.id or None,
                )
            )
        return results


@lru_cache(maxsize=1)  # one class usually sits question after question
def _cohort(roster: tuple[Examinee, ...], seed: int) -> "Cohort":
    from practicum.quiz.simulation.students.response_model import Cohort

    return Cohort(roster, seed)
