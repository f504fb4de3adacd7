import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from practicum.quiz.formats import read_quiz
from practicum.quiz.formats.markup import from_html
from practicum.support.errors import PracticumError
from practicum.support.tables import format_csv

ROWS = [
    ["Question", "A", "B", "C", "Answer"],
    ["Which drink, if any, is made from café beans?", "Tea", "Coffee", "Milk", "B"],
    ["What is half of 3?", "1,5", "2", "6", "A"],
]
QUESTIONS = [(row[0], tuple(row[1:4]), row[4]) for row in ROWS[1:]]


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_quiz(tmp_path / name)

    return write_and_read


def essence(quiz):
    return [(q.text, q.options, q.key) for q in quiz.questions]


def keys(quiz):
    return "".join(question.key for question in quiz.questions)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(("name", "separator"), [("q.csv", ","), ("q.CSV", ";"), ("q.txt", "\t")])
def test_a_sheet_as_people_save_it(read, name, separator, encoding):
    header = [" QUESTION ", "option_a", "Option B", "choice c", "Correct Answer"]
    rows = [["Unit 3, quiz"], [], header, [*ROWS[1][:4], "b "], [""] * 5, ROWS[2]]
    quiz = read(name, format_csv(rows, separator).encode(encoding))
    assert essence(quiz) == QUESTIONS
    assert [question.place.line for question in quiz.questions] == [4, 6]
    assert not quiz.problems


def test_a_workbook_reads_as_it_was_typed(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    tab = book.create_sheet("Bank")
    for row in [*ROWS, ["Ice floats.", True, False, None, True], ["A quarter?", 0.25, 4.0, 1, "A"]]:
        tab.append(row)
    tab["B5"].number_format = "0%"
    tab["H2"] = "a note in the margin"
    book.save(tmp_path / "bank.xlsx")
    quiz = read_quiz(tmp_path / "bank.xlsx")
    typed = [("Ice floats.", ("True", "False"), "A"), ("A quarter?", ("25%", "4", "1"), "A")]
    assert essence(quiz) == QUESTIONS + typed
    assert quiz.skipped[0].place.file.endswith("[Sheet]")


def test_bad_and_other_rows_are_listed_and_keep_their_numbers(read):
    quiz = read(
        "q.csv",
        "Question,A,B,C,Answer,Difficulty\n"
        "No such key,x,y,z,F\n"
        "Explain tides.,,,,\n"
        'Pick two,x,y,z,"A, C"\n'
        "Ice floats.,,,,true,3\n"
        "Slipped, badly,x,y,z,A,easy\n"
        "Sound,x,y,,y,hard\n",
    )
    assert [(q.number, q.key) for q in quiz.questions] == [(3, "A, C"), (4, "A"), (6, "B")]
    assert quiz.item_count == 6
    assert [(item.place.line, item.kind) for item in quiz.skipped] == [(3, "no options")]
    assert [problem.line for problem in quiz.problems] == [2, 5, 6]


@pytest.mark.parametrize(("other_key", "expected"), [("3", "CB"), ("30", "CC"), ("C", "C")])
def test_a_numeric_key_is_read_by_the_habit_of_the_sheet(read, other_key, expected):
    quiz = read("q.csv", f"Question,1,2,3,Key\nFirst?,10,20,30,{other_key}\nSecond?,4,3,2,2\n")
    assert keys(quiz) == expected
    assert [p.message for p in quiz.problems] == ["The key '2' could mean B or C."] * (
        other_key == "C"
    )


def test_right_answer_and_distractor_columns(read):
    quiz = read("q.csv", "Question,Correct answer,Distractor 1,Distractor 2\nBlood type?,B,O,A\n")
    assert essence(quiz) == [("Blood type?", ("A", "B", "O"), "B")]


def test_notes_in_a_sheet(read):
    quiz = read(
        "q.csv",
        "ID,Question,A,B,Key,Grade,Difficulty,Misconception B\n"
        "t1,Q?,x,y,A,5th,70% right,Mixes up\n",
    )
    (question,) = quiz.questions
    assert (question.id, question.grade, question.difficulty) == ("t1", 5, 0.3)
    assert question.misconceptions == (None, "Mixes up")


def test_yaml_keeps_scalars_as_typed_and_goes_on_past_faults(read):
    quiz = read(
        "q.yaml",
        """title: Bank
grade: 6
questions:
  - {text: First, options: [yes, no, 1.50, null], key: no, dificulty: easy}
  - {text: Twice keyed, options: [x, y], key: A, key: B}
  - question: Marked
    choices: [{text: x, misconception: Why x}, {text: y, correct: true}]
  - just words
""",
    )
    assert essence(quiz) == [
        ("First", ("yes", "no", "1.50", "null"), "B"),
        ("Marked", ("x", "y"), "B"),
    ]
    assert (quiz.title, quiz.questions[0].grade) == ("Bank", 6)
    assert quiz.questions[1].misconceptions == ("Why x", None)
    assert sorted(problem.line for problem in quiz.problems) == [4, 5, 8]


@pytest.mark.parametrize(("answers", "expected"), [((0, 1), "AB"), ((3, 1), "CA"), ((1, 2), "")])
def test_json_numbers_are_positions_only_when_the_file_shows_where_they_start(
    read, answers, expected
):
    entries = [{"question": "Q?", "choices": ["x", "y", "z"], "answer": at} for at in answers]
    assert keys(read("q.json", json.dumps(entries))) == expected


def test_json_lines_with_real_rates_and_a_broken_line(read):
    entry = {
        "text": "Q?",
        "options": ["x", "y"],
        "key": "B",
        "option_rates": [0.25, 0.75],
        "n": None,
    }
    quiz = read("q.jsonl", f'{{"text": \n\n{json.dumps(entry)}\r\n')
    assert quiz.questions[0].observed.rates == (0.25, 0.75)
    assert (quiz.questions[0].place.line, quiz.problems[0].line) == (3, 1)


def test_gift(read):
    quiz = read(
        "bank.txt",
        "$CATEGORY: top\n// note\n::Sum::Is 1 \\= 1 <b>?{\n=Yes#well done\n\n~%50%Nearly ~No\n}\n\n"
        "Ice {~sinks =floats} in water.\n\nUnclosed {=a ~b\n\nDiscuss.{}\n\n"
        "[html]<p>Which is <b>not</b> x<sup>2</sup>?</p>{F}\n",
    )
    assert essence(quiz) == [
        ("Is 1 = 1 <b>?", ("Yes", "Nearly", "No"), "A"),
        ("Ice _____ in water.", ("sinks", "floats"), "B"),
        ("Which is NOT x^2?", ("True", "False"), "B"),
    ]
    assert (quiz.problems[0].line, quiz.skipped[0].kind) == (11, "essay")


def test_aiken(read):
    quiz = read(
        "bank.txt", "1. Which type?\r\na. B\r\nb. A\r\nAnswer: b\r\n\r\nUnfinished\nA) x\nB) y\n"
    )
    assert essence(quiz) == [("Which type?", ("B", "A"), "B")]
    assert quiz.problems[0].line == 6


def canvas_item(kind, text):
    labels = "".join(
        f'<response_label ident="{name}"><mattext>{name}</mattext></response_label>'
        for name in "xy"
    )
    return f"""<item title="Question"><itemmetadata><qtimetadata><qtimetadatafield>
      <fieldlabel>question_type</fieldlabel><fieldentry>{kind}_question</fieldentry>
      </qtimetadatafield></qtimetadata></itemmetadata><presentation><material>
      <mattext texttype="text/html">&lt;p&gt;{text}&lt;/p&gt;</mattext></material>
      <response_lid><render_choice>{labels}</render_choice></response_lid></presentation>
      <resprocessing><respcondition><conditionvar><varequal>x</varequal></conditionvar>
      <displayfeedback/></respcondition><respcondition><conditionvar><varequal>y</varequal>
      </conditionvar><setvar action="Set">100</setvar></respcondition></resprocessing></item>"""


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_canvas_export(tmp_path):
    items = canvas_item("essay", "Discuss") + canvas_item("multiple_choice", "One")
    members = {
        "imsmanifest.xml": '<manifest><resource href="g1/g1.xml"/></manifest>',
        "g1/assessment_meta.xml": "<quiz><title>Week 1</title></quiz>",
        "g1/g1.xml": f'<questestinterop><assessment title="Week 1">{items}</assessment>'
        "</questestinterop>",
        "__MACOSX/g1/._g1.xml": b"\0\5",
    }
    quiz = read_quiz(write_zip(tmp_path / "export.zip", members))
    assert essence(quiz) == [("One", ("x", "y"), "B")]
    assert (quiz.title, quiz.questions[0].number, quiz.problems) == ("Week 1", 2, ())
    assert quiz.skipped[0].kind == "essay"


def test_a_qti_2_package_follows_its_test_and_survives_a_broken_item(tmp_path):
    item = """<assessmentItem><responseDeclaration identifier="R"><correctResponse><value>b</value>
      </correctResponse></responseDeclaration><itemBody><choiceInteraction responseIdentifier="R">
      <prompt>{}</prompt><simpleChoice identifier="a">x<feedbackInline>No</feedbackInline>
      </simpleChoice><simpleChoice identifier="b">y &lt; z</simpleChoice></choiceInteraction>
      </itemBody></assessmentItem>"""
    test = '<t><assessmentItemRef href="../b.xml"/><assessmentItemRef href="../a.xml"/></t>'
    members = {
        "a.xml": item.format("Last"),
        "b.xml": item.format("First"),
        "c.xml": "<a",
        "t/t.xml": test,
    }
    quiz = read_quiz(write_zip(tmp_path / "items.zip", members))
    assert essence(quiz) == [(text, ("x", "y < z"), "B") for text in ("First", "Last")]
    assert quiz.problems[0].file.endswith("c.xml")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "q.xml",
            '<!DOCTYPE quiz [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><quiz>&b;</quiz>',
            "entities",
        ),
        ("q.xml", '<!DOCTYPE quiz [<!ENTITY a SYSTEM "other.txt">]><quiz>&a;</quiz>', "entities"),
        ("q.xml", "<a>" * 200, "nested"),
        ("q.xml", "<quiz>\n<question></quiz>", r"q.xml:2: .*well-formed"),
        ("q.xml", "<html/>", "not questions"),
        ("q.xlsx", "text", "not a ZIP"),
        ("q.xls", "", "Save it as .xlsx"),
        ("q.csv", "Question,A,B\nQ?,x,y", "No column gives the right answer"),
        ("q.csv", "", "no header row"),
        ("q.txt", "Dear parents,", "no known question format"),
        ("q.gift", "// nothing", "holds no questions"),
    ],
)
def test_unusable_files_name_the_cause(read, name, content, cause):
    with pytest.raises(PracticumError, match=cause):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "unit", "count", "cause"),
    [("q.zip", b"<a/>", 3_000_001, "XML tags"), ("q.xlsx", b" " * 1024, 101 * 1024, "expands to")],
    ids=["tags", "bytes"],
)
def test_oversized_archives_are_refused(tmp_path, name, unit, count, cause):
    with pytest.raises(PracticumError, match=cause):
        read_quiz(write_zip(tmp_path / name, {"a.xml": unit * count}))


def test_entities_in_a_workbook_are_refused(tmp_path):
    book = Workbook()
    book.active.append(ROWS[0])
    book.save(tmp_path / "sound.xlsx")
    with zipfile.ZipFile(tmp_path / "sound.xlsx") as sound:
        members = {name: sound.read(name) for name in sound.namelist()}
    tab = "xl/worksheets/sheet1.xml"
    members[tab] = (
        b'<!DOCTYPE w [<!ENTITY a "a">]>' + members[tab][members[tab].index(b"<worksheet") :]
    )
    with pytest.raises(PracticumError, match="Entities"):
        read_quiz(write_zip(tmp_path / "q.xlsx", members))


def test_a_less_than_sign_in_html_stays_text():
    assert from_html('<p>Is x<y?</p><!--<v>--><img alt="a<b">') == "Is x<y?\n[IMAGE: a<b]"


@given(st.text("ab ~=#{}:\\%", min_size=1).map(lambda text: " ".join(text.split())).filter(bool))
def test_any_escaped_gift_text_is_read_back(read, text):
    escaped = "".join(f"\\{mark}" if mark in "~=#{}:\\" else mark for mark in text)
    assert essence(read("q.gift", f"{escaped}{{~x ={escaped}}}")) == [(text, ("x", text), "B")]


@given(
    st.sampled_from(["q.gift", "q.aiken", "q.csv", "q.yaml", "q.jsonl"]),
    st.lists(
        st.sampled_from(
            [
                *'\n\n{}[]=~#,:" -A1²',
                "A) x",
                "ANSWER:",
                "text",
                "options",
                "key",
                "Question,A,B,Key\n",
            ]
        )
    ),
)
def test_noise_gives_a_quiz_or_a_clear_error(read, name, parts):
    try:
        quiz = read(name, "".join(parts))
    except PracticumError:
        return
    assert quiz.questions or quiz.skipped or quiz.problems


def test_two_key_columns_that_disagree_are_reported(read):
    rows = ["Question,A,B,Key,Solution", "Sky?,Red,Blue,A,B", "Sun?,Hot,Cold,A,Hot"]
    quiz = read("q.csv", "\n".join([*rows, "Sea?,Dry,Wet,B,It is made of water"]))
    assert keys(quiz) == "AB"
    assert [(problem.line, problem.message) for problem in quiz.problems] == [
        (2, "Two columns give different right answers.")
    ]
