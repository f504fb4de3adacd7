"""Flaws that can be found in a quiz without anyone sitting it."""

from practicum.quiz.flaws.check import CheckedQuestion, QuizCheck, check_quiz
from practicum.quiz.flaws.findings import Finding, Priority

__all__ = ["CheckedQuestion", "Finding", "Priority", "QuizCheck", "check_quiz"]
