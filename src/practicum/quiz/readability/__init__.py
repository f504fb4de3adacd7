"""Offline, deterministic measures of how hard a text is to read.

text = question_text(question)
reading_level(text, target_grade) -> ReadingLevelAnalysis
vocabulary(text, target_grade) -> VocabularyAnalysis
"""

from practicum.quiz.readability.results import (
    AccessibilityVerdict,
    ReadingLevelAnalysis,
    VocabularyAnalysis,
)

__all__ = ["AccessibilityVerdict", "ReadingLevelAnalysis", "VocabularyAnalysis"]
