"""Flaws that can be found in a quiz without anyone sitting it."""

from practicum.quiz.flaws.check import CheckedQuestion, QuizCheck, check_quiz
from practicum.quiz.flaws.findings import Flaw, Priority

__all__ = ["CheckedQuestion", "Flaw", "Priority", "QuizCheck", "check_quiz"]
