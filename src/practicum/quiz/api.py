"""The names that `practicum.quiz` offers."""

from practicum.client.errors import (
    ModelError,
    ModelNeeded,
    ModelRefused,
    ModelUnavailable,
    UnusableReply,
)
from practicum.quiz.accessibility.analyzer import AccessibilityAnalyzer
from practicum.quiz.accessibility.results import (
    AccessibilityResult,
    ArchetypeAccessibility,
    CognitiveLoadAnalysis,
    CognitiveStep,
    PriorKnowledgeAnalysis,
    Recommendation,
    RequiredConcept,
)
from practicum.quiz.agents.analysts import DistractorAgent, StudentModelAgent
from practicum.quiz.agents.orchestrator import AgenticOrchestrator
from practicum.quiz.agents.results import (
    AgenticSimulationResult,
    DistractorAnalysis,
    DistractorMapping,
    SelectionResult,
    StudentModel,
)
from practicum.quiz.agents.selector import SelectorAgent
from practicum.quiz.flaws import check_quiz
from practicum.quiz.flaws.opinion import with_second_opinion
from practicum.quiz.formats import read_quiz
from practicum.quiz.llm.model import Model
from practicum.quiz.questions.make import make_question
from practicum.quiz.questions.model import InvalidValue, Kind, Observed, Question, Quiz
from practicum.quiz.readability import (
    AccessibilityVerdict,
    ReadingLevelAnalysis,
    SentenceAnalysis,
    VocabularyAnalysis,
    VocabularyIssue,
    reading_level,
    vocabulary,
)
from practicum.quiz.responses import analyze_answers
from practicum.quiz.simulation.archetypes import ARCHETYPES
from practicum.quiz.simulation.benchmark import Benchmark, benchmark_model
from practicum.quiz.simulation.results import QuizSimulation, Source
from practicum.quiz.simulation.run import SAMPLE_QUIZ, simulate_quiz

__all__ = [
    "ARCHETYPES",
    "SAMPLE_QUIZ",
    "AccessibilityAnalyzer",
    "AccessibilityResult",
    "AccessibilityVerdict",
    "AgenticOrchestrator",
    "AgenticSimulationResult",
    "ArchetypeAccessibility",
    "Benchmark",
    "CognitiveLoadAnalysis",
    "CognitiveStep",
    "DistractorAgent",
    "DistractorAnalysis",
    "DistractorMapping",
    "InvalidValue",
    "Kind",
    "Model",
    "ModelError",
    "ModelNeeded",
    "ModelRefused",
    "ModelUnavailable",
    "Observed",
    "PriorKnowledgeAnalysis",
    "Question",
    "Quiz",
    "QuizSimulation",
    "ReadingLevelAnalysis",
    "Recommendation",
    "RequiredConcept",
    "SelectionResult",
    "SelectorAgent",
    "SentenceAnalysis",
    "Source",
    "StudentModel",
    "StudentModelAgent",
    "UnusableReply",
    "VocabularyAnalysis",
    "VocabularyIssue",
    "analyze_answers",
    "benchmark_model",
    "check_quiz",
    "make_question",
    "read_quiz",
    "reading_level",
    "simulate_quiz",
    "vocabulary",
    "with_second_opinion",
]
