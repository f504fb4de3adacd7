"""The interface that users of mirofish-simulator rely on."""

import json
import subprocess
import sys
from asyncio import run
from collections import Counter
from statistics import fmean

import pytest
from quiz.scripted import NOTES, VOTES, no_real_model, prediction, reply  # noqa: F401

import practicum.quiz
from mirofish_simulator import (
    AgenticOrchestrator,
    DistractorAgent,
    DistractorMapping,
    SelectorAgent,
    StudentModel,
    StudentModelAgent,
)
from mirofish_simulator.agents.v2.distractor_agent import DistractorAnalysis
from practicum import Simulator

NOTED = VOTES | {"grade": 8, "difficulty": "hard", "misconceptions": NOTES}


def test_settings_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    whole = AgenticOrchestrator()
    for agent in (whole, whole.distractor_agent, whole.student_model_agent, whole.selector_agent):
        assert (agent.api_key, agent.base_url, agent.model) == (
            "a-key",
            "http://127.0.0.1:9/v1",
            "gpt-6-luna",
        )
    assert AgenticOrchestrator is practicum.quiz.AgenticOrchestrator


def test_a_result_has_every_field():
    with Simulator([reply()]) as sim:
        result = run(
            AgenticOrchestrator("key", sim.base_url).simulate(VOTES, "b", 5, "class_clown")
        )
    data = json.loads(json.dumps(result.to_dict()))
    assert " ".join(data) == (
        "selected selected_text is_correct distractor_analysis student_model selection_result "
        "grade archetype question_id source"
    )
    assert " ".join(data["student_model"]) == (
        "grade archetype beliefs misconceptions topic_familiarity confidence_level "
        "guesses_when_unsure uses_elimination attracted_to_familiar_words second_guesses_self"
    )
    assert " ".join(data["selection_result"]) == (
        "selected selected_text is_correct selection_reason misconception_matched confidence "
        "consideration_process eliminated_options"
    )
    assert data["distractor_analysis"]["mappings"][1] == {
        "option": "B",
        "option_text": "270",
        "is_correct": True,
        "leads_from_misconception": None,
        "why_attractive": "It sounds familiar.",
        "grade_level_appeal": pytest.approx(
            {"elementary": 0.285, "middle": 0.475, "high": 0.675}, abs=0.01
        ),
    }
    assert (result.question_id, result.is_correct) == ("votes", result.selected == "B")
    assert result.selection_result.selection_reason in result.summary()
    assert result.distractor_analysis.get_misconception_answer("ROUND") == "C"
    assert result.distractor_analysis.get_misconception_answer("gravity") is None
    assert result.distractor_analysis.get_likely_wrong_answer(5) == "D"


def test_a_batch_keeps_its_order_and_shares_one_analysis():
    students = [{"grade": 11, "archetype": "quiet_thinker"}, {}, {"grade": "3rd"}]
    results = run(AgenticOrchestrator().simulate_batch(NOTED, "B", students))
    assert [(r.grade, r.archetype) for r in results] == [
        (11, "quiet_thinker"),
        (8, "average_student"),
        (3, "average_student"),
    ]
    assert results[0].distractor_analysis is results[2].distractor_analysis


def test_a_young_clown_gets_the_easy_one_and_an_older_honours_student_both():
    easy = {"text": "What is 3 + 4?", "options": ["6", "7", "8", "12"]}
    with Simulator([reply((75, 88, 93, 96, 97, 98)), reply((20, 22, 28, 40, 52, 62))]) as sim:
        agents = AgenticOrchestrator("key", sim.base_url, seed=0)

        async def usual(grade, archetype):
            async def right(question):
                return (await agents.simulate(question, "B", grade, archetype)).is_correct

            return Counter([(await right(easy), await right(VOTES)) for _ in range(200)])

        assert run(usual(5, "class_clown"))[True, False] > 120
        assert run(usual(11, "honors_overachiever"))[True, True] > 140


@pytest.mark.parametrize(
    ("archetype", "low", "high"),
    [("honors_overachiever", 0.8, 1), ("average_student", 0.6, 0.7), ("class_clown", 0.35, 0.45)],
)
def test_familiarity_is_as_documented(archetype, low, high):
    results = run(AgenticOrchestrator().simulate_batch(NOTED, "B", [{"archetype": archetype}] * 50))
    assert all(low <= result.student_model.topic_familiarity <= high for result in results)


@pytest.mark.parametrize("archetype", practicum.quiz.ARCHETYPES)
def test_the_agents_one_by_one_agree_with_the_orchestrator(archetype):
    async def compare():
        whole, modeller = AgenticOrchestrator(seed=4), StudentModelAgent(seed=4)
        analysis = await DistractorAgent().analyze(NOTED, "B")
        for _ in range(25):
            expected = await whole.simulate(NOTED, "B", 7, archetype)
            student = await modeller.model_student(NOTED, 7, archetype)
            assert student == expected.student_model
            assert (
                await SelectorAgent().select(NOTED, analysis, student) == expected.selection_result
            )

    run(compare())


def test_without_the_key_the_model_names_it():
    with Simulator([json.dumps(prediction([100] * 6) | {"answer": "B) 270"})]) as sim:
        agent = StudentModelAgent("key", sim.base_url, seed=1)
        student = run(agent.model_student(VOTES, 9, "debate_club_kid"))
    assert (student.confidence_level, student.beliefs) == (
        "confident",
        ["A majority of 538 is 270"],
    )


def test_the_selector_follows_a_student_written_by_hand():
    mappings = [
        DistractorMapping(letter, text, letter == "B", NOTES.get(letter), "", {"middle": 0.5})
        for letter, text in zip("ABCD", VOTES["options"], strict=True)
    ]
    analysis, selector = DistractorAnalysis(VOTES["text"], "B", mappings, []), SelectorAgent(seed=0)

    def select(misconceptions, confidence):
        student = StudentModel(
            8, "average_student", [], misconceptions, 0.5, confidence, True, True
        )
        return [run(selector.select(VOTES, analysis, student)) for _ in range(60)]

    assert {
        (r.selected, r.misconception_matched) for r in select(["house seats"], "confident")
    } == {("D", NOTES["D"])}
    assert fmean(result.is_correct for result in select([], "confident")) > 0.9
    guesses = select([], "guessing")
    assert {result.selected for result in guesses} == set("ABCD")
    assert all(len(r.eliminated_options.keys() - {r.selected, "B"}) == 1 for r in guesses)


def test_importing_loads_no_heavy_library_and_a_missing_one_is_named():
    script = """
import asyncio, sys, mirofish_simulator, practicum.quiz as quiz
print(sorted({"numpy", "openai", "wordfreq", "httpx2"} & set(sys.modules)))
sys.modules["numpy"] = sys.modules["wordfreq"] = None
simulate = lambda: asyncio.run(quiz.simulate_quiz(quiz.SAMPLE_QUIZ))
for use in (simulate, lambda: quiz.reading_level("Big words.", 3)):
    try:
        use()
    except ImportError as error:
        print("'quiz' extra" in str(error))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert output.stdout.split() == ["[]", "True", "True"], output.stderr


def test_the_settings_are_attributes_that_can_be_changed():
    agents = AgenticOrchestrator()
    with Simulator([reply()]) as sim:
        agents.api_key, agents.base_url, agents.model = sim.api_key, sim.base_url, "other"
        run(agents.simulate(VOTES, "B", 5, "class_clown"))
        assert [request.model for request in sim.requests] == ["other"]
