"""Answer sheets as LMSs, forms and scanners export them. No figure may be silently wrong."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from openpyxl import Workbook

from practicum.quiz import analyze_answers, read_quiz
from practicum.quiz.responses import save_answers
from practicum.support.errors import PracticumError
from practicum.support.tables import read_table

CASES = Path(__file__).parents[1] / "fixtures" / "quiz"
QUIZ = CASES / "quiz4.csv"
STEMS = [question.text for question in read_quiz(QUIZ).questions]
KINDS = """
- {text: Which are metals?, options: [Iron, "Salt, fine", Zinc], key: [A, C], points: 2}
- {text: What is pi?, answer: 3.14 ± 0.005, misconceptions: {"3": Rounds too far}}
- {text: What is the capital of France?, answer: Paris}
- {text: Match them., pairs: {Cat: Kitten, Dog: Puppy, Cow: Calf}}
"""


@pytest.fixture
def workbook(tmp_path):
    def save(**tabs):
        book = Workbook(write_only=True)
        for name, text in tabs.items():
            tab = book.create_sheet(name.replace("_", " "))
            for line in text.split():
                tab.append(line.split(","))
        book.save(tmp_path / "classes.xlsx")
        return tmp_path / "classes.xlsx"

    return save


def percents(analysis):
    return [round(100 * item.p_correct.value) for item in analysis.items]


@pytest.mark.parametrize("has_second_file", [True, False])
@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("versions.csv", {"key": "A,B,C,D,A,B"}, [83] * 6),
        ("not-shown.csv", {"quiz": QUIZ}, [95, 90, 80, 80]),
        ("moodle-grades.csv", {"quiz": QUIZ}, [90, 80, 70, 60]),
        ("moodle-points.csv", {"quiz": QUIZ}, [90, 80, 70, 60]),
        ("subscript.csv", {"quiz": CASES / "subscript.xml"}, [70, 60]),
        ("key-in-sheet.csv", {"key": "ABC"}, [90, 70, 50]),
    ],
)
def test_an_export_with_its_key_or_marks(name, given, expected, has_second_file):
    analysis = analyze_answers(CASES / name, **given if has_second_file else {})
    assert percents(analysis) == expected
    assert not any("own totals" in caution for caution in analysis.cautions)


def test_moodles_responses_with_their_question_text():
    analysis = analyze_answers(CASES / "moodle-question-text.csv", quiz=QUIZ)
    assert percents(analysis) == [90, 80, 70, 60]


@pytest.mark.parametrize("given", [{}, {"quiz": QUIZ}])
def test_questions_that_moodle_draws_at_random_are_kept_apart(saved, given):
    header = [
        "Email address",
        *(f"{c} {n}" for n in (1, 2) for c in ("Question", "Response", "Right answer")),
    ]
    organ, planet = (
        [f"{STEMS[0]}\n: Liver\n; Heart", "Heart", "Heart"],
        [STEMS[1], "Mars", "Jupiter"],
    )
    metal = [STEMS[2], "Mercury", "Mercury"]
    draws = [organ + planet, planet + metal, metal + organ] * 3
    sheet = saved([header, *([f"{n}@example.org", *row] for n, row in enumerate(draws))])
    found = analyze_answers(sheet, **given)
    assert [(item.shown, item.p_correct.value) for item in found.items] == [(6, 1), (6, 0), (6, 1)]


@pytest.mark.parametrize(
    ("headings", "mark"),
    [
        (["{}", "{} [Score]", "{} [Feedback]"], "{}.00 / 2"),
        (["{}", "Points - {}", "Feedback - {}"], "{}"),
    ],
    ids=["Google", "Microsoft"],
)
def test_forms(saved, headings, mark):
    header = [
        "Timestamp",
        *(h.format(text) for text in ["Your class?", *STEMS[:2]] for h in headings),
    ]
    unscored = "-- / 0" if "/" in mark else ""
    rows = [
        ["1/2/2026", "7B", unscored, "", one, mark.format(a), "", two, mark.format(b), ""]
        for one, a, two, b in [("Heart", 2, "Mars", 0), ("Lung", 1, "Jupiter", 2)]
    ]
    for given in ({}, {"quiz": QUIZ}):
        found = analyze_answers(saved([header, *rows]), **given)
        assert (percents(found), found.out_of) == ([75, 50], 4)


VERSIONS = "Name,Version,Q1,Q2\nAda,A,A,B\nBo,B,C,D\nCy,B,C,B\n"


def test_versions_need_a_key_each(saved):
    with pytest.raises(PracticumError, match="versions A and B, but not a key for each"):
        analyze_answers(saved(VERSIONS), key="AB")
    with pytest.raises(PracticumError, match="not a key for each"):
        analyze_answers(saved(VERSIONS + "KEY,,A,B"))
    assert percents(analyze_answers(saved(VERSIONS), key="CD", version="b")) == [100, 50]
    for keys in ("KEY,A,A,B\nKEY,B,C,D", "Key A,,A,B\nKey B,,C,D"):
        assert percents(analyze_answers(saved(VERSIONS + keys))) == [100, 67]
    with pytest.raises(PracticumError, match="matches none of them"):
        analyze_answers(saved(VERSIONS + keys), key="AD")


@pytest.mark.parametrize(
    "row",
    [
        "Class average,,,0.5,0.75",
        "Gesamt,,,0.50,0.75",
        ",,,50%,75%",
        "Std dev,,,0.7,0.3",
        "Mean,,,1,1",
    ],
)
def test_a_summary_is_never_a_student(saved, row):
    sheet = f"First name,Last name,ID,Q1,Q2\nAda,Ash,1,1,1\nBo,Bay,2,0,0.5\n{row}"
    assert percents(analyze_answers(saved(sheet))) == [50, 75]


@pytest.mark.parametrize("row", ["Answer,Key,9999", "KEY,KEY,0", "Answer Key,,17"])
def test_a_key_row_is_never_a_student(saved, row):
    found = analyze_answers(saved(f"First name,Last name,ID,Q1,Q2\n{row},A,B\nAda,Key,1,A,C"))
    assert (found.students, percents(found)) == (1, [100, 0])


def test_a_key_above_the_header(saved):
    assert percents(analyze_answers(saved("Key,A,B\nName,Q1,Q2\nAda,A,C"))) == [100, 0]


def test_numbers_with_no_key_are_not_guessed_to_be_marks(saved):
    with pytest.raises(PracticumError, match="no key and no marks"):
        analyze_answers(saved("Name,Q1,Q2\nAda,3.14,0\nBo,3,7"))


def test_versions_need_no_key_where_the_sheet_holds_marks(saved):
    assert percents(analyze_answers(saved("Version,Q1,Q2\nA,1,0\nB,1,1"))) == [100, 50]


def test_an_essays_points_count_towards_the_score(saved):
    quiz = saved("Ice floats.{T}\n\nDiscuss.{}\n\nIron floats.{F}", "quiz.gift")
    sheet = saved("Name,Q. 1 /1.00,Q. 2 /5.00,Q. 3 /1.00\nAda,1.00,4.00,-")
    (score,) = analyze_answers(sheet, quiz=quiz, with_scores=True).scores
    assert (score.earned, score.possible) == (5, 7)


def test_an_answer_that_a_form_has_not_marked_yet_is_not_wrong(saved):
    sheet = saved("Name,Why?,Why? [Score]\nAda,Tides,2.00 / 2\nBo,Wind,-- / 2\nCy,Ice,0.00 / 2")
    assert [(i.shown, i.p_correct.value) for i in analyze_answers(sheet).items] == [(2, 0.5)]


def test_a_key_that_overrules_the_sheets_own_is_pointed_out():
    notes = analyze_answers(CASES / "key-in-sheet.csv", key="ABA").notes
    assert "Your key is used, though the sheet has another, for question 3." in notes


def test_a_date_and_a_score_are_not_taken_for_headings(saved):
    rows = "".join(f"1/2/2026,{n} / 2,{answers}\n" for n, answers in [(2, "A,B"), (1, "A,C")] * 2)
    found = analyze_answers(saved("Timestamp,Score,Why?,How?\n" + rows), key="AB")
    assert (found.students, percents(found)) == (4, [100, 50])


def test_points_against_what_each_question_is_worth(saved):
    sheet = "Name,Q1,Q2\nPoints possible,4,2\nAda,3,2\nBo,1,Requires grading\nCy,2,-"
    found = analyze_answers(saved(sheet))
    assert [(i.p_correct.value, i.shown, i.points) for i in found.items] == [
        (0.5, 3, 4),
        (0.5, 2, 2),
    ]


def test_a_code_for_a_question_that_was_not_asked(saved):
    sheet = saved("Name,Q1,Q2\nAda,A,X\nBo,A,B\nCy,B,")
    assert percents(analyze_answers(sheet, key="AB", not_shown=["x"])) == [67, 50]


def test_totals_that_do_not_follow_from_our_marks_are_pointed_out(saved):
    sheet = saved("Name,Score,Q1,Q2\nAda,2,A,B\nBo,1,A,C\nCy,1,C,C\nDi,2,A,B")
    assert "in row 4" in analyze_answers(sheet, key="AB").cautions[0]


ATTEMPTS = "name,id,attempt,Q1,Q2\nAda,1,3,B,B\nAda,1,2,A,B\nBo,2,1,A,B\nAda,1,1,B,A"


@pytest.mark.parametrize(
    ("attempt", "expected"),
    [(None, [50, 50]), ("last", [50, 100]), ("best", [100, 100]), ("all", [50, 75])],
)
def test_which_attempt_counts(saved, attempt, expected):
    assert percents(analyze_answers(saved(ATTEMPTS), key="AB", attempt=attempt)) == expected


def test_attempts_are_ordered_by_time_and_an_unfinished_one_is_left_out(saved):
    sheet = """Email address,State,Started on,Q1,Q2
        a@example.org,Finished,2 April 2026 9:00 AM,A,B
        a@example.org,Finished,30 March 2026 1:00 PM,B,B
        b@example.org,In progress,30 March 2026 1:00 PM,A,-"""
    assert percents(analyze_answers(saved(sheet), key="AB")) == [0, 100]


def test_two_students_may_share_a_name(saved):
    assert analyze_answers(saved("Name,Q1,Q2\nAda,A,B\nAda,B,B"), key="AB").students == 2


def test_a_tab_for_each_class(workbook):
    one, two = "Name,Q1,Q2 Ada,A,B Bo,B,B", "Name,Q2,Q1 Cy,A,A"
    marks, key = "Name,Q1,Q2 Ada,1,1 Bo,0,1", "Name,Q1,Q2 KEY,A,B"
    path = workbook(Notes="Hello", One=one, Two=two, Marks=marks, Copy=one, Key=key)
    found = analyze_answers(path)
    assert (found.students, percents(found)) == (3, [67, 67])
    assert any("One (2), Two (1)" in note for note in found.notes)
    assert percents(analyze_answers(path, key="AB", tab="two")) == [100, 0]
    with pytest.raises(PracticumError, match="versions A and B"):
        analyze_answers(workbook(Form_A=one, Form_B=two), key="AB")


@pytest.mark.parametrize(
    "row",
    [
        ["Iron,Salt\\, fine", "3", "Pariss", "Cat=>Kitten,Dog=>Calf,Cow=>Puppy"],
        ["Salt, fine; Iron", "3,0", " pariss", "Dog -> Calf; Cat -> Kitten; Cow -> Puppy"],
        ["AB", "3.00", "PARISS", "Kitten; Calf; Puppy"],
    ],
    ids=["Canvas", "Moodle", "typed"],
)
def test_every_kind_with_its_commonest_wrong_answer(saved, row):
    right = ["Iron;Zinc", "3.141", "paris", "Kitten; Puppy; Calf"]
    sheet = saved([["Q1", "Q2", "Q3", "Q4"], right, ["A", *right[1:]], row, row])
    found = analyze_answers(sheet, quiz=saved(KINDS, "quiz.yaml"))
    assert (percents(found), found.out_of) == ([38, 50, 50, 67], 5)
    assert [item.options[1].label for item in found.items] == [
        "A, B", "3", "pariss", "Kitten; Calf; Puppy",
    ]  # fmt: skip
    assert [(p.right.value, p.commonest_wrong) for p in found.items[3].parts] == [
        (1, ""), (0.5, "Calf"), (0.5, "Puppy"),
    ]  # fmt: skip
    assert [[f.rule for f in item.findings] for item in found.items] == [[], [], ["near-miss"], []]
    assert [(held.text, held.students) for held in found.misconceptions] == [("Rounds too far", 2)]


def test_a_multi_select_against_a_bare_key(saved):
    assert percents(analyze_answers(saved('Q1,Q2\nCA,B\n"A, C",B\nA,B'), key="AC,B")) == [67, 100]


def test_a_corrected_quiz_overrules_the_sheets_marks(saved):
    quiz = saved(QUIZ.read_text().replace("Lung,B", "Lung,C"), "quiz.csv")
    found = analyze_answers(CASES / "not-shown.csv", quiz=quiz)
    assert percents(found) == [5, 90, 80, 80]
    assert any("Marked again" in note for note in found.notes)


@pytest.mark.parametrize("given", [{}, {"quiz": QUIZ}])
@pytest.mark.parametrize(("answers", "expected"), [("Lung", 5), (["Lung", "Heart"], 100)])
def test_correcting_a_key(given, answers, expected):
    found = analyze_answers(CASES / "not-shown.csv", correct={1: answers}, drop=[2], **given)
    assert percents(found) == [expected, 80, 80]


def test_scores_go_to_their_own_file_and_to_no_report(command, saved, tmp_path):
    saved(
        "Question,A,B,Answer,Misconception B\nOne?,x,y,A,Mixes up\nTwo?,x,y,A\nSix?,x,y,A", "q.csv"
    )
    saved("Name,ID,Q1,Q2,Q3\n=Adaline,07,B,B,B\nBo,8,A,A,A\nCy,9,,,")
    flags = "--correct 2=B --drop 3 --scores s.csv --html r.html --csv r.csv --json"
    done = command("quiz", "analyze", "class.csv", "--quiz", "q.csv", *flags.split(), cwd=tmp_path)
    assert [row.cells for row in read_table(tmp_path / "s.csv").rows] == [
        ["Name", "ID", "row", "score", "out_of", "percent", "Q1", "Q2", "misconceptions"],
        ["'=Adaline", "07", "2", "1", "2", "50", "0", "1", "Mixes up (Q1)"],
        ["Bo", "8", "3", "1", "2", "50", "1", "0", ""],
        ["Cy", "9", "4", "", "", "", "", "", ""],
    ]
    reports = [(tmp_path / name).read_text("utf-8") for name in ("r.html", "r.csv")]
    assert "Adaline" not in "".join([*reports, done.stdout])


def test_scores_need_the_attempt_to_be_chosen(saved):
    with pytest.raises(PracticumError, match="--attempt"):
        analyze_answers(saved(ATTEMPTS), key="AB", with_scores=True)


def test_classes_saved_at_once_are_all_kept(saved):
    quiz = saved(QUIZ.read_text(), "quiz.csv")
    classes = [
        analyze_answers(saved("Q1,Q2,Q3,Q4\n" + "B,C,A,B\n" * n), quiz=quiz) for n in range(1, 9)
    ]
    with ThreadPoolExecutor(8) as pool:
        [*_, path] = pool.map(lambda one: save_answers(one, quiz, one.digest), classes)
    assert len(json.loads(path.read_bytes())["sittings"]) == 8


def test_saved_counts_tell_questions_apart_by_their_formatting(saved):
    quiz = saved((CASES / "same-question.xml").read_text(), "bars.xml")
    save_answers(analyze_answers(saved("Q1,Q2\nA,B\nA,B"), quiz=quiz), quiz, "class")
    assert [q.observed.rates for q in read_quiz(quiz).questions] == [(1, 0), (0, 1)]


def test_versions_with_keys_of_their_own_are_marked_as_one_version_is(saved):
    sheet = saved(
        "Name,Version,Q1,Q2,Q3\nKEY,A,A,AC,T\nKEY,B,B,BD,F\n"
        'Ada,A,not shown,"C, A",True\nBo,B,B) Cod,B,not shown\nCy,B,,bd,True\n'
    )
    analysis = analyze_answers(sheet, with_scores=True)
    assert [[*student.points.values()] for student in analysis.scores] == [
        [None, 1, 1],
        [1, 0, None],
        [0, 1, 0],
    ]


@pytest.mark.parametrize(
    ("sheet", "worth"),
    [
        ("Name,Version,Q1,Q2\nKEY,A,A,B\nKEY,B,C,D\nAda,A,A,B\nAl,A,A,D\nBo,B,C,D\nCy,B,C,B", 1),
        (
            "Name,Key Version,Stu1,PriKey1,Points1,Stu2,PriKey2,Points2\n"
            "Ada,A,A,A,1,B,B,2\nAl,A,A,A,1,D,B,0\nBo,B,C,C,1,D,D,2\nCy,B,C,C,1,B,D,0",
            2,
        ),
    ],
)
def test_one_versions_key_is_corrected_and_the_other_keeps_its_marks(saved, sheet, worth):
    def points(**correct):
        keys = {(version, 2): [*answers] for version, answers in correct.items()}
        analysis = analyze_answers(saved(sheet), correct=keys, with_scores=True)
        return [student.points[2] / worth for student in analysis.scores]

    assert points(A="D") == [0, 1, 1, 0]
    assert points(A="BD") == [1, 1, 1, 0]
    assert points(A="C", B="B") == [0, 0, 0, 1]
    with pytest.raises(PracticumError, match="no version 'C'"):
        points(C="A")


def test_the_key_of_each_kind_can_be_corrected(saved):
    sheet = saved("Q1,Q2,Q3,Q4\nAB,3,Lyon,Kitten; Puppy; Calf\nAC,3.14,Paris,Kitten; Puppy; Calf")
    quiz, keys = saved(KINDS, "quiz.yaml"), {1: "A,B", 2: "3", 3: ["Lyon", "Paris"]}
    found = analyze_answers(sheet, quiz=quiz, correct=keys, with_scores=True)
    assert [[*student.points.values()] for student in found.scores] == [[2, 1, 1, 1], [0, 0, 1, 1]]
    with pytest.raises(PracticumError, match="Correct the quiz file"):
        analyze_answers(sheet, quiz=quiz, correct={4: "A"})


def test_a_saved_simulation_of_version_1_opens(saved):
    quiz = saved(
        "Question,A,B,Answer\nWhich is a fish?,Cow,Cod,B\nWhich is a gas?,Air,Ice,A", "q.csv"
    )
    sample = CASES.parents[1] / "formats" / "quiz-simulation-v1.json"
    found = analyze_answers(saved("Q1,Q2\nB,A\nA,A"), quiz=quiz, predicted=sample)
    assert [item.prediction.p_correct for item in found.items] == pytest.approx([0.82, 0.38])
