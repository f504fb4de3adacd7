"""A forecast weighed against a class, and a model's own answers weighed against the key."""

import asyncio
import json
from dataclasses import replace

import numpy as np
import pytest
from quiz.scripted import model_at, no_real_model, numbered, reply, simulate  # noqa: F401

from practicum import Simulator
from practicum.quiz import Model, ModelRefused, Observed, check_quiz, read_quiz, with_second_opinion
from practicum.quiz.reports.terminal import quiz_text
from practicum.quiz.simulation.forecasts import combine, pooled_with_classes

QUIZ = """
- {text: Which is a fish?, options: [Cow, Cod, Eel], key: A}
- {text: Which swims?, options: [Cow, Cod, Eel], key: B}
- {text: What is 6 times 7?, answer: 42}
- {text: "What is this? [IMAGE]", options: [Cow, Cod], key: B}
- {text: Which are fish?, options: [Cow, Cod, Eel], key: [B, C]}
"""


def own_answer(*answer, also=()):
    return json.dumps({"reason": "It has fins.", "answer": answer, "also_defensible": also})


@pytest.fixture
def quiz(tmp_path):
    (tmp_path / "quiz.yaml").write_text(QUIZ)
    return tmp_path / "quiz.yaml"


def test_a_model_answers_without_the_key(quiz):
    replies = [own_answer("B"), own_answer("B", also=["C"]), own_answer(42), own_answer("C", "B")]
    with Simulator(replies) as sim:
        model = model_at(sim, concurrency=1)
        check = asyncio.run(with_second_opinion(check_quiz(read_quiz(quiz)), model))
        sent = [json.loads(request.messages[-1].content) for request in sim.requests]
    assert [[(f.rule, f.priority.name) for f in q.findings] for q in check.questions] == [
        [("model-disagrees", "MEDIUM")], [("model-second-answer", "MEDIUM")], [], [], [],
    ]  # fmt: skip
    assert sent[2] == {"question": "What is 6 times 7?"}
    assert set(sent[0]) == {"question", "options", "choose"}
    assert "only the model's opinion" in quiz_text(check)


def test_a_model_that_fails_is_never_taken_to_agree(command, quiz):
    with Simulator(
        [own_answer("A"), *[own_answer("Z")] * 3, own_answer(42), own_answer("B", "C")]
    ) as sim:
        done = command(
            "quiz", "check", quiz, "--base-url", sim.base_url, "--concurrency", "1", "--json"
        )
    assert (done.returncode, list(json.loads(done.stdout)["second_opinion"]["failed"])) == (
        1,
        ["2"],
    )
    with Simulator([{"fault": 401}] * 4) as sim, pytest.raises(ModelRefused):
        asyncio.run(with_second_opinion(check_quiz(read_quiz(quiz)), model_at(sim, cache=False)))


def test_a_key_in_the_environment_is_not_enough_to_send_a_quiz(command, quiz, monkeypatch):
    with Simulator([own_answer("A")]) as sim:
        monkeypatch.setenv("OPENAI_BASE_URL", sim.base_url)
        assert command("quiz", "check", quiz).returncode == 0
        assert not sim.requests


def test_simulation_says_which_kinds_it_covers(quiz):
    run = simulate(quiz, model=Model(name="offline"))
    assert [item.kind for item in run.skipped] == ["numeric", "multi-select"]
    assert "only single-answer and true/false questions are simulated" in quiz_text(run)


def sat_by_fifteen(right, difficulties):
    observed = [{"rates": [15 - n, n, 0, 0], "sample_size": 15} for n in right]
    pairs = zip(numbered(len(right)), observed, difficulties, strict=True)
    return [q | {"observed": real, "difficulty": level} for q, real, level in pairs]


def test_a_forecast_that_fits_is_combined_and_one_that_does_not_gets_no_weight():
    right, levels = [14, 12, 13, 5, 7, 3, 9, 15], ["easy"] * 3 + ["hard"] * 3 + ["medium", "easy"]
    good = simulate(sat_by_fifteen(right, levels))
    assert {q.source for q in good.questions} == {"combined"}
    assert 0.82 < good.questions[-1].expected_rates[1] < 0.95
    assert "is combined with them as if it were" in " ".join(quiz_text(good).split())
    poor = simulate(sat_by_fifteen(right, levels[3:] + levels[:3]))
    assert {(q.source, q.forecast_weight) for q in poor.questions} == {("observed", 0)}


def test_a_models_forecast_is_combined_too():
    right = [14, 12, 13, 5, 7, 3]
    with Simulator([reply([85] * 6)] * 3 + [reply([35] * 6)] * 3) as sim:
        run = simulate(sat_by_fifteen(right, [None] * 6), model=model_at(sim, concurrency=1))
    assert {(q.source, q.forecast_source) for q in run.questions} == {("combined", "model")}


@pytest.mark.parametrize(("noise", "most"), [(0.5, 0.8), (None, 1.1)], ids=["realistic", "random"])
def test_the_error_in_a_class_of_fifteen_on_national_items(shared, noise, most):
    questions = read_quiz(shared / "data/items/naep_history_economics.jsonl").questions
    draw, errors = np.random.default_rng(0), []
    for _ in range(30):
        estimates, truths = [], []
        for question in draw.choice(np.array(questions), 20, replace=False):
            true = question.observed.rates[question.key_index]
            logit = np.log(true / (1 - true)) + draw.normal(0, noise or 0)
            guess = 1 / (1 + np.exp(-logit)) if noise else draw.uniform(0.05, 0.95)
            real = Observed(tuple(draw.multinomial(15, question.observed.rates) / 15), 15)
            estimates.append(combine(replace(question, observed=real, difficulty=1 - guess), None))
            truths.append(true)
        for *both, true in zip(estimates, pooled_with_classes(estimates, 8), truths, strict=True):
            errors.append(
                [abs(e.shares[e.question.grade][e.question.key_index] - true) for e in both]
            )
    alone, combined = np.mean(errors, axis=0)
    assert combined / alone < most
