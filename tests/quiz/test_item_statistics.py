import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from practicum.quiz.responses import analyze_answers
from practicum.quiz.responses.irt import fit_logistic
from practicum.support.tables import format_csv

SLOPES, INTERCEPTS = np.linspace(0.8, 2, 12), np.linspace(1.5, -1, 12)


def draw_marks(students, slopes=SLOPES, seed=0):
    draw = np.random.default_rng(seed)
    logits = draw.normal(size=(students, 1)) * slopes + INTERCEPTS
    return draw.random(logits.shape) < 1 / (1 + np.exp(-logits))


@pytest.fixture
def analyze(tmp_path):
    def run(choices, key):
        header = [f"Q{number + 1}" for number in range(len(key))]
        (tmp_path / "class.csv").write_bytes(format_csv([header, *map(list, choices)]).encode())
        return analyze_answers(tmp_path / "class.csv", key=list(key))

    return run


def as_choices(marks):
    return np.where(marks, "A", np.random.default_rng(1).choice(["B", "D"], marks.shape))


def rules(item):
    return [finding.rule for finding in item.findings]


@given(st.lists(st.text("ABC", min_size=4, max_size=4), min_size=4, max_size=25))
def test_figures_agree_with_their_definitions(analyze, choices):
    found = analyze(choices, "ABCA")
    marks = np.array([list(row) for row in choices]) == np.array(list("ABCA"))
    totals = marks.sum(axis=1)
    for item, right in zip(found.items, marks.T, strict=True):
        assert item.p_correct.value == pytest.approx(right.mean())
        assert np.mean(item.right_by_ability) == pytest.approx(right.mean())
        if right.std() and (totals - right).std():
            assert item.item_rest_r.value == pytest.approx(np.corrcoef(right, totals - right)[0, 1])
        else:
            assert item.item_rest_r is None
    if totals.std():
        assert found.alpha.value == pytest.approx(
            4 / 3 * (1 - marks.var(axis=0).sum() / totals.var())
        )
    reordered = analyze(choices[::-1], "ABCA")
    assert json.dumps(reordered.to_dict(), allow_nan=False) == json.dumps(found.to_dict())


def test_intervals_cover_the_true_parameters_about_95_times_in_100():
    errors = []
    for seed in range(20):
        fit = fit_logistic(draw_marks(1000, seed=seed))
        assert fit.converged
        errors += [(fit.slopes - SLOPES) / fit.slope_errors]
        errors += [(fit.intercepts - INTERCEPTS) / fit.intercept_errors]
        errors += [(INTERCEPTS / SLOPES - fit.intercepts / fit.slopes) / fit.difficulty_errors]
    assert 0.92 < np.mean(np.abs(errors) < 1.96) < 0.98


def test_rasch_recovers_the_spread_of_ability(analyze):
    found = analyze(as_choices(draw_marks(3000, slopes=1.5)), "A" * 12)
    assert found.rasch.variance == pytest.approx(2.25, abs=0.2)
    assert [item.rasch.intercept for item in found.items] == pytest.approx(INTERCEPTS, abs=0.15)


def test_faults_are_found_and_sound_questions_left_alone(analyze):
    choices = as_choices(draw_marks(400))
    choices[:, 1] = np.random.default_rng(2).choice(list("ABCD"), 400, p=[0.55, 0.15, 0.15, 0.15])
    choices[:, 2] = "A"
    choices[::3, 3] = ""
    found = analyze(choices, "B" + "A" * 11)
    assert [item.suggested_key for item in found.items] == ["A"] + [None] * 11
    assert [rules(item) for item in found.items[:3]] == [
        ["wrong-key"],
        ["weak-discrimination"],
        ["very-easy"],
    ]
    assert "often-blank" in rules(found.items[3])
    assert found.items[5].findings[0].message == "Nobody chose option C."
    assert found.items[2].two_pl is None
    assert found.items[0].two_pl.slope.high < 0.5


def test_marks_that_fall_with_ability_are_flagged(analyze):
    marks = draw_marks(200)
    marks[:, 5] = ~marks[:, 5]
    assert rules(analyze(marks.astype(int).tolist(), "1" * 12).items[5]) == ["reversed"]


@pytest.mark.parametrize(("students", "fits"), [(8, 0), (30, 0), (60, 1), (300, 2)])
def test_small_classes_are_told_what_they_cannot_show(analyze, students, fits):
    found = analyze(as_choices(draw_marks(students)), "B" + "A" * 11)
    assert bool(found.rasch) + bool(found.two_pl) == fits == 2 - len(found.notes)
    assert any("too small" in caution for caution in found.cautions) == (students < 50)
    assert any(item.findings for item in found.items) == (students >= 10)


def draw_levels(students, seed, slopes=SLOPES):
    """Every third question has three levels. Stronger students are shown more of the rest."""
    draw = np.random.default_rng(seed)
    ability, columns = draw.normal(size=(students, 1)), []
    for at, (slope, intercept) in enumerate(zip(slopes, INTERCEPTS, strict=True)):
        levels = [0, intercept] if at % 3 else [0, intercept + 0.5, 2 * intercept]
        logits = ability * slope * np.arange(len(levels)) + levels
        columns.append((logits + draw.gumbel(size=logits.shape)).argmax(axis=1))
    marks = np.column_stack(columns).astype(float)
    is_weak = marks[:, :4].sum(axis=1, keepdims=True) < 4
    marks[:, 4:][draw.random((students, 8)) < np.where(is_weak, 0.6, 0.2)] = np.nan
    return marks


def test_with_missing_answers_and_partial_credit_the_fit_recovers_its_parameters():
    fits = [fit_logistic(draw_levels(1500, seed)) for seed in range(10)]
    assert np.mean([fit.slopes for fit in fits], axis=0) == pytest.approx(SLOPES, abs=0.12)
    assert np.mean([fit.intercepts for fit in fits], axis=0) == pytest.approx(INTERCEPTS, abs=0.1)
    errors = [
        (
            (fit.slopes - SLOPES) / fit.slope_errors,
            (fit.intercepts - INTERCEPTS) / fit.intercept_errors,
        )
        for fit in fits
    ]
    assert 0.91 < np.mean(np.abs(errors) < 1.96) < 0.99


def test_a_sheet_of_points_with_gaps_gives_the_true_rasch_figures(tmp_path):
    rows = [
        ["" if np.isnan(mark) else mark for mark in row] for row in draw_levels(3000, 0, [1.2] * 12)
    ]
    header = [f"Q. {at + 1} /{1 if at % 3 else 2}.00" for at in range(12)]
    (tmp_path / "class.csv").write_bytes(format_csv([header, *rows]).encode())
    found = analyze_answers(tmp_path / "class.csv")
    assert found.rasch.variance == pytest.approx(1.44, abs=0.15)
    assert [item.rasch.intercept for item in found.items] == pytest.approx(INTERCEPTS, abs=0.15)
