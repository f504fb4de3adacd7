"""`practicum quiz simulate` and `benchmark`, and the examples on their page."""

import asyncio
import json
import re
import shlex
from pathlib import Path

import pytest
from quiz.scripted import VOTES, model_at, no_real_model, numbered, reply, simulate  # noqa: F401

from practicum import Simulator
from practicum.quiz import InvalidValue, benchmark_model

ROOT = Path(__file__).parents[2]


def write_lines(path, questions):
    path.write_text("\n".join(map(json.dumps, questions)), "utf-8")
    return path


def rated(right):
    def rates(share):
        return [0.2 * (100 - share), share, 0.1 * (100 - share), 0.7 * (100 - share)]

    pairs = zip(numbered(len(right)), right, strict=True)
    return [
        q | {"grade": 8, "option_rates": rates(share), "difficulty": "easy"} for q, share in pairs
    ]


def test_the_sample_runs_with_no_model(command, tmp_path):
    done = command(
        "quiz", "simulate", "--sample", "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv"
    )
    assert done.returncode == 0
    assert "Thinks plants are built from soil" in done.stdout
    assert "No model was called." in done.stdout
    assert all(
        "What is 1/2 + 1/3?" in (tmp_path / n).read_text("utf-8") for n in ("r.html", "r.csv")
    )


def test_json_is_the_same_in_another_process(cli):
    arguments = shlex.split("quiz simulate --sample --students 12 --grade 5th --seed 3 --json")
    first, second = cli(*arguments).stdout, cli(*arguments).stdout
    run = json.loads(first)
    assert first == second
    assert [student["grade"] for student in run["students"]] == [5] * 12
    assert max(run["students"][0]["reasons"]) < len(run["reasons"])


def test_with_no_model_and_no_notes_it_says_what_is_needed(command, tmp_path):
    quiz = write_lines(tmp_path / "quiz.jsonl", numbered(2))
    refused, offline = (
        command("quiz", "simulate", quiz),
        command("quiz", "simulate", quiz, "--offline"),
    )
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--offline" in refused.stderr
    assert offline.returncode == 0
    assert "grade-level prior" in offline.stdout


def test_a_failed_question_is_listed_and_shows_in_the_exit_code(command, tmp_path):
    quiz = write_lines(tmp_path / "quiz.jsonl", numbered(2))
    with Simulator([reply(), *["No."] * 3]) as sim:
        done = command("quiz", "simulate", quiz, "--base-url", sim.base_url, "--concurrency", 1)
    assert done.returncode == 1
    assert "q1 could not be simulated" in done.stdout
    assert "Model calls: 4" in done.stdout


def test_a_model_that_knows_the_rates_scores_perfectly_without_seeing_them():
    right = [20, 35, 50, 60, 75, 90, 45, 80]
    with Simulator([reply([share] * 6) for share in right]) as sim:
        result = asyncio.run(benchmark_model(rated(right), model_at(sim, concurrency=1)))
        sent = [json.loads(request.messages[-1].content) for request in sim.requests]
    assert all(set(material) == {"question", "options", "right_option"} for material in sent)
    uniform, grade_mean, model = result.scores
    assert (model.distance.high, model.top_distractor.low, model.spearman.value) == (0, 1, 1)
    assert model.gain == grade_mean.distance
    assert uniform.top_distractor.value == pytest.approx(1 / 3, abs=1e-3)
    assert grade_mean.distance.low < grade_mean.distance.value < grade_mean.distance.high


def test_a_model_that_has_them_backwards_scores_badly(command, tmp_path):
    right = [10, 20, 30, 70, 80, 90]
    quiz = write_lines(tmp_path / "rated.jsonl", [*rated(right), VOTES | {"key": "B"}])
    with Simulator([reply([100 - share] * 6) for share in right]) as sim:
        done = command("quiz", "benchmark", quiz, "--base-url", sim.base_url, "--concurrency", 1)
    assert "-1.00 (-1.00, -1.00)" in done.stdout
    assert "1 without real answers" in done.stdout


def test_too_few_questions_are_no_benchmark():
    with pytest.raises(InvalidValue, match="needs 5"):
        asyncio.run(benchmark_model(rated([50, 60])))


def test_the_baselines_match_the_published_ones(command, shared):
    done = command(
        "quiz",
        "benchmark",
        shared / "data/items/naep_history_economics.jsonl",
        "--offline",
        "--json",
    )
    uniform, grade_mean, prior = json.loads(done.stdout)["scores"]
    assert uniform["distance"]["low"] < 0.320 < uniform["distance"]["high"]
    assert grade_mean["distance"]["low"] < 0.181 < grade_mean["distance"]["high"]
    assert prior["spearman"] is None


def test_a_saved_reply_of_version_1_is_used(tmp_path):
    with Simulator([reply([99] * 6)]) as sim:
        simulate(numbered(1), model=model_at(sim))
        (saved,) = (tmp_path / "cache").rglob("*.json")
        saved.write_bytes((ROOT / "tests/formats/model-reply-v1.json").read_bytes())
        run = simulate(numbered(1), model=model_at(sim))
    assert (run.usage.calls, run.questions[0].expected_rates[1]) == (0, pytest.approx(0.55))


def test_the_examples_in_the_manual_run(command, tmp_path, monkeypatch):
    page = (ROOT / "docs/simulated-students.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    assert {"yaml", "python", "sh"} <= {language for language, _ in blocks}
    Path("quiz.yaml").write_text(dict(blocks)["yaml"], "utf-8")
    for language, code in blocks:
        if language == "python":
            exec(code, {})
        for line in code.splitlines() if language == "sh" else ():
            if line.startswith("practicum") and "--model" not in line:
                assert command(*shlex.split(line, comments=True)[1:]).returncode == 0, line


def test_an_even_split_of_wrong_answers_is_not_reported_as_a_lure(command, tmp_path):
    even = VOTES | {"key": "B", "difficulty": "very hard"}
    lured = VOTES | {"id": "seen", "key": "B", "option_rates": [10, 20, 10, 60]}
    shown = command("quiz", "simulate", write_lines(tmp_path / "q.jsonl", [even, lured])).stdout
    assert "expect 24% to get it right." in shown
    assert "60% to choose D" in shown


def test_the_page_ranks_misconceptions_as_the_terminal_does(command, tmp_path):
    shown = command("quiz", "simulate", "--sample", "--html", tmp_path / "r.html").stdout
    commonest = re.search(r"\(simulated\)\n *\d+%  (.*)", shown)[1]
    page = (tmp_path / "r.html").read_text("utf-8")
    assert re.search(r'<tr><td dir="auto">(.*?)<', page)[1] == commonest


def test_check_and_simulate_take_a_grade_and_list_what_they_left_out_alike(command, tmp_path):
    items = [*numbered(1), {"text": "Discuss.", "type": "essay"}, VOTES | {"key": "F"}]
    options = write_lines(tmp_path / "q.jsonl", items), "--grade", "5th", "--json"
    check = json.loads(command("quiz", "check", *options).stdout)
    run = json.loads(command("quiz", "simulate", *options, "--offline").stdout)
    assert (len(run["skipped"]), len(run["problems"])) == (1, 1)
    assert (run["skipped"], run["problems"]) == (check["skipped"], check["problems"])
