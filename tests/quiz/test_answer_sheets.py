import json
from pathlib import Path

import numpy as np
import pytest
from openpyxl import Workbook

from practicum.quiz.formats import read_quiz
from practicum.quiz.responses import analyze_answers, save_answers
from practicum.support.errors import PracticumError
from practicum.support.tables import format_csv

QUIZ = [
    ["Question", "A", "B", "C", "Answer", "Difficulty", "Misconception B"],
    ["Where is the café?", "Paris", "Rome", "Oslo", "A", "easy", "Takes the middle"],
    ["What time is 1 + 1?", "3", "1", "2", "C", "", "Takes the middle."],
    ["Does ice float?", "True", "False", "", "A", "", ""],
]
HEADER = ["Name", "ID", "Q1", "Q2", "Q3"]
CHOICES = ["ACA", "BBA", "AC ", "CAB", "BCA"]
COUNTS = [[2, 2, 1], [1, 1, 3], [3, 1]]


def rows_of(spell=lambda question, letter: letter, choices=CHOICES):
    return [
        [
            f"Núñez, {n}",
            str(100 + n),
            *(spell(at, c) if c != " " else "" for at, c in enumerate(row)),
        ]
        for n, row in enumerate(choices)
    ]


def as_text(question, letter):
    return QUIZ[question + 1]["ABC".index(letter) + 1].upper()


def as_number(question, letter):
    return str("ABC".index(letter) + 1)


@pytest.fixture
def quiz(tmp_path):
    (tmp_path / "quiz.csv").write_bytes(format_csv(QUIZ).encode())
    return tmp_path / "quiz.csv"


@pytest.fixture
def analyze(tmp_path, quiz):
    def run(rows, separator=",", encoding="utf-8", **options):
        (tmp_path / "class.csv").write_bytes(format_csv(rows, separator).encode(encoding))
        return analyze_answers(
            tmp_path / "class.csv", **({} if "key" in options else {"quiz": quiz}) | options
        )

    return run


def counts(analysis):
    return [[option.count for option in item.options] for item in analysis.items]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
@pytest.mark.parametrize("against", [{}, {"key": "a,c,a"}, {"key": "131"}])
def test_an_untidy_sheet_gives_the_same_result(analyze, encoding, against):
    untidy = [
        ["Period 2, week 1"],
        [],
        [name.lower() for name in HEADER],
        ["KEY", "", "A", "C", "A"],
    ]
    untidy += [
        *rows_of(lambda _, c: f" {c.lower()}."),
        [""] * 5,
        ["Away", "9"],
        ["Average", "", 0.4, 0.6, 0.6],
    ]
    found = analyze(untidy, ";", encoding, **against)
    clean = analyze([HEADER, *rows_of()], **against)
    assert counts(found) == COUNTS
    assert (found.students, found.alpha, found.digest) == (5, clean.alpha, clean.digest)
    assert "row 4, 12" in found.notes[0]


@pytest.mark.parametrize("spell", [as_text, as_number, lambda at, c: f"{c}) {as_text(at, c)}"])
def test_choices_as_text_or_numbers(analyze, spell):
    assert counts(analyze([HEADER, *rows_of(spell)])) == COUNTS


@pytest.mark.parametrize(
    "header",
    [
        ["Student", "No", "1", "2", "3"],
        ["Student", "Email", "Q1 (2 points)", "Q2 (1 point)", "Q3. What time is it?"],
        ["Who", "Ref", "place", "sum", "ice"],
        ["name", "id", *(f"{4100 + n}: {row[0]}" for n, row in enumerate(QUIZ[1:]))],
        None,
    ],
)
@pytest.mark.parametrize("against", [{}, {"key": "ACA"}])
def test_headings(analyze, header, against):
    rows = rows_of(choices=CHOICES * 2)
    found = analyze([header, *rows] if header else rows, **against)
    assert counts(found) == [[2 * count for count in item] for item in COUNTS]


@pytest.mark.parametrize("names", [HEADER[2:], [row[0] for row in QUIZ[1:]]])
def test_columns_in_another_order(analyze, names):
    assert counts(analyze([row[::-1] for row in [HEADER[:2] + names, *rows_of()]])) == COUNTS


def test_an_export_with_several_columns_for_each_question(analyze):
    header = [f"{kind} {n}" for n in (1, 2, 3) for kind in ("Question", "Response", "Right answer")]
    rows = [[cell for c in row[2:] for cell in ("text", c or "-", "A")] for row in rows_of(as_text)]
    assert counts(analyze([header, *rows])) == COUNTS


@pytest.mark.parametrize("essay_has_a_column", [True, False])
def test_a_skipped_question_does_not_shift_the_others(analyze, quiz, essay_has_a_column):
    quiz.write_bytes(format_csv([QUIZ[0], ["Discuss."], *QUIZ[1:]]).encode())
    rows = [["words"] * essay_has_a_column + row[2:] for row in rows_of()]
    found = analyze([[f"Q{n + 1}" for n in range(len(rows[0]))], *rows])
    assert (counts(found), [item.number for item in found.items]) == (COUNTS, [2, 3, 4])


def test_one_workbook_for_questions_and_answers(tmp_path):
    book = Workbook()
    for tab, rows in ((book.active, QUIZ), (book.create_sheet("Class"), [HEADER, *rows_of()])):
        for row in rows:
            tab.append(row)
    book.save(tmp_path / "all.xlsx")
    assert counts(analyze_answers(tmp_path / "all.xlsx", quiz=tmp_path / "all.xlsx")) == COUNTS


def test_a_key_of_texts(analyze):
    found = analyze([HEADER, *rows_of(as_text)], key="paris,2,T")
    assert [item.p_correct.value for item in found.items] == [0.4, 0.6, 0.6]


@pytest.mark.parametrize("against", [{}, {"key": "1,1,1"}, {"key": "A,C,A"}])
def test_a_sheet_of_marks(analyze, against):
    found = analyze([HEADER, *rows_of(lambda at, c: str(int(c == "ACA"[at])))], **against)
    assert [(item.p_correct.value, item.options) for item in found.items] == [
        (p, ()) for p in (0.4, 0.6, 0.6)
    ]


def test_codes_for_a_blank_and_stray_marks(analyze):
    rows = [HEADER, *rows_of(as_number), ["a", "1", "9", "X", "1,2"]]
    found = analyze(rows, omitted=["x"])
    assert (counts(found), [item.blank for item in found.items]) == (COUNTS, [1, 1, 2])
    assert [(p.line, p.message) for p in found.problems] == [
        (7, "'1,2' is not an option of question 3.")
    ]


def test_a_second_attempt_is_pointed_out(analyze):
    assert "row 7" in analyze([HEADER, *rows_of(), rows_of()[0]]).notes[0]


@pytest.mark.parametrize(
    ("rows", "against", "cause"),
    [
        ([HEADER, *rows_of()], {"key": "A,C"}, r"3 columns of answers \(Q1 to Q3\).* 2 questions"),
        ([HEADER, *rows_of(as_text)], {"key": "A,C,A"}, "class.csv:2: 'PARIS'.*give --quiz"),
        ([HEADER, *rows_of()], {"key": "Paris,C,A"}, "not an option of question 1"),
        (
            [HEADER, ["x", "1", "A", "2", "A"], ["y", "2", "Rome", "2", "B"]],
            {},
            "could mean option B or C",
        ),
        ([HEADER, *rows_of(lambda _, c: str("ABC".index(c)))], {}, "from 0"),
        ([HEADER, ["Doe", "J", "1", "A", "C", "A"]], {}, "class.csv:2: .*more cells"),
        ([HEADER], {}, "holds no answers"),
        ([], {}, "is empty"),
        ([HEADER, *rows_of()], {"key": "A,,C"}, "empty entry"),
    ],
)
def test_what_could_give_wrong_marks_is_refused(analyze, rows, against, cause):
    with pytest.raises(PracticumError, match=cause):
        analyze(rows, **against)


def test_misconceptions_and_the_authors_prediction(analyze):
    found = analyze([HEADER, *rows_of()])
    (held,) = found.misconceptions
    assert (held.text, held.questions, held.students, held.repeatedly) == (
        "Takes the middle",
        (1, 2),
        2,
        1,
    )
    assert [item.prediction and item.prediction.source for item in found.items] == [
        "author",
        None,
        None,
    ]


def test_saved_classes_add_up_and_count_once(analyze, quiz):
    first = analyze([HEADER, *rows_of()])
    saved = save_answers(first, quiz, "period 1")
    save_answers(analyze([HEADER, *rows_of()[::-1]]), quiz, "a renamed copy")
    assert analyze([HEADER, *rows_of()]).items[0].prediction.source == "author"
    second = analyze([HEADER, *rows_of(choices=["AAA"] * 3)])
    assert second.items[0].prediction.label == "earlier real answers (5 students)"
    with pytest.raises(PracticumError, match="already saved"):
        save_answers(second, quiz, "a renamed copy")
    save_answers(second, quiz, "period 2")
    observed = read_quiz(quiz).questions[0].observed
    assert (observed.rates, observed.sample_size) == ((5 / 8, 2 / 8, 1 / 8), 8)
    assert "Núñez" not in saved.read_text("utf-8")


def test_saved_answers_follow_reordered_options_but_not_new_wording(analyze, quiz):
    save_answers(analyze([HEADER, *rows_of()]), quiz, "class")
    edited = [QUIZ[0], [QUIZ[1][0], "Oslo", "Rome", "Paris", "B"], ["Reworded?", *QUIZ[2][1:]]]
    quiz.write_bytes(format_csv(edited).encode())
    moved, reworded = read_quiz(quiz).questions
    assert (moved.observed.rates, reworded.observed) == ((0.2, 0.4, 0.4), None)


@pytest.mark.parametrize("version", [1, 2])
def test_the_saved_format_still_opens(quiz, version):
    sample = Path(__file__).parents[1] / "formats" / f"quiz-v{version}.observed.json"
    quiz.with_name("quiz.observed.json").write_bytes(sample.read_bytes())
    assert read_quiz(quiz).questions[0].observed.rates == (0.4, 0.4, 0.2)


@pytest.mark.parametrize("choices", [["ACA"], ["ACA"] * 300, ["ACA", "BBB"] * 150])
def test_classes_with_nothing_to_measure_give_valid_json(analyze, choices):
    with np.errstate(all="raise", under="ignore"):
        found = analyze([HEADER, *rows_of(choices=choices)])
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["two_pl"] is None
