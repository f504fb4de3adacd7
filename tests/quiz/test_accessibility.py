import json
from asyncio import run
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from quiz.scripted import no_real_model  # noqa: F401

from mirofish_simulator import AccessibilityAnalyzer, AccessibilityVerdict
from practicum import Simulator
from practicum.quiz import InvalidValue, ModelNeeded, ModelRefused, reading_level, vocabulary
from practicum.quiz.readability import count_syllables

EASY = {"text": "What do plants need to grow?", "options": ["Water", "Sand", "Toys"]}
HARD = {
    "text": "Evaluate the constitutional ramifications of federalism, which was established by "
    "the framers to mitigate the concentration of authority; elucidate its significance.",
    "options": ["Sovereignty is apportioned", "Jurisdiction is consolidated"],
    "grade": "5th",
}
DEMANDS = {
    "concepts": [{"concept": "photosynthesis", "typically_taught": 7, "is_prerequisite": True}],
    "steps": [{"action": "recall", "description": "Recall what plants use."}],
    "working_memory_items": ["plants"],
    "abstraction_level": "concrete",
    "requires_inference": False,
}


@pytest.mark.parametrize(
    ("text", "sentences", "words", "syllables"),
    [
        ("She makes cakes on plates.", 1, 5, 5),
        ("It costs $3.50 today.", 1, 4, 9),
        ("The U.S. Senate met.", 1, 4, 6),
        ("He left the U.S. They stayed.", 2, 6, 7),
        ("Dr. Lee met John F. Kennedy.", 1, 6, 9),
        ("I don’t know. It isn't here, and they're late!", 2, 9, 10),
        ('"Stop!" she said. "Why?"', 2, 4, 4),
        ("It is vitamin C. It helps.", 2, 6, 8),
        ("the dog barked. the cat ran.", 2, 6, 6),
        ("A title\nThe line runs\r\non here.", 2, 7, 8),
        ("1. Add the two.\n2. Halve it.", 2, 5, 5),
    ],
)
def test_counts_are_right(text, sentences, words, syllables):
    level = reading_level(text, 5)
    assert (level.total_sentences, level.total_words, level.total_syllables) == (
        sentences,
        words,
        syllables,
    )


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (1, "walked whale eyes played league weren't"),
        (2, "table wanted boxes houses lately being didn't someone rhythm judge's 20"),
        (3, "created radio area FBI century element science's lifetime's-end"),
        (4, "material reality H2O2 criticism"),
        (7, "1776"),
    ],
)
def test_syllables(count, words):
    assert {word: count_syllables(word) for word in words.split()} == dict.fromkeys(
        words.split(), count
    )


def test_flesch_scores_follow_their_formulas():
    level = reading_level("The cat sat on the mat.", 1)
    assert (level.flesch_kincaid_grade, level.flesch_reading_ease) == pytest.approx(
        (-1.45, 116.145)
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "???",
        "光合作用需要什么？",
        "E = mc^2",
        "3x^2 + 2x - 5 = 0",
        r"\frac{a}{b} = \sin(x)",
        "PV = nRT",
        "12 345",
        "Jaka jest stolica Polski i dlaczego?",
        "¿Cuál es la capital de Francia?",
    ],
)
def test_what_is_not_english_prose_cannot_be_measured(text):
    result = run(AccessibilityAnalyzer().analyze(text))
    assert result.verdict is result.vocabulary.verdict is AccessibilityVerdict.CANNOT_BE_MEASURED
    assert result.score is result.reading_level.estimated_grade is None
    assert "cannot be measured" in json.dumps(result.to_dict())


@given(st.text() | st.text("ab.' \n$3-é٣²/:,"))
def test_any_text_is_measured_or_named_unmeasurable(text):
    result = AccessibilityAnalyzer().analyze_sync(f"The word is {text}", 5)
    assert result["verdict"] == "cannot_be_measured" or 0 <= result["accessibility_score"] <= 1


def test_foreign_names_do_not_make_a_question_foreign():
    assert not reading_level("Which city is largest?\nLos Angeles\nLas Vegas\nEl Paso", 5).reason


def test_rare_words_raise_the_estimate_where_lengths_are_equal():
    common = reading_level("The girl will bring the bread to the house.", 5)
    rare = reading_level("The serf will glean the chaff to the fief.", 5)
    assert common.flesch_kincaid_grade == rare.flesch_kincaid_grade
    assert rare.estimated_grade > common.estimated_grade + 4


def test_names_figures_and_childhood_words_are_not_hard_words():
    found = vocabulary("Nomsa and Tchaikovsky utilized 14 giraffes and a crayon.", 3)
    assert [(issue.word, issue.suggestions) for issue in found.issues] == [("utilized", ["use"])]


def test_levelled_articles_are_put_in_order(shared):
    grades = defaultdict(dict)
    for line in (shared / "data/readability/onestop_english.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        grades[row["article"]][row["level"]] = reading_level(row["text"], 8).estimated_grade
    assert sum(g["elementary"] < g["intermediate"] < g["advanced"] for g in grades.values()) >= 180


def test_a_hard_question_is_too_advanced_and_gets_advice():
    result = run(AccessibilityAnalyzer().analyze(HARD))
    assert (result.target_grade, result.verdict) == (5, AccessibilityVerdict.TOO_ADVANCED)
    assert result.score < 0.4 < 0.9 < run(AccessibilityAnalyzer().analyze(EASY, 5)).score
    assert {a.category for a in result.recommendations} == {
        "reading_level",
        "vocabulary",
        "sentence_structure",
    }
    assert len(result.to_dict()["recommendations"]) == 10
    short = AccessibilityAnalyzer().analyze_sync(HARD, 99)
    assert (
        " ".join(short)
        == "target_grade accessibility_score verdict reading_level vocabulary recommendations"
    )
    assert short["target_grade"] == 12


def test_readers_differ_by_archetype():
    text = "The surplus was distributed among the inhabitants of the settlement."
    result = run(AccessibilityAnalyzer().analyze(text, 6))
    scores = {name: view.adjusted_score for name, view in result.by_archetype.items()}
    assert len(scores) == 8
    assert scores["esl_student"] < scores["politically_conservative"] == result.score
    assert scores["honors_overachiever"] > result.score
    assert result.archetype_summary["min_score"] == round(scores["esl_student"], 2)
    with pytest.raises(InvalidValue, match="esl_student"):
        run(AccessibilityAnalyzer().analyze(text, 6, ["esl_studnet"]))


def test_a_key_in_the_environment_is_not_a_request_to_use_it(monkeypatch):
    with Simulator(["unused"]) as sim:
        for name, value in sim.environment.items():
            monkeypatch.setenv(name, value)
        result = run(AccessibilityAnalyzer().analyze(EASY))
        AccessibilityAnalyzer(sim.api_key).analyze_sync(EASY)
        with pytest.raises(ModelNeeded):
            run(AccessibilityAnalyzer().analyze(EASY, include_rewrite=True))
        assert not sim.requests
    assert result.prior_knowledge is result.cognitive_load is None


def test_a_model_that_is_passed_in_judges_and_rewrites():
    with Simulator([json.dumps(DEMANDS), '{"rewrite": "What helps plants grow?"}']) as sim:
        analyzer = AccessibilityAnalyzer(sim.api_key, sim.base_url)
        result = run(analyzer.analyze(EASY, 3, include_rewrite=True)).to_dict()
    assert (result["prior_knowledge"]["max_gap"], result["verdict"]) == (4, "too_advanced")
    assert result["cognitive_load"]["thresholds"] == {"max_steps": 3, "max_memory": 4}
    assert result["cognitive_load"]["verdicts"]["overall"] == "appropriate"
    assert result["rewritten_version"] == "What helps plants grow?"


def test_a_failed_judgement_is_an_error():
    with Simulator([{"fault": 401}]) as sim, pytest.raises(ModelRefused):
        run(AccessibilityAnalyzer(sim.api_key, sim.base_url).analyze(EASY))
