"""The agents of mirofish-simulator, handed on from Practicum."""

from practicum.quiz import (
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
