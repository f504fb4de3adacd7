"""Reading level and vocabulary of a text, for a target grade."""
# ruff: noqa: SIM905

import math
import re
from statistics import fmean

from practicum.quiz.readability.language import why_unmeasurable
from practicum.quiz.readability.results import (
    AccessibilityVerdict,
    ReadingLevelAnalysis,
    SentenceAnalysis,
    VocabularyAnalysis,
    VocabularyIssue,
)
from practicum.quiz.readability.syllables import count_syllables
from practicum.quiz.readability.text import Sentence, split_sentences
from practicum.quiz.readability.words import content_words, plainer_words, word_grade

HARD_WORD_GAP = 2
"""A word is reported from this many grades above the target: its grade is only an estimate."""

_REMEMBERED_WORDS = 60
_FORMAL_LINKS = frozenset(
    "of which whom whose upon thus hence whereas whereby thereof therefore nor shall by".split()
)
_CLAUSE = re.compile(
    r"""[;—] | ,\s(?:and|but|or|so|yet)\s(?:he|she|it|they|we|you|I|the|there|then)\b
      | (?<=[a-z,]\s)(?:which|who|whom|whose|where|when|if|since)\b
      | \b(?:because|although|though|unless|whereas|while|whether)\b | ^(?:If|When|Since)\b.*?,""",
    re.VERBOSE,
)
_PASSIVE = re.compile(
    r"\b(?:is|are|was|were|be|been|being)\s(?:not\s|\w+ly\s)?"
    r"(?!(?:tired|scared|excited|bored|interested|married|pleased|worried|\w+eed)\b)"
    r"(?:[a-z]{2,}ed|known|given|taken|made|written|shown|seen|found|built|chosen|held|sent|told"
    r"|kept|paid|sold|won|thrown|drawn|driven|eaten|broken|brought|taught|caught)\b"
)


def reading_level(text: str, target_grade: int) -> ReadingLevelAnalysis:
    sentences = split_sentences(text)
    reason = why_unmeasurable(sentences)
    analyses = [] if reason else [_analyze(sentence, target_grade) for sentence in sentences]
    words = sum(sentence.word_count for sentence in analyses)
    syllables = sum(sentence.syllable_count for sentence in analyses)
    length, weight = (0.0, 0.0) if reason else (words / len(analyses), syllables / words)
    flesch_kincaid = 0.39 * length + 11.8 * weight - 15.59
    estimate = None if reason else estimated_grade(sentences)
    return ReadingLevelAnalysis(
        flesch_kincaid_grade=None if reason else flesch_kincaid,
        flesch_reading_ease=None if reason else 206.835 - 1.015 * length - 84.6 * weight,
        total_words=words,
        total_sentences=len(analyses),
        total_syllables=syllables,
        avg_words_per_sentence=length,
        avg_syllables_per_word=weight,
        target_grade=target_grade,
        grade_gap=None if reason else flesch_kincaid - target_grade,
        verdict=verdict_for_gap(None if estimate is None else estimate - target_grade),
        sentences=analyses,
        problematic_sentences=[sentence for sentence in analyses if sentence.issues],
        estimated_grade=estimate,
        reason=reason,
    )


def vocabulary(text: str, target_grade: int) -> VocabularyAnalysis:
    sentences = split_sentences(text)
    if why_unmeasurable(sentences):
        unmeasured = AccessibilityVerdict.CANNOT_BE_MEASURED
        return VocabularyAnalysis(0, 0, [], 0, None, target_grade, unmeasured)
    words = [word.lower() for sentence in sentences for word in sentence.words]
    contexts = {word: s.text for s in reversed(sentences) for word in content_words(s)}
    grades = word_grades(sentences)
    issues = [
        VocabularyIssue(
            word, grade, target_grade, gap, _around(word, contexts[word]), plainer_words(word)
        )
        for word, grade in grades.items()
        if (gap := grade - target_grade) >= HARD_WORD_GAP
    ]
    # Readers cope with about one unknown word in twenty; one word never condemns a short text.
    share = len(issues) / max(len(words), 20)
    verdict = AccessibilityVerdict.APPROPRIATE
    if share >= 0.02:
        verdict = AccessibilityVerdict.SLIGHTLY_ADVANCED
    if share > 0.1:
        verdict = AccessibilityVerdict.TOO_ADVANCED
    average = fmean(grades.values()) if grades else 1.0
    return VocabularyAnalysis(
        len(words), len(set(words)), issues, len(issues), average, target_grade, verdict
    )


def word_grades(sentences: list[Sentence]) -> dict[str, int]:
    """The grade of each content word, hardest first."""
    words = {word for sentence in sentences for word in content_words(sentence)}
    ranked = sorted((-max(round(word_grade(word)), 1), word) for word in words)
    return {word: -negated for negated, word in ranked}


def verdict_for_gap(grades_above: float | None) -> AccessibilityVerdict:
    if grades_above is None:
        return AccessibilityVerdict.CANNOT_BE_MEASURED
    if grades_above > 3:
        return AccessibilityVerdict.TOO_ADVANCED
    if grades_above > 1.5:
        return AccessibilityVerdict.SLIGHTLY_ADVANCED
    if grades_above < -4:
        return AccessibilityVerdict.TOO_SIMPLE
    return AccessibilityVerdict.APPROPRIATE


def longest_sentence(grade: int) -> int:
    return 12 + 2 * grade


def estimated_grade(sentences: list[Sentence]) -> float:
    """Word difficulty counts most, then sentence length, then formal syntax.

    The weights are set by judgement, not fitted to any rated texts.
    """
    words = sum(len(sentence.words) for sentence in sentences)
    links = sum(word in _FORMAL_LINKS for sentence in sentences for word in sentence.words)
    # Padding the count keeps one "of" in a short question from weighing much.
    formality = links / (words + 40)
    # A heading or a one-word option does not make the sentences round it any shorter.
    whole = [s for s in sentences if len(s.words) > 4 or not s.text[-1].isalnum()] or sentences
    length = math.log(max(fmean(len(sentence.words) for sentence in whole), 4) / 8)
    return min(max(2.1 * _word_load(sentences) + 2.4 * length + 24 * formality - 0.3, 0), 18)


def _word_load(sentences: list[Sentence]) -> float:
    """The mean grade of the content words. One met a moment ago costs half."""
    last_seen: dict[str, int] = {}
    total, count = 0.0, 0
    for count, word in enumerate((w for s in sentences for w in content_words(s)), start=1):
        is_fresh = count - last_seen.get(word, -_REMEMBERED_WORDS) > _REMEMBERED_WORDS
        total += word_grade(word) * (1 if is_fresh else 0.5)
        last_seen[word] = count
    # A question is denser in new words than a passage is; a few easy ones steady the mean.
    return (total + 3 * 1.5) / (count + 3)


def _analyze(sentence: Sentence, grade: int) -> SentenceAnalysis:
    text, words = sentence
    clauses = 1 + len(_CLAUSE.findall(text))
    passive = bool(_PASSIVE.search(text))
    punctuated = bool(re.search(r"[;—]|\([^()]{15,}\)", text))
    most_clauses = 2 + grade // 4
    issues = []
    if len(words) > (limit := longest_sentence(grade)):
        issues.append(f"too_long: {len(words)} words (at most {limit} for grade {grade})")
    if clauses > most_clauses:
        issues.append(f"too_complex: {clauses} clauses (at most {most_clauses} for grade {grade})")
    if passive and grade <= 5:
        issues.append("passive_voice: young readers lose track of who does what")
    if punctuated and grade <= 5:
        issues.append("complex_punctuation: a semicolon, dash or long aside")
    syllables = sum(map(count_syllables, words))
    return SentenceAnalysis(text, len(words), clauses, syllables, passive, punctuated, issues)


def _around(word: str, sentence: str) -> str:
    if len(sentence) <= 160:
        return sentence
    start = max(sentence[:5000].lower().find(word) - 70, 0)
    return f"...{sentence[start : start + 150]}..."
