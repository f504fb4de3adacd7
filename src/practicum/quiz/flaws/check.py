"""Reviews a quiz's wording, offline, before anyone sits it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from practicum.client.usage import Usage
from practicum.quiz.flaws.findings import Flaw, Priority, listed
from practicum.quiz.flaws.habits import key_habits
from practicum.quiz.flaws.variants import fold_variants, near_duplicates
from practicum.quiz.flaws.wording import wording_flaws
from practicum.quiz.questions.kinds import right_answer
from practicum.quiz.questions.model import Question, Quiz, parse_grade, unused_items
from practicum.quiz.questions.text import without_images
from practicum.quiz.readability import AccessibilityVerdict, question_text
from practicum.quiz.readability.language import why_unmeasurable
from practicum.quiz.readability.measures import estimated_grade, verdict_for_gap, word_grades
from practicum.quiz.readability.text import Sentence, split_sentences
from practicum.quiz.readability.words import plainer_words

FORMAT_VERSION = 1
# A quiz tests its subject's terms, so a word must be further off than in ordinary reading.
_HARD_WORD_GAP = 4


@dataclass(frozen=True)
class CheckedQuestion:
    number: int
    question: Question
    grade: int | None
    """The grade that its reading was judged for."""
    reading_grade: float | None
    """None if it is not English prose."""
    findings: tuple[Flaw, ...]

    def to_dict(self) -> dict[str, Any]:
        question = self.question
        return {
            "number": self.number,
            "id": question.id,
            "line": question.place and question.place.line,
            "kind": question.kind.value,
            "text": question.text,
            "options": list(question.options),
            "key": question.key,
            "parts": [{"text": part.text, "answer": right_answer(part)} for part in question.parts],
            "grade": self.grade,
            "reading_grade": self.reading_grade and round(self.reading_grade, 1),
            "findings": [finding.to_dict() for finding in self.findings],
        }


@dataclass(frozen=True)
class SecondOpinion:
    model: str
    answered: int
    failed: dict[int, str]
    """The error, by the question's number."""
    usage: Usage


@dataclass(frozen=True)
class QuizCheck:
    quiz: Quiz
    questions: tuple[CheckedQuestion, ...]
    findings: tuple[Flaw, ...]
    """About the quiz as a whole."""
    opinion: SecondOpinion | None = None

    @property
    def reading_grade(self) -> float | None:
        """The median question's."""
        grades = sorted(q.reading_grade for q in self.questions if q.reading_grade is not None)
        return grades[len(grades) // 2] if grades else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "title": self.quiz.title,
            "reading_grade": self.reading_grade and round(self.reading_grade, 1),
            "findings": [finding.to_dict() for finding in self.findings],
            "second_opinion": self.opinion and asdict(self.opinion),
            "questions": [question.to_dict() for question in self.questions],
            **unused_items(self.quiz.skipped, self.quiz.problems),
        }


def check_quiz(quiz: Quiz, grade: int | None = None) -> QuizCheck:
    """Reading is judged for `grade`, or else each question's own. With neither, only measured."""
    grade = None if grade is None else parse_grade(grade)
    repeats = near_duplicates(quiz.questions)
    levels, flaws = {}, {}
    for question in quiz.questions:
        number, target = question.number, grade or question.grade
        sentences = split_sentences(without_images(question_text(question)))
        levels[number] = level = None if why_unmeasurable(sentences) else estimated_grade(sentences)
        flaws[number] = [*wording_flaws(question), *filter(None, [repeats.get(number)])]
        if target and level is not None:
            flaws[number] += _reading_flaws(sentences, level, target)
    folded = fold_variants(quiz.questions, flaws)
    checked = (
        CheckedQuestion(
            q.number, q, grade or q.grade, levels[q.number],
            tuple(sorted(folded[q.number], key=lambda flaw: flaw.priority)),
        )
        for q in quiz.questions
    )  # fmt: skip
    return QuizCheck(quiz, tuple(checked), tuple(key_habits(quiz.questions)))


def _reading_flaws(sentences: list[Sentence], level: float, grade: int) -> Iterator[Flaw]:
    if verdict_for_gap(level - grade) is AccessibilityVerdict.TOO_ADVANCED:
        longest = max(len(sentence.words) for sentence in sentences)
        split = f"Split the {longest}-word sentence, and use" if longest > 20 else "Use"
        yield Flaw(
            "reading-level",
            Priority.MEDIUM,
            f"It reads at about grade {level:.0f}, for grade {grade} students.",
            f"{split} everyday words for whatever you are not testing.",
        )
    grades = word_grades(sentences)
    if hard := [word for word in grades if grades[word] - grade >= _HARD_WORD_GAP][:5]:
        swaps = [f"'{plain}' for '{word}'" for word in hard for plain in plainer_words(word)[:1]]
        offer = f": try {listed(swaps)}" if swaps else ""
        yield Flaw(
            "vocabulary",
            Priority.LOW,
            f"Grade {grade} students may not know {listed(list(map(repr, hard)), 'or')}.",
            f"Keep the terms that you taught, and replace the rest{offer}.",
        )
