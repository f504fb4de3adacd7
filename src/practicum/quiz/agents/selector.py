"""The agent that turns what a student believes into a choice. It never asks a model."""

from typing import TYPE_CHECKING

from practicum.quiz.agents.base import Agent, QuestionLike, with_key
from practicum.quiz.agents.describe import CONFIDENCE, describe_choice
from practicum.quiz.agents.results import DistractorAnalysis, SelectionResult, StudentModel, band_of
from practicum.quiz.questions.model import InvalidValue
from practicum.quiz.simulation.archetypes import ARCHETYPES, DEFAULT_ARCHETYPE, Traits
from practicum.quiz.simulation.reasons import Mind
from practicum.quiz.simulation.roster import make_student

if TYPE_CHECKING:
    from practicum.quiz.simulation.students.chance import Dice


class SelectorAgent(Agent):
    async def select(
        self, question: QuestionLike, distractors: DistractorAnalysis, student: StudentModel
    ) -> SelectionResult:
        """A misconception that leads to an option decides; otherwise confidence and habits do."""
        from practicum.quiz.simulation.students.chance import Dice
        from practicum.quiz.simulation.students.response_model import choose_one, identity

        _, grade, archetype = make_student("", student.grade, student.archetype)
        asked = with_key(question, _key_index(question, distractors))
        if origin := student.origin:
            dice = Dice(origin.seed, [origin.student_id])
        else:
            dice = Dice(self.seed, [self._next_student(asked, grade, archetype)])
        shares = _shares(distractors, grade)
        led_to = _led_to(distractors, student)
        mind = Mind.MISLED if led_to else _mind(student, dice, identity(asked))
        position = choose_one(asked, shares, mind, led_to, _traits(student, archetype), dice)
        return describe_choice(distractors, student, mind, position)


def _key_index(question: QuestionLike, analysis: DistractorAnalysis) -> int:
    asked = with_key(question, 0)
    letters = [mapping.option.strip().upper() for mapping in analysis.mappings]
    right = [at for at, mapping in enumerate(analysis.mappings) if mapping.is_correct]
    if letters != list(asked.letters) or len(right) != 1:
        fix = "Give one mapping for each option, in order, with exactly one correct."
        raise InvalidValue("The distractor analysis does not fit the question.", fix, "options")
    return right[0]


def _shares(analysis: DistractorAnalysis, grade: int) -> tuple[float, ...]:
    if grade in analysis.shares_by_grade:
        return analysis.shares_by_grade[grade]
    appeal = [m.grade_level_appeal.get(band_of(grade), 0.5) + 1e-9 for m in analysis.mappings]
    return tuple(part / sum(appeal) for part in appeal)


def _led_to(analysis: DistractorAnalysis, student: StudentModel) -> list[int]:
    """The wrong options whose misconception the student holds, in whole or else in part."""
    held = [belief.casefold().strip() for belief in student.misconceptions if belief.strip()]
    notes = {
        at: mapping.leads_from_misconception.casefold().strip()
        for at, mapping in enumerate(analysis.mappings)
        if mapping.leads_from_misconception and not mapping.is_correct
    }
    exact = [at for at, note in notes.items() if note in held]
    return exact or [at for at, note in notes.items() if any(h in note or note in h for h in held)]


def _mind(student: StudentModel, dice: "Dice", label: int) -> Mind:
    level = student.confidence_level
    if level not in CONFIDENCE.values():
        fix = "Give confident, uncertain or guessing."
        raise InvalidValue(f"There is no confidence level {level!r}.", fix, "confidence_level")
    if student.origin and CONFIDENCE[student.origin.mind] == level:
        return student.origin.mind
    if level == "uncertain" and dice.uniform("knows", label)[0] < student.topic_familiarity:
        return Mind.UNSURE
    if level == "uncertain" and not student.guesses_when_unsure:
        return Mind.MISLED
    return Mind.SURE if level == "confident" else Mind.GUESSING


def _traits(student: StudentModel, archetype: str) -> Traits:
    traits = ARCHETYPES[archetype]
    doubt = traits.second_guessing or ARCHETYPES[DEFAULT_ARCHETYPE].second_guessing
    return traits._replace(
        eliminates=student.uses_elimination, second_guessing=doubt * student.second_guesses_self
    )
