"""The item-response model, through `simulate_quiz`."""

from collections import defaultdict
from statistics import correlation, fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from quiz.scripted import NOTES, VOTES, model_at, no_real_model, reply, simulate  # noqa: F401

from practicum import Simulator
from practicum.quiz import ARCHETYPES, SAMPLE_QUIZ, InvalidValue, Model, ModelNeeded
from practicum.quiz.formats import read_quiz

KEYED = VOTES | {"key": "B"}


def distance(first, second):
    return sum(abs(a - b) for a, b in zip(first, second, strict=True)) / 2


def means(students, by):
    scores = defaultdict(list)
    for student in students:
        scores[getattr(student, by)].append(student.score)
    return {name: fmean(values) for name, values in scores.items()}


@pytest.mark.parametrize("grade", [4, 8, 12])
def test_ten_thousand_students_reproduce_national_rates(shared, grade):
    quiz = read_quiz(shared / "data/items/naep_history_economics.jsonl")
    run = simulate([q for q in quiz.questions if q.grade == grade], 10_000)
    assert max(distance(q.rates, q.question.observed.rates) for q in run.questions) < 0.02


@settings(max_examples=20)
@given(st.lists(st.integers(0, 100), min_size=2, max_size=10).filter(any), st.integers(1, 12))
def test_a_class_matches_any_shares(counts, grade):
    options = [f"Ubiquitous paradigm {n}" for n in range(len(counts))]
    question = {"text": "Which?", "options": options, "key": "A", "option_rates": counts}
    (result,) = simulate([question], 4000, grade=grade).questions
    assert result.rates == pytest.approx([count / sum(counts) for count in counts], abs=0.035)


def test_the_same_seed_gives_the_same_class():
    first, again, other = (simulate(SAMPLE_QUIZ, 40, seed=seed) for seed in (1, 1, 2))
    assert first.to_dict() == again.to_dict()
    assert first.students != other.students


def test_curly_quotes_and_spacing_change_no_answer():
    plain = KEYED | {"text": 'What\'s "enough"?', "difficulty": "medium"}
    saved_again = plain | {"text": "What’s\u00a0“enough”?"}
    assert simulate([plain]).students == simulate([saved_again]).students


def test_more_students_or_questions_change_nobody_else():
    questions = read_quiz(SAMPLE_QUIZ).questions
    few, many = simulate(questions[2:5], 10), simulate(questions, 50)
    assert [s.choices for s in few.students] == [s.choices[2:5] for s in many.students[:10]]


def test_stronger_students_do_better():
    run = simulate(SAMPLE_QUIZ, 3000)
    assert correlation([s.ability for s in run.students], [s.score for s in run.students]) > 0.5
    by_kind = means(run.students, "archetype")
    assert set(by_kind) == set(ARCHETYPES)
    assert max(by_kind, key=by_kind.get) == "honors_overachiever"
    assert min(by_kind, key=by_kind.get) == "class_clown"
    for question in run.questions:
        weakest, _, middle, _, strongest = (
            g[question.question.key_index] for g in question.rates_by_ability
        )
        assert weakest < middle < strongest


def test_older_students_do_better():
    run = simulate(SAMPLE_QUIZ, [{"grade": grade} for grade in (3, 6, 9, 12) for _ in range(200)])
    scores = list(means(run.students, "grade").values())
    assert scores == sorted(scores)


def test_a_misconception_stays_with_a_student():
    def both_choose_d(second_notes):
        common = KEYED | {"difficulty": "hard", "misconceptions": NOTES}
        run = simulate(
            [common, common | {"text": "And now?", "misconceptions": second_notes}], 5000
        )
        return fmean(student.choices == "DD" for student in run.students)

    assert both_choose_d(NOTES) > 1.3 * both_choose_d({"A": "one", "C": "two", "D": "three"})


def test_hard_words_cost_an_esl_student_most():
    def esl_share(text):
        question = KEYED | {"text": text, "difficulty": "medium"}
        return simulate([question], [{"grade": 5, "archetype": "esl_student"}] * 3000).mean_score

    assert esl_share("Ascertain the requisite plurality.") < esl_share("How many win?") - 0.1


def test_every_choice_has_a_reason_that_fits_it():
    run = simulate(SAMPLE_QUIZ, 300)
    for student in run.students:
        for result, choice, reason in zip(
            run.questions, student.choices, student.reasons, strict=True
        ):
            if reason.startswith("Followed"):
                assert reason.endswith(result.misconceptions["ABCD".index(choice)])
            else:
                is_right = reason.endswith(("answer.", "sure of it.", "guessed right."))
                assert is_right == (choice == result.question.key)


def test_real_answers_outrank_the_author_who_outranks_the_model():
    noted = KEYED | {"grade": 8, "difficulty": "30% right", "misconceptions": NOTES}
    questions = [noted | {"option_rates": [5, 90, 5, 0]}, noted, KEYED]
    with Simulator([reply()]) as sim:
        run = simulate(questions, model=model_at(sim))
    assert [q.source for q in run.questions] == ["observed", "author", "model"]
    assert [q.expected_rates[1] for q in run.questions] == pytest.approx([0.9, 0.3, 0.55])
    assert run.usage.calls == 1


def test_a_small_sample_does_not_make_anything_certain():
    (result,) = simulate([KEYED | {"option_rates": [0, 6, 0, 0], "n": 6}]).questions
    assert 0.7 < result.expected_rates[1] < 0.9


def test_the_prior_claims_nothing_about_any_question():
    hard = KEYED | {"text": "Integrate the Lagrangian density over spacetime."}
    easy, other = simulate([KEYED, hard], model=Model(name="offline")).questions
    assert easy.source == other.source == "prior"
    assert easy.expected_rates == other.expected_rates
    assert not any(other.misconceptions)


def test_questions_without_notes_need_a_model():
    with pytest.raises(ModelNeeded):
        simulate([KEYED | {"misconceptions": NOTES}])
    run = simulate([KEYED, KEYED | {"id": "noted", "difficulty": "easy"}])
    assert [q.question.id for q in run.questions] == ["noted"]
    assert "OPENAI_API_KEY" in run.failed[0].error


@pytest.mark.parametrize("students", [0, -1, 10**9, [], ["class_clown"]])
def test_an_impossible_class_is_refused(students):
    with pytest.raises(InvalidValue):
        simulate(SAMPLE_QUIZ, students)
