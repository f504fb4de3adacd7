"""What the offline measures of a text return."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any


class AccessibilityVerdict(StrEnum):
    APPROPRIATE = "appropriate"
    SLIGHTLY_ADVANCED = "slightly_advanced"
    TOO_ADVANCED = "too_advanced"
    TOO_SIMPLE = "too_simple"
    CANNOT_BE_MEASURED = "cannot_be_measured"


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


@dataclass
class SentenceAnalysis:
    text: str
    word_count: int
    clause_count: int
    syllable_count: int
    has_passive_voice: bool
    has_complex_punctuation: bool
    issues: list[str] = field(default_factory=list)


@dataclass
class ReadingLevelAnalysis:
    """The scores are None, and `reason` says why, when the text is not English prose."""

    flesch_kincaid_grade: float | None
    flesch_reading_ease: float | None
    total_words: int
    total_sentences: int
    total_syllables: int
    avg_words_per_sentence: float
    avg_syllables_per_word: float
    target_grade: int
    grade_gap: float | None
    """Flesch-Kincaid grade less the target grade."""
    verdict: AccessibilityVerdict
    sentences: list[SentenceAnalysis]
    problematic_sentences: list[SentenceAnalysis]
    estimated_grade: float | None = None
    """A grade from word frequency as well as lengths. The verdict rests on this one."""
    reason: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "measured_grade": rounded(self.flesch_kincaid_grade, 1),
            "estimated_grade": rounded(self.estimated_grade, 2),
            "target_grade": self.target_grade,
            "gap": rounded(self.grade_gap, 1),
            "verdict": self.verdict.value,
            "components": {
                "flesch_kincaid": rounded(self.flesch_kincaid_grade, 1),
                "flesch_reading_ease": rounded(self.flesch_reading_ease, 1),
                "avg_sentence_length": round(self.avg_words_per_sentence, 1),
                "avg_syllables_per_word": round(self.avg_syllables_per_word, 2),
            },
            "sentence_issues": [
                {"sentence": s.text, "word_count": s.word_count, "issues": s.issues}
                for s in self.problematic_sentences
            ],
        } | ({"reason": self.reason} if self.reason else {})


@dataclass
class VocabularyIssue:
    word: str
    grade_required: int
    target_grade: int
    gap: int
    context: str
    suggestions: list[str] = field(default_factory=list)


@dataclass
class VocabularyAnalysis:
    total_words: int
    unique_words: int
    issues: list[VocabularyIssue]
    """One for each word above the grade, hardest first."""
    words_above_grade: int
    avg_grade_level: float | None
    target_grade: int
    verdict: AccessibilityVerdict

    def to_dict(self) -> dict[str, Any]:
        average = rounded(self.avg_grade_level, 1)
        return asdict(self) | {"avg_grade_level": average, "verdict": self.verdict.value}
