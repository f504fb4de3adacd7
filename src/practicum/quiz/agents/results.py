"""What the agents return."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from practicum.quiz.simulation.reasons import Mind
from practicum.quiz.simulation.results import Source

BANDS = {"elementary": range(1, 6), "middle": range(6, 9), "high": range(9, 13)}


def band_of(grade: int) -> str:
    return "elementary" if grade <= 5 else "middle" if grade <= 8 else "high"


@dataclass
class DistractorMapping:
    option: str
    option_text: str
    is_correct: bool
    leads_from_misconception: str | None = None
    """None for the key, and where neither the author nor a model named one."""
    why_attractive: str = ""
    grade_level_appeal: dict[str, float] = field(default_factory=dict)
    """The share of each band of grades that is expected to pick this option."""


@dataclass
class DistractorAnalysis:
    question_text: str
    correct_option: str
    mappings: list[DistractorMapping]
    key_knowledge_required: list[str] = field(default_factory=list)
    source: Source = Source.AUTHOR
    shares_by_grade: dict[int, tuple[float, ...]] = field(default_factory=dict, repr=False)

    def get_misconception_answer(self, misconception: str) -> str | None:
        wanted = misconception.casefold()
        for mapping in self.mappings:
            if (note := mapping.leads_from_misconception) and wanted in note.casefold():
                return mapping.option
        return None

    def get_likely_wrong_answer(self, grade_level: int) -> str:
        band = band_of(grade_level)
        wrong = (mapping for mapping in self.mappings if not mapping.is_correct)
        return max(wrong, key=lambda mapping: mapping.grade_level_appeal.get(band, 0)).option

    def to_dict(self) -> dict[str, Any]:
        return {
            "question_text": self.question_text,
            "correct_option": self.correct_option,
            "mappings": [asdict(mapping) for mapping in self.mappings],
            "key_knowledge_required": list(self.key_knowledge_required),
            "source": self.source.value,
        }


class Origin(NamedTuple):
    """Which simulated student a `StudentModel` describes, so that a selector can go on from it."""

    seed: int
    student_id: str
    ability: float
    mind: Mind
    source: Source


@dataclass
class StudentModel:
    grade: int
    archetype: str
    beliefs: list[str] = field(default_factory=list)
    misconceptions: list[str] = field(default_factory=list)
    topic_familiarity: float = 0.5
    confidence_level: str = "uncertain"
    guesses_when_unsure: bool = False
    uses_elimination: bool = False
    attracted_to_familiar_words: bool = False
    second_guesses_self: bool = False
    origin: Origin | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "origin"}


@dataclass
class SelectionResult:
    selected: str
    selected_text: str
    is_correct: bool
    selection_reason: str
    misconception_matched: str | None = None
    confidence: str = "uncertain"
    consideration_process: str = ""
    eliminated_options: dict[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass
class AgenticSimulationResult:
    selected: str
    selected_text: str
    is_correct: bool
    distractor_analysis: DistractorAnalysis
    student_model: StudentModel
    selection_result: SelectionResult
    grade: int
    archetype: str
    question_id: str | None = None

    @property
    def source(self) -> Source:
        return self.distractor_analysis.source

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "distractor_analysis": self.distractor_analysis.to_dict(),
            "student_model": self.student_model.to_dict(),
            "selection_result": self.selection_result.to_dict(),
            "source": self.source.value,
        }

    def summary(self) -> str:
        selection = self.selection_result
        misconception = selection.misconception_matched
        lines = [
            f"Student: grade {self.grade} {self.archetype}",
            f"Selected: {self.selected}) {self.selected_text}",
            f"Correct: {'yes' if self.is_correct else 'no'}",
            f"Reason: {selection.selection_reason}",
            f"Misconception: {misconception}" if misconception else "",
            f"Confidence: {selection.confidence}",
            f"Simulated from {self.source.label}",
        ]
        return "\n".join(filter(None, lines))
