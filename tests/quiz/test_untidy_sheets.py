"""Sheets that could be misread into a believable result: each is read rightly or refused."""

import pytest
from openpyxl import Workbook

from practicum.quiz import analyze_answers, read_quiz
from practicum.support.errors import PracticumError

CLASS = "Name,ID,Q1,Q2,Q3\nAda,1,A,B,C\nBo,2,A,B,B\nCy,3,B,A,C\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="sheet.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "headings", ["B,C,D", "Option A,Option Two,Option C", "Option 0,Option 1,Option 2", "A,B,A"]
)
def test_option_columns_with_a_gap_or_a_repeat_are_refused(saved, headings):
    with pytest.raises(PracticumError, match="do not run from A or 1"):
        read_quiz(saved(f"Question,{headings},Answer\nWhy?,x,y,z,B\n"))


def test_other_usual_headings_are_read(saved):
    text = "Question,Type,A,B,Right option,Difficulty level\nWhy?,Higher order,x,y,B,70% right\n"
    (question,) = read_quiz(saved(text)).questions
    assert (question.key, question.difficulty) == ("B", 0.3)


def test_a_question_is_kept_without_a_grade_that_cannot_be_read(saved):
    quiz = read_quiz(saved("Question,A,B,Answer,Grade,Difficulty\nWhy?,x,y,B,9-10,3\n"))
    assert [(q.key, q.grade, q.difficulty) for q in quiz.questions] == [("B", None, None)]
    assert len(quiz.problems) == 2


def test_a_dash_in_a_spare_column_is_no_option_unless_among_signs(saved):
    quiz = read_quiz(
        saved("Question,A,B,C,D,Answer\nIce floats.,True,False,-,-,A\nSign?,+,*,/,-,D")
    )
    assert [q.options for q in quiz.questions] == [("True", "False"), ("+", "*", "/", "-")]


def test_fractions_are_read_as_excel_shows_them(tmp_path):
    book = Workbook()
    book.active.append(["Question", "A", "B", "C", "D", "Answer"])
    book.active.append(["Which is least?", 1 / 3, 1.5, 1.5, 0.5, "A"])
    for cell, style in zip("BCDE", ("# ?/?", "# ??/??", "?/?", "# ?/8"), strict=True):
        book.active[f"{cell}2"].number_format = style
    book.save(tmp_path / "q.xlsx")
    assert read_quiz(tmp_path / "q.xlsx").questions[0].options == ("1/3", "1 1/2", "3/2", "4/8")


@pytest.mark.parametrize(
    "row", ["Answers,,A,B,C", "KEY,0,A,B,C", "Di,4,abs,,", "% correct,,67%,67%,67%"]
)
def test_a_row_that_is_no_students_answers_is_left_out(saved, row):
    analysis = analyze_answers(saved(CLASS + row), key="ABC")
    assert analysis.students == 3
    assert "row 5" in analysis.notes[0]


def test_a_student_called_key_is_counted(saved):
    assert analyze_answers(saved(CLASS + "Key,4,A,B,C"), key="ABC").students == 4


@pytest.mark.parametrize("rows", ["a,2,2,2\nb,2,0,2\nc,0,2,0", "a,1,1,1\nb,1,,1\nc,,1,"])
def test_points_are_not_taken_for_choices(saved, rows):
    analysis = analyze_answers(saved(f"Name,Q1,Q2,Q3\n{rows}"), key="ABC")
    assert [item.p_correct.value for item in analysis.items] == [2 / 3] * 3


def test_numbers_that_could_be_points_or_choices_are_asked_about(saved):
    sheet = saved("Name,Q1,Q2,Q3\na,2,1,2\nb,2,0,2\nc,0,2,0")
    with pytest.raises(PracticumError, match=r"could be points.*--marks"):
        analyze_answers(sheet, key="ABC")
    assert analyze_answers(sheet, key="ABC", marks=True).items[1].p_correct.value == 0.5


def test_a_sheet_with_a_column_for_each_student_is_refused(saved):
    with pytest.raises(PracticumError, match="one row for each question"):
        analyze_answers(saved("Question,Ada,Bo,Cy\nQ1,A,A,B\nQ2,B,B,B\nQ3,C,A,C"), key="ABC")


def test_letters_are_refused_where_the_quiz_gave_its_options_no_order(saved):
    text = "Question,Answer,Distractor 1,Distractor 2\nCity?,Paris,Bonn,Rome\nSky?,blue,red,tan"
    quiz = saved(text, "quiz.csv")
    with pytest.raises(PracticumError, match="without the order"):
        analyze_answers(saved("Name,Q1,Q2\na,A,A\nb,B,A"), quiz=quiz)
    by_text = analyze_answers(saved("Name,Q1,Q2\na,Paris,blue\nb,Bonn,blue"), quiz=quiz)
    assert [item.p_correct.value for item in by_text.items] == [0.5, 1]


def test_an_overlong_number_in_the_key_is_an_ordinary_error(saved):
    with pytest.raises(PracticumError):
        analyze_answers(saved(CLASS), key=["A", "9" * 5000, "C"])


def test_a_bank_past_the_limit_is_refused(saved):
    with pytest.raises(PracticumError, match="limit of 50,000 questions"):
        read_quiz(saved("Question,A,B,Answer\n" + "q,a,b,A\n" * 50_001))
