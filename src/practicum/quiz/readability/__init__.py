"""Offline, deterministic measures of how hard a text is to read."""

from practicum.quiz.readability.measures import reading_level, vocabulary
from practicum.quiz.readability.results import (
    AccessibilityVerdict,
    ReadingLevelAnalysis,
    SentenceAnalysis,
    VocabularyAnalysis,
    VocabularyIssue,
)
from practicum.quiz.readability.syllables import count_syllables
from practicum.quiz.readability.text import question_text

__all__ = [
    "AccessibilityVerdict",
    "ReadingLevelAnalysis",
    "SentenceAnalysis",
    "VocabularyAnalysis",
    "VocabularyIssue",
    "count_syllables",
    "question_text",
    "reading_level",
    "vocabulary",
]
