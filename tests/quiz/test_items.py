import pytest
from hypothesis import given
from hypothesis import strategies as st

from practicum.quiz import InvalidValue, make_question
from practicum.quiz.questions.model import LETTERS, parse_grade

OPTIONS = ["218", "270", "300", "435"]


@pytest.mark.parametrize("key", ["B", "b", "B ", " (b)", "B.", "270", 270, "B) 270", "Option B"])
def test_a_key_is_read_as_people_type_it(key):
    assert make_question("How many?", OPTIONS, key).key == "B"


@pytest.mark.parametrize(
    ("options", "key", "letter"),
    [
        (["A) 218", "B) 270"], "270", "B"),
        (["CO", "Co"], "Co", "B"),
        (["True", "False"], "F", "B"),
        (["True", "False"], True, "A"),
        ({"b": "no", "a": "yes"}, "YES", "A"),
        (["C", "A", "B"], "B) A", "B"),
        (["A", "B", "C"], "c", "C"),
    ],
)
def test_a_key_is_found_among_awkward_options(options, key, letter):
    assert make_question("Which?", options, key).key == letter


@pytest.mark.parametrize(
    ("options", "key", "complaint"),
    [
        (OPTIONS, "F", "A to D"),
        (OPTIONS, "B) 300", "not one of the options"),
        (OPTIONS, None, "missing"),
        (["Paris", "Lima"], "Pariss", "Did you mean 'Paris'"),
        (["C", "A", "B"], "A", "could mean A or B"),
        (["same", "same"], "same", "could mean A or B"),
        ([], "A", "2 to 26"),
        (["only"], "A", "2 to 26"),
        (list(range(27)), "A", "2 to 26"),
        ("AB", "A", "no list"),
        (["one", " "], "A", "Option B is empty"),
    ],
)
def test_a_faulty_question_is_refused_with_a_fix(options, key, complaint):
    with pytest.raises(InvalidValue, match=complaint):
        make_question("Which?", options, key)


@given(st.integers(2, 10), st.data())
def test_letter_text_and_both_name_the_same_option(count, data):
    options = [f"choice number {n}" for n in range(count)]
    at = data.draw(st.integers(0, count - 1))
    keys = LETTERS[at].lower(), options[at].upper(), f"{LETTERS[at]}. {options[at]}"
    assert {make_question("Which?", options, key).key_index for key in keys} == {at}


@pytest.mark.parametrize(
    ("given", "wrong"), [("Easy", 0.18), ("70% right", 0.3), ("70% wrong", 0.7)]
)
def test_difficulty_is_the_share_who_go_wrong(given, wrong):
    assert make_question("How many?", OPTIONS, "B", difficulty=given).difficulty == wrong


def test_a_bare_number_is_no_difficulty():
    with pytest.raises(InvalidValue, match="70% right"):
        make_question("How many?", OPTIONS, "B", difficulty=0.9)


def test_observed_counts_become_shares():
    question = make_question(
        "How many?", OPTIONS, "B", grade="5th", observed={"rates": {"b": 3, "D": 1}}
    )
    assert (question.observed.rates, question.observed.grade) == ((0, 0.75, 0, 0.25), 5)


@pytest.mark.parametrize(
    "rates", [[1, 2], [0, 0, 0, 0], [1, -1, 1, 1], ["x"] * 4, [float("nan")] * 4]
)
def test_impossible_observations_are_refused(rates):
    with pytest.raises(InvalidValue):
        make_question("How many?", OPTIONS, "B", observed=rates)


@pytest.mark.parametrize("grade", [0, 99, -5, 5.5, True, "fifth"])
def test_only_school_grades_are_grades(grade):
    with pytest.raises(InvalidValue, match="1 to 12"):
        parse_grade(grade)
