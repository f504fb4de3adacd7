"""The names of mirofish-simulator, handed on from Practicum."""

from practicum.quiz import (
    AccessibilityAnalyzer,
    AccessibilityResult,
    AccessibilityVerdict,
    AgenticOrchestrator,
    AgenticSimulationResult,
    DistractorAgent,
    DistractorAnalysis,
    DistractorMapping,
    SelectionResult,
    SelectorAgent,
    StudentModel,
    StudentModelAgent,
)

__all__ = [
    "AccessibilityAnalyzer",
    "AccessibilityResult",
    "AccessibilityVerdict",
    "AgenticOrchestrator",
    "AgenticSimulationResult",
    "DistractorAgent",
    "DistractorAnalysis",
    "DistractorMapping",
    "SelectionResult",
    "SelectorAgent",
    "StudentModel",
    "StudentModelAgent",
]
