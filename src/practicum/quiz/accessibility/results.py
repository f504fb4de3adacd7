"""What `AccessibilityAnalyzer` returns, beside the offline measures."""

from dataclasses import asdict, dataclass, field
from typing import Any

from practicum.quiz.readability.results import (
    AccessibilityVerdict,
    ReadingLevelAnalysis,
    VocabularyAnalysis,
    rounded,
)


@dataclass
class RequiredConcept:
    concept: str
    typically_taught: int
    target_grade: int
    gap: int
    is_prerequisite: bool


@dataclass
class PriorKnowledgeAnalysis:
    required_concepts: list[RequiredConcept]
    concepts_above_grade: int
    max_gap: int
    verdict: AccessibilityVerdict

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"verdict": self.verdict.value}


@dataclass
class CognitiveStep:
    action: str
    description: str


@dataclass
class CognitiveLoadAnalysis:
    steps: list[CognitiveStep]
    step_count: int
    working_memory_items: list[str]
    working_memory_count: int
    abstraction_level: str
    requires_multi_step_reasoning: bool
    requires_inference: bool
    target_grade: int
    max_steps_for_grade: int
    max_memory_for_grade: int
    steps_verdict: AccessibilityVerdict
    memory_verdict: AccessibilityVerdict
    overall_verdict: AccessibilityVerdict

    def to_dict(self) -> dict[str, Any]:
        flat = asdict(self)
        limits = {f"max_{n}": flat.pop(f"max_{n}_for_grade") for n in ("steps", "memory")}
        verdicts = {n: flat.pop(f"{n}_verdict").value for n in ("steps", "memory", "overall")}
        return flat | {"thresholds": limits, "verdicts": verdicts}


@dataclass
class Recommendation:
    priority: str
    category: str
    issue: str
    fix: str
    example: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}


@dataclass
class ArchetypeAccessibility:
    archetype: str
    display_name: str
    base_score: float
    adjusted_score: float
    vocabulary_adjusted: bool
    sentence_adjusted: bool
    additional_barriers: list[str]
    verdict: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "archetype": self.archetype,
            "display_name": self.display_name,
            "accessibility_score": round(self.adjusted_score, 2),
            "base_score": round(self.base_score, 2),
            "additional_barriers": list(self.additional_barriers),
            "verdict": self.verdict,
        }


@dataclass
class AccessibilityResult:
    """`score` is None, and nothing is given by archetype, when the text cannot be measured."""

    target_grade: int
    content_text: str
    score: float | None
    verdict: AccessibilityVerdict
    reading_level: ReadingLevelAnalysis
    vocabulary: VocabularyAnalysis
    prior_knowledge: PriorKnowledgeAnalysis | None = None
    cognitive_load: CognitiveLoadAnalysis | None = None
    recommendations: list[Recommendation] = field(default_factory=list)
    by_archetype: dict[str, ArchetypeAccessibility] = field(default_factory=dict)
    archetype_summary: dict[str, float] = field(default_factory=dict)
    rewritten_version: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "target_grade": self.target_grade,
            "accessibility_score": rounded(self.score, 2),
            "verdict": self.verdict.value,
            "reading_level": self.reading_level.to_dict(),
            "vocabulary": self.vocabulary.to_dict(),
            "prior_knowledge": self.prior_knowledge.to_dict() if self.prior_knowledge else None,
            "cognitive_load": self.cognitive_load.to_dict() if self.cognitive_load else None,
            "recommendations": [advice.to_dict() for advice in self.recommendations[:10]],
            "by_archetype": {name: view.to_dict() for name, view in self.by_archetype.items()},
            "archetype_summary": dict(self.archetype_summary),
            "rewritten_version": self.rewritten_version,
        }
