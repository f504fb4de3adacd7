"""Reviews a quiz's wording, offline, before anyone sits it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from practicum.quiz.flaws.findings import Finding, Priority, listed, unused_items
from practicum.quiz.flaws.patterns import key_habits, near_duplicates
from practicum.quiz.flaws.wording import wording_flaws
from practicum.quiz.flaws.words import without_images
from practicum.quiz.formats import question_numbers
from practicum.quiz.items import GRADES, Question, Quiz, parse_grade
from practicum.quiz.readability import (
    AccessibilityVerdict,
    ReadingLevelAnalysis,
    VocabularyIssue,
    question_text,
    reading_level,
    vocabulary,
)
from practicum.quiz.readability.words import word_grade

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
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        question = self.question
        return {
            "number": self.number,
            "id": question.id,
            "line": question.place and question.place.line,
            "text": question.text,
            "options": list(question.options),
            "key": question.key,
            "grade": self.grade,
            "reading_grade": self.reading_grade and round(self.reading_grade, 1),
            "findings": [finding.to_dict() for finding in self.findings],
        }


@dataclass(frozen=True)
class QuizCheck:
    quiz: Quiz
    questions: tuple[CheckedQuestion, ...]
    findings: tuple[Finding, ...]
    """About the quiz as a whole."""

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
            "questions": [question.to_dict() for question in self.questions],
            **unused_items(self.quiz.skipped, self.quiz.problems),
        }


def check_quiz(quiz: Quiz, grade: int | None = None) -> QuizCheck:
    """Reading is judged for `grade`, or else each question's own. With neither, only measured."""
    grade = None if grade is None else parse_grade(grade)
    numbers = question_numbers(quiz)
    repeats = near_duplicates(quiz.questions, numbers)
    checked = []
    for number, question in zip(numbers, quiz.questions, strict=True):
        target, text = grade or question.grade, without_images(question_text(question))
        level = reading_level(text, target or GRADES[-1])
        findings = [*wording_flaws(question), *filter(None, [repeats.get(number)])]
        if target:
            findings += _reading_flaws(text, level, target)
        findings.sort(key=lambda finding: finding.priority)
        checked.append(
            CheckedQuestion(number, question, target, level.estimated_grade, tuple(findings))
        )
    return QuizCheck(quiz, tuple(checked), tuple(key_habits(quiz.questions)))


def _reading_flaws(text: str, level: ReadingLevelAnalysis, grade: int) -> Iterator[Finding]:
    if level.verdict is AccessibilityVerdict.TOO_ADVANCED:
        longest = max(sentence.word_count for sentence in level.sentences)
        split = f"Split the {longest}-word sentence, and use" if longest > 20 else "Use"
        yield Finding(
            "reading-level",
            Priority.MEDIUM,
            f"It reads at about grade {level.estimated_grade:.0f}, for grade {grade} students.",
            f"{split} everyday words for whatever you are not testing.",
        )
    if hard := _hard_words(text, grade):
        swaps = [
            f"'{issue.suggestions[0]}' for '{issue.word}'" for issue in hard if issue.suggestions
        ]
        offer = f": try {listed(swaps)}" if swaps else ""
        yield Finding(
            "vocabulary",
            Priority.LOW,
            f"Grade {grade} students may not know {listed([repr(i.word) for i in hard], 'or')}.",
            f"Keep the terms that you taught, and replace the rest{offer}.",
        )


def _hard_words(text: str, grade: int) -> list[VocabularyIssue]:
    hardest = max(map(word_grade, re.findall(r"[^\W\d_]{3,}", text.lower())), default=0)
    if round(hardest) - grade < _HARD_WORD_GAP:
        return []  # most questions, which this spares a second reading
    return [issue for issue in vocabulary(text, grade).issues if issue.gap >= _HARD_WORD_GAP][:5]
