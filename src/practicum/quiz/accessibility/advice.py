"""What to change, most pressing first."""

from collections.abc import Iterator

from practicum.quiz.accessibility.results import AccessibilityResult, Recommendation
from practicum.quiz.readability import AccessibilityVerdict, ReadingLevelAnalysis, VocabularyIssue

_PRIORITIES = ("high", "medium", "low")
_URGENCY = {
    AccessibilityVerdict.TOO_ADVANCED: "high",
    AccessibilityVerdict.SLIGHTLY_ADVANCED: "medium",
}
_SENTENCE_FIXES = {
    "too_long": ("medium", "Split it into shorter sentences."),
    "too_complex": ("medium", "Give each idea a sentence of its own."),
    "passive_voice": ("low", "Say who does the action."),
    "complex_punctuation": ("low", "Use full stops instead."),
}


def recommend(result: AccessibilityResult) -> list[Recommendation]:
    advice = [
        *_on_level(result.reading_level),
        *_on_demands(result),
        *map(_on_word, result.vocabulary.issues),
        *_on_sentences(result.reading_level),
    ]
    return sorted(advice, key=lambda item: _PRIORITIES.index(item.priority))


def _on_level(reading: ReadingLevelAnalysis) -> Iterator[Recommendation]:
    if reading.reason:
        issue = f"The reading level cannot be measured. {reading.reason}"
        yield Recommendation("low", "reading_level", issue, "Only English prose can be measured.")
    elif priority := _URGENCY.get(reading.verdict):
        issue = f"Reads at about grade {reading.estimated_grade:.0f}, not {reading.target_grade}."
        fix = "Use commoner words and shorter sentences."
        yield Recommendation(priority, "reading_level", issue, fix)


def _on_word(word: VocabularyIssue) -> Recommendation:
    issue = f"'{word.word}' is a word for about grade {word.grade_required}."
    plainer = " or ".join(f"'{choice}'" for choice in word.suggestions) or "a commoner word"
    fix = f"Unless the word itself is being tested, use {plainer}, or explain it."
    return Recommendation("high" if word.gap > 3 else "medium", "vocabulary", issue, fix)


def _on_sentences(reading: ReadingLevelAnalysis) -> Iterator[Recommendation]:
    for sentence in reading.problematic_sentences:
        for kind, _, detail in (issue.partition(": ") for issue in sentence.issues):
            priority, fix = _SENTENCE_FIXES[kind]
            issue = f"{kind.replace('_', ' ').capitalize()}: {detail}."
            yield Recommendation(priority, "sentence_structure", issue, fix, sentence.text)


def _on_demands(result: AccessibilityResult) -> Iterator[Recommendation]:
    for needed in result.prior_knowledge.required_concepts if result.prior_knowledge else ():
        if needed.gap > 0:
            issue = f"'{needed.concept}' is usually taught in grade {needed.typically_taught}."
            priority = "high" if needed.gap > 2 else "medium"
            yield Recommendation(priority, "prior_knowledge", issue, "Teach it first, or state it.")
    if (load := result.cognitive_load) and (urgency := _URGENCY.get(load.overall_verdict)):
        issue = f"Takes {load.step_count} steps, with {load.working_memory_count} things in mind."
        yield Recommendation(urgency, "cognitive_load", issue, "Split it into smaller questions.")
