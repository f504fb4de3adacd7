"""Statistics of a class's real answers."""

from practicum.quiz.responses.analysis import analyze_answers, save_answers
from practicum.quiz.responses.results import ItemResult, QuizAnalysis

__all__ = ["ItemResult", "QuizAnalysis", "analyze_answers", "save_answers"]
