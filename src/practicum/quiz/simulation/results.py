"""What a simulation of a quiz returns."""

from collections import Counter
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from practicum.client.usage import Usage
from practicum.quiz.questions.model import Question, Skipped, unused_items
from practicum.quiz.simulation.reasons import MISLED_BY
from practicum.support.errors import Problem

FORMAT_VERSION = 1


def ability_groups(students: int) -> int:
    """Into how many equal groups a class is divided, whether it is simulated or real."""
    return 5 if students >= 150 else 3


class Source(StrEnum):
    """Where the estimate of a question's answer shares came from, most trusted first."""

    COMBINED = "combined"
    OBSERVED = "observed"
    AUTHOR = "author"
    MODEL = "model"
    PRIOR = "prior"

    @property
    def label(self) -> str:
        return {
            Source.COMBINED: "answers and forecast",
            Source.OBSERVED: "real answers",
            Source.AUTHOR: "the author's notes",
            Source.MODEL: "a model",
            Source.PRIOR: "a grade-level prior",
        }[self]


@dataclass(frozen=True)
class SimulatedQuestion:
    """Every tuple has one entry per option. All shares here are simulated, not observed."""

    question: Question
    source: Source
    expected_rates: tuple[float, ...]
    """What the estimate says for an ordinary class at these students' grades."""
    rates: tuple[float, ...]
    """What the drawn students chose."""
    rates_by_ability: tuple[tuple[float, ...], ...]
    """`rates` for each of `ability_groups`, weakest first."""
    misconceptions: tuple[str | None, ...]
    knowledge: tuple[str, ...]
    forecast_source: Source | None = None
    """Whose forecast was weighed against the question's real answers, if any was."""
    forecast_weight: float = 0
    """How many students it counted as."""

    @property
    def number(self) -> int:
        return self.question.number

    @property
    def p_correct(self) -> float:
        return self.rates[self.question.key_index]

    def to_dict(self) -> dict[str, Any]:
        question = self.question
        return {
            "id": question.id,
            "number": self.number,
            "text": question.text,
            "options": list(question.options),
            "key": question.key,
            "source": self.source.value,
            "forecast_source": self.forecast_source and self.forecast_source.value,
            "forecast_weight": round(self.forecast_weight, 1),
            "p_correct": round(self.p_correct, 4),
            "rates": _shares(self.rates),
            "expected_rates": _shares(self.expected_rates),
            "rates_by_ability": [_shares(group) for group in self.rates_by_ability],
            "misconceptions": list(self.misconceptions),
            "knowledge": list(self.knowledge),
        }


@dataclass(frozen=True)
class SimulatedStudent:
    """`choices` and `reasons` have one entry for each of the simulation's questions."""

    id: str
    grade: int
    archetype: str
    ability: float
    """In standard deviations from the mean of the student's grade."""
    choices: str
    reasons: tuple[str, ...]
    score: int


@dataclass(frozen=True)
class FailedQuestion:
    question: Question
    error: str


@dataclass(frozen=True)
class QuizSimulation:
    title: str
    seed: int
    model: str | None
    """The model that gave an estimate, if any did."""
    questions: tuple[SimulatedQuestion, ...]
    students: tuple[SimulatedStudent, ...]
    usage: Usage
    failed: tuple[FailedQuestion, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def grades(self) -> list[int]:
        return sorted({student.grade for student in self.students})

    @property
    def mean_score(self) -> float:
        return sum(student.score for student in self.students) / len(self.students)

    @property
    def score_counts(self) -> list[int]:
        """How many students got 0, 1, 2 and so on right."""
        counts = Counter(student.score for student in self.students)
        return [counts[score] for score in range(len(self.questions) + 1)]

    @property
    def misled(self) -> Counter[str]:
        """How many students followed each misconception at least once."""
        reasons = Counter(why for one in self.students for why in dict.fromkeys(one.reasons))
        followed = (why for why in reasons if why.startswith(MISLED_BY))
        return Counter({why.removeprefix(MISLED_BY): reasons[why] for why in followed})

    def to_dict(self) -> dict[str, Any]:
        """Each reason is spelt out once, and students refer to it by position."""
        reasons = dict.fromkeys(reason for student in self.students for reason in student.reasons)
        position = {reason: at for at, reason in enumerate(reasons)}
        return {
            "format_version": FORMAT_VERSION,
            "title": self.title,
            "seed": self.seed,
            "model": self.model,
            "mean_score": round(self.mean_score, 4),
            "score_counts": self.score_counts,
            "usage": asdict(self.usage),
            "questions": [question.to_dict() for question in self.questions],
            "reasons": list(reasons),
            "students": [
                vars(student) | {"reasons": [position[reason] for reason in student.reasons]}
                for student in self.students
            ],
            "failed": [{"id": f.question.id, "error": f.error} for f in self.failed],
            **unused_items(self.skipped, self.problems),
        }


def _shares(rates: tuple[float, ...]) -> list[float]:
    return [round(rate, 4) for rate in rates]
