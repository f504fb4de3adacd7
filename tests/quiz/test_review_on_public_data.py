import json
from collections import Counter

import pytest

from practicum.quiz.flaws import check_quiz
from practicum.quiz.formats import read_quiz
from practicum.quiz.formats.markup import readable
from practicum.quiz.responses import analyze_answers
from practicum.support.errors import PracticumError


def published(shared, name):
    expected = json.loads((shared / "data/responses/expected.json").read_text())[name]
    key = expected.get("key", [1] * 5)
    return expected, analyze_answers(shared / f"data/responses/{name}.csv", key=key).to_dict()


@pytest.mark.parametrize("name", ["sat12", "lsat7"])
def test_classical_figures(shared, name):
    expected, found = published(shared, name)
    for figure in ("n", "mean_total", "sd_total", "alpha", "sem"):
        assert found[figure] == pytest.approx(expected[figure], abs=0.001)
    for figure in ("p_correct", "item_total_r", "item_rest_r", "alpha_if_removed"):
        assert [item[figure] for item in found["items"]] == pytest.approx(
            expected[figure], abs=0.001
        )


@pytest.mark.parametrize(("name", "model"), [("lsat7", "two_pl"), ("lsat6", "rasch")])
def test_item_response_fits(shared, name, model):
    expected, found = published(shared, name)
    for figure in expected[model].keys() - {"form"}:
        ours = found[model].get(figure) or [item[model][figure] for item in found["items"]]
        assert ours == pytest.approx(expected[model][figure], abs=0.01)


@pytest.mark.parametrize(("name", "suspects"), [("sat12", {32: "3"}), ("hci", {})])
def test_only_the_known_wrong_key_is_flagged(shared, name, suspects):
    items = published(shared, name)[1]["items"]
    assert {i["number"]: i["suggested_key"] for i in items if i["suggested_key"]} == suspects


def upstream_question(entry):
    """The kind, the text and the right answers, as the upstream parser has them."""

    def text(part):
        return " ".join(readable(part["text"], part["format"]).split())

    kind = {"TF": "single answer", "Short": "short answer", "Numerical": "numeric"}
    if entry["type"] in ("Description", "Essay"):
        return None
    if entry["type"] in ("Numerical", "Matching"):
        return kind.get(entry["type"], "matching"), text(entry["stem"]), None
    if entry["type"] == "TF":
        return kind["TF"], text(entry["stem"]), [str(entry["isTrue"])]
    choices = entry["choices"]
    right = [c for c in choices if c["isCorrect"] and c["weight"] in (None, 100)]
    name = kind.get(entry["type"], "single answer" if right else "multi-select")
    right = right or [c for c in choices if (c["weight"] or 0) > 0]
    return name, text(entry["stem"]), [text(choice["text"]) for choice in right]


def our_question(question):
    right = [" ".join(question.options[at].split()) for at in question.right_options]
    is_listed = question.kind not in ("numeric", "matching")
    return question.kind, " ".join(question.text.split()), right if is_listed else None


def test_gift_files_agree_with_the_upstream_parser(shared):
    paths = sorted((shared / "data/formats/gift").glob("*.gift"))
    assert paths
    for path in paths:
        entries = json.loads(path.with_suffix(".json").read_text("utf-8"))
        expected = [upstream_question(entry) for entry in entries if entry["type"] != "Category"]
        if not expected:
            with pytest.raises(PracticumError, match="no questions"):
                read_quiz(path)
            continue
        quiz = read_quiz(path)
        assert [our_question(q) for q in quiz.questions] == [*filter(None, expected)]
        assert (len(quiz.skipped), quiz.problems) == (expected.count(None), ())


@pytest.mark.parametrize(
    ("name", "keys", "skipped", "problem_lines"),
    [
        ("aiken/questions.aiken.txt", "BA", 0, []),
        ("aiken/aiken_errors.txt", "AB", 0, [1, 5, 14]),
        ("moodle-xml/multiple-choiceRef.xml", "AA", 0, []),
        ("moodle-xml/markdownRef.xml", "A", 0, []),
        ("moodle-xml/numericalRef.xml", "44", 0, []),
        ("moodle-xml/true-falseRef.xml", "BAB", 0, []),
        ("qti/qti12_choice.xml", "BDA, C, D, GA", 0, []),
        ("qti/qti12_multiple_choice.xml", "D", 0, []),
        ("qti/qti12_quiz.xml", "BDA, C, D, GRed3.142", 0, []),
        ("qti/qti12_vary_points.xml", "A", 0, []),
        ("qti/qti22_no_key.xml", "", 0, [2]),
        ("qti/qti22_single_choice.xml", "A", 0, []),
        ("qti/qti22_true_false.xml", "A", 0, []),
    ],
)
def test_other_formats(shared, name, keys, skipped, problem_lines):
    quiz = read_quiz(shared / "data/formats" / name)
    assert "".join(question.key for question in quiz.questions) == keys
    assert (len(quiz.skipped), [p.line for p in quiz.problems]) == (skipped, problem_lines)


def test_rules_are_quiet_on_professional_questions(shared):
    path = shared / "data/items/naep_history_economics.jsonl"
    check = check_quiz(read_quiz(path))
    fired = Counter(finding.rule for question in check.questions for finding in question.findings)
    groups = {json.loads(line)["group"] for line in path.read_text("utf-8").splitlines()}
    folded = sum(
        len(f.also) for q in check.questions for f in q.findings if f.rule == "near-duplicate"
    )
    assert fired.pop("near-duplicate") + folded == len(check.questions) - len(groups)
    assert max(fired.values()) <= len(check.questions) / 10
