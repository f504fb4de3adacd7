"""A text as each archetype meets it. The adjustments are design choices, not measurements."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from practicum.quiz.accessibility.results import ArchetypeAccessibility
from practicum.quiz.readability import ReadingLevelAnalysis, VocabularyAnalysis, vocabulary
from practicum.quiz.readability.measures import longest_sentence


class Reader(NamedTuple):
    """How many grades above their own a reader's vocabulary and patience with sentences are."""

    display_name: str
    vocabulary: int = 0
    sentences: int = 0
    minds_passives: bool = False
    minds_length: bool = False


# Beliefs are no guide to reading skill, so the last two read as anyone in their grade does.
READERS = {
    "honors_overachiever": Reader("Honors Overachiever", 2, 2),
    "debate_club_kid": Reader("Debate Club Kid", 2, 1),
    "quiet_thinker": Reader("Quiet Thinker", 0, 1),
    "disengaged_but_smart": Reader("Disengaged but Smart", 1, 0, minds_length=True),
    "esl_student": Reader("ESL Student", -3, -2, minds_passives=True),
    "class_clown": Reader("Class Clown", -1, -2, minds_length=True),
    "socially_engaged_activist": Reader("Socially Engaged Activist"),
    "politically_conservative": Reader("Politically Conservative"),
}
ALL_READERS = READERS | {"average_student": Reader("Average Student")}

_LONG_TEXT = 120
_COST_OF_A_BARRIER = 0.05


def ease(reading: ReadingLevelAnalysis, words: VocabularyAnalysis, ahead: float = 0) -> float:
    """1 for a text at or below the grade, less for each grade above it and each hard word."""
    above = max((reading.estimated_grade or 0) - reading.target_grade - ahead, 0)
    hard_words = words.words_above_grade / max(words.total_words, 20)
    hard_sentences = len(reading.problematic_sentences) / reading.total_sentences
    return max(1 - 0.08 * above - min(1.5 * hard_words, 0.4) - 0.1 * hard_sentences, 0)


def views(
    names: Iterable[str],
    text: str,
    reading: ReadingLevelAnalysis,
    words: VocabularyAnalysis,
    cost: float,
) -> dict[str, ArchetypeAccessibility]:
    """`cost` is what a model's judgements took off the score, for every reader alike."""
    base = max(ease(reading, words) - cost, 0)
    by_offset = {0: words}
    found = {}
    for name in names:
        reader = ALL_READERS[name]
        if reader.vocabulary not in by_offset:
            grade = max(reading.target_grade + reader.vocabulary, 1)
            by_offset[reader.vocabulary] = vocabulary(text, grade)
        own = by_offset[reader.vocabulary]
        barriers = _barriers(reader, reading)
        ahead = (2 * reader.vocabulary + reader.sentences) / 3
        score = max(ease(reading, own, ahead) - cost - _COST_OF_A_BARRIER * len(barriers), 0)
        shared = {issue.word for issue in words.issues}
        if extra := [issue.word for issue in own.issues if issue.word not in shared]:
            barriers.insert(0, f"More words may be unknown: {', '.join(extra[:8])}")
        verdict = (
            "accessible" if score >= 0.7 else "challenging" if score >= 0.4 else "inaccessible"
        )
        adjusted = bool(reader.vocabulary), bool(reader.sentences)
        found[name] = ArchetypeAccessibility(
            name, reader.display_name, base, score, *adjusted, barriers, verdict
        )
    return found


def summarize(found: dict[str, ArchetypeAccessibility]) -> dict[str, float]:
    if not (scores := [view.adjusted_score for view in found.values()]):
        return {}
    verdicts = [view.verdict for view in found.values()]
    spread = {"average_score": fmean(scores), "min_score": min(scores), "max_score": max(scores)}
    kinds = ("accessible", "challenging", "inaccessible")
    counts = {f"{kind}_count": verdicts.count(kind) for kind in kinds}
    return {name: round(score, 2) for name, score in spread.items()} | counts


def _barriers(reader: Reader, reading: ReadingLevelAnalysis) -> list[str]:
    barriers = []
    longest = max(sentence.word_count for sentence in reading.sentences)
    if reader.sentences < 0 and longest > longest_sentence(reading.target_grade + reader.sentences):
        barriers.append(f"A sentence of {longest} words is hard to follow")
    if reader.minds_passives and any(sentence.has_passive_voice for sentence in reading.sentences):
        barriers.append("The passive voice is harder to parse")
    if reader.minds_length and reading.total_words > _LONG_TEXT:
        barriers.append(f"May not read all {reading.total_words} words")
    return barriers
