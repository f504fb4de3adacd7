"""Every kind of question, in every format that can hold it."""

import base64
import io
import zipfile
from pathlib import Path

import docx
import pytest
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from practicum.quiz import Quiz, check_quiz, read_quiz
from practicum.quiz.formats.markup import from_html
from practicum.quiz.questions import kinds
from practicum.quiz.questions.marking import mark
from practicum.quiz.questions.numbers import parse_accepted
from practicum.quiz.reports.formatting import PageText
from practicum.support.errors import PracticumError

CASES = Path(__file__).parents[1] / "fixtures" / "quiz"
DOT = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
EXPECTED = [
    ("single answer", "Fish?", "Cod"),
    ("multi-select", "Metals?", "Iron, Zinc"),
    ("numeric", "Pi?", "3.14 ± 0.01"),
    ("short answer", "Capital?", "Paris"),
    ("matching", "Match.", "Kitten; Puppy"),
]


def moodle(kind, text, body):
    stem = f'<questiontext format="html"><text>{text}</text></questiontext>'
    return f'<question type="{kind}">{stem}{body}</question>'


def answers(**fractions):
    return "".join(
        f'<answer fraction="{f}"><text>{a}</text></answer>' for a, f in fractions.items()
    )


PAIRS = "<subquestion><text>{}</text><answer><text>{}</text></answer></subquestion>" * 2
FILES = {
    "q.gift": """Fish?{~Cow =Cod}\n\nMetals?{~%50%Iron ~%-50%Salt ~%50%Zinc}\n\nPi?{#3.14:0.01}\n
Capital?{=Paris =%50%Pariss}\n\nMatch.{=Cat -> Kitten =Dog -> Puppy}""",
    "q.xml": "<quiz>"
    + moodle("multichoice", "Fish?", answers(Cow=0, Cod=100))
    + moodle(
        "multichoice", "Metals?", "<single>false</single>" + answers(Iron=50, Salt=-50, Zinc=50)
    )
    + moodle(
        "numerical",
        "Pi?",
        '<answer fraction="100"><text>3,14</text><tolerance>0.01</tolerance></answer>',
    )
    + moodle("shortanswer", "Capital?", answers(Paris=100))
    + moodle("matching", "Match.", PAIRS.format("Cat", "Kitten", "Dog", "Puppy"))
    + "</quiz>",
    "blackboard.txt": "MC\tFish?\tCow\tincorrect\tCod\tCorrect\t\t\n"
    "MA\tMetals?\tIron\tcorrect\tSalt\tincorrect\tZinc\tcorrect\n"
    "NUM\tPi?\t3.14\t0.01\nFIB\tCapital?\tParis\nMAT\tMatch.\tCat\tKitten\tDog\tPuppy",
    "starred.txt": """Quiz title: Mixed\n\n1. Fish?\na) Cow\n... No fins.\n*b) Cod\n
2. Metals?\n[*] Iron\n[ ] Salt\n[*] Zinc\n\n3. Pi?\n=  3.14 +- 0.01\n
Points: 2\n4. Capital?\n*  Paris\n
Type: MT\n5. Match.\na. Cat = Kitten\nb. Dog = Puppy""",
    "q.md": """# Mixed\n\n## Fish?\n\n- [ ] Cow\n- [x] Cod\n\nA cow has no fins.\n
## Metals?\n\n- A. Iron\n- B. Salt\n- C. Zinc\n
<details><summary>Answer</summary>\nCorrect answer: A, C\n</details>\n
## Pi?\n\n**Answer:** 3.14 ± 0.01\n\n## Capital?\n\nAnswer: Paris\n
## Match.\n\nA. Cat -> Kitten\nB. Dog -> Puppy""",
    "q.csv": """Question,Type,A,B,C,Answer,Tolerance\nFish?,,Cow,Cod,,B\nMetals?,,Iron,Salt,Zinc,AC
Pi?,,,,,3.14,0.01\nCapital?,,,,,Paris\nMatch.,Matching,Cat = Kitten,Dog = Puppy""",
    "q.yaml": """- {text: Fish?, options: [Cow, Cod], key: Cod}
- {text: Metals?, options: [Iron, Salt, Zinc], key: [Iron, Zinc]}
- {text: Pi?, answer: 3.14 +- 0.01}\n- {text: Capital?, answer: [Paris, Lutetia]}
- {text: Match., pairs: {Cat: Kitten, Dog: Puppy}}""",
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content):
        (tmp_path / name).write_text(content, "utf-8")
        return read_quiz(tmp_path / name)

    return write_and_read


def essence(quiz):
    assert not quiz.problems
    return [(q.kind, q.text, kinds.right_answer(q)) for q in quiz.questions]


def flaws(quiz):
    check = check_quiz(quiz)
    return [(f.rule, f.priority.name) for q in (*check.questions, check) for f in q.findings]


@pytest.mark.parametrize("name", FILES)
def test_each_kind_in_each_format(read, name):
    assert essence(read(name, FILES[name])) == EXPECTED


def qti1(kind, offered, right):
    """Each response offers the same options, and has one right."""
    text = "<material><mattext>{}</mattext></material>".format
    labels = "".join(f'<response_label ident="{o}">{text(o)}</response_label>' for o in offered)
    asked = "".join(
        f'<response_lid ident="{name}">{text(name)}<render_choice>{labels}</render_choice>'
        "</response_lid>"
        for name in right
    )
    tests = "".join(
        f'<respcondition><varequal respident="{name}">{answer}</varequal><setvar>50</setvar>'
        "</respcondition>"
        for name, answer in right.items()
    )
    field = f"<fieldlabel>question_type</fieldlabel><fieldentry>{kind}_question</fieldentry>"
    return (
        f"<questestinterop><item><qtimetadatafield>{field}</qtimetadatafield><presentation>"
        f"{text('Fill in.')}{asked}</presentation>{tests}</item></questestinterop>"
    )


def qti2(interaction, *right):
    values = "".join(f"<value>{value}</value>" for value in right)
    choices = '<simpleChoice identifier="{0}">{0}</simpleChoice>'.format
    return (
        f'<assessmentItem><responseDeclaration identifier="R"><correctResponse>{values}'
        f"</correctResponse></responseDeclaration><itemBody>Fill in.<{interaction} "
        f'responseIdentifier="R">{"".join(map(choices, "abxy"))}</{interaction}></itemBody>'
        "</assessmentItem>"
    )


DROP_DOWN = "".join(f"<selectoption><text>{o}</text><group>1</group></selectoption>" for o in "xyz")
STATEMENTS = "".join(
    f'<row number="{n}"><optiontext><text>s{n}</text></optiontext></row>'
    f'<column number="{n}"><responsetext><text>{word}</text></responsetext></column>'
    f'<weight rownumber="{n}" columnnumber="{3 - n}"><value>1</value></weight>'
    for n, word in ((1, "x"), (2, "y"))
)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (f"<quiz>{moodle('gapselect', '[[2]] and [[1]]', DROP_DOWN)}</quiz>", "several blanks"),
        (f"<quiz>{moodle('mtf', 'Judge.', STATEMENTS)}</quiz>", "several blanks"),
        (f"<quiz>{moodle('ordering', 'Sort.', answers(x=2, y=1))}</quiz>", "ordering"),
        (qti1("matching", "xyz", {"a": "y", "b": "x"}), "matching"),
        (qti1("multiple_dropdowns", "xyz", {"a": "y", "b": "x"}), "several blanks"),
        (qti2("orderInteraction", "y", "x"), "ordering"),
        (qti2("matchInteraction", "a y", "b x"), "matching"),
        ("FIB_PLUS\t[a] and [b]\ta\ty\t\tb\tx", "several blanks"),
    ],
    ids=range(8),
)
def test_each_part_of_a_question_gets_its_own_key(read, content, kind):
    (question,) = read("q.xml" if content[0] == "<" else "q.txt", content).questions
    assert (question.kind, question.key) == (kind, "y; x")


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("same-options.xml", "A"),
        ("same-question.xml", "AB"),
        ("shuffled.xml", "A" * 8),
        ("tilde-equals.gift", "B"),
        ("kahoot.xlsx", "CA"),
        ("kahoot-spare-rows.xlsx", "AB"),
        ("plain-text.txt", "AA"),
    ],
)
def test_sound_files_are_read_and_not_flagged(name, keys):
    quiz = read_quiz(CASES / name)
    assert ("".join(q.key for q in quiz.questions), quiz.problems, flaws(quiz)) == (keys, (), [])


@pytest.mark.parametrize(
    "text",
    [
        "1. Fish?\nA. Cow\nB. Cod *\nC. Cat",
        "Q1: Fish?\n(a) Cow   (b) Cod   (c) Cat\nAns: (b) Cod",
        "Unit test\n\nFish?\nA) Cow\nB) Cod ✓\nC) Cat",
        "**1. Fish?**\n\nA. Cow\n**B. Cod**\nC. Cat",
        "1) Fish?\n- Cow\n- Cod (correct)\n- Cat",
        "1. Use a pen.\n2. Sit still.\n\n1. Fish?\na. Cow\nb. Cod\nc. Cat\n\nAnswer key\n1. B",
        "1. Fish?\nA. Cow\nB. Cod\nC. Cat\nAnswer: B\nExplanation:\nA. is a mammal\nB. swims",
    ],
)
def test_the_ways_in_which_people_mark_a_key(read, text):
    quiz = read("q.md", text)
    assert [(q.text.strip("*"), q.options, q.key) for q in quiz.questions] == [
        ("Fish?", ("Cow", "Cod", "Cat"), "B")
    ]
    assert not quiz.problems + quiz.skipped


def test_lists_and_code_in_a_question_stay_in_it(read):
    code = "```\nif x:\n    a) = 1\n```"
    text = (
        f"1. Which hold?\n1. One\n2. Two\nA. Both\n*B. None\n2. What prints?\n{code}\n*a) 1\nb) 2"
    )
    first, second = read("q.txt", text).questions
    assert (first.text, second.text) == ("Which hold?\n1. One\n2. Two", f"What prints?\n{code}")


def test_numbered_steps_inside_an_option_stay_in_it(read):
    text = "## Q1. How?\n- [ ] So:\n1. Cut\n2. Fold\n- [x] Or so\n## Q2. Why?\n- [x] a\n- [ ] b"
    assert [q.options[0] for q in read("q.md", text).questions] == ["So:\n1. Cut\n2. Fold", "a"]


def test_an_option_that_combines_answers_is_one_key(read):
    assert (
        flaws(read("q.gift", "Which are metals? (Choose two.){=Iron and zinc ~Tin and salt}")) == []
    )


def test_a_mark_and_an_answer_line_that_disagree(read):
    (problem,) = read("q.txt", "1. Fish?\n*a) Cow\nb) Cod\nAnswer: B").problems
    assert "disagree" in problem.message


def test_cloze(read):
    text = "{2:MC:Rome~=Paris#Yes} lies on the {1:SA:=Seine~%50%Sein*}, {1:NM:=35:5} m up."
    (question,) = read("q.xml", f"<quiz>{moodle('cloze', text, '')}</quiz>").questions
    assert question.text == "_____ lies on the _____, _____ m up."
    assert mark(question, "part 1: Paris; part 2: seinn; part 3: 41").credit == 2.5 / 4


def test_word(tmp_path):
    document = docx.Document()
    document.add_heading("Unit 3")
    stem = document.add_paragraph("What is CO", style="List Number")
    stem.add_run("2").font.subscript = True
    namespace = 'xmlns="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    half = "<f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f>"
    stem._p.append(parse_xml(f"<oMath {namespace}>{half}</oMath>"))
    document.add_picture(io.BytesIO(DOT))
    document.add_table(1, 2).cell(0, 1).text = "44 g"
    document.add_paragraph("a) A metal")
    document.add_paragraph().add_run("b) A gas").font.highlight_color = WD_COLOR_INDEX.YELLOW
    document.add_paragraph("Fish?", style="List Number")
    for cell, text in zip(
        document.add_table(1, 2).rows[0].cells, ["A. Cod", "B. Cow"], strict=True
    ):
        cell.text = text
    document.add_paragraph("Answer: A")
    document.save(tmp_path / "q.docx")
    gas, fish = read_quiz(tmp_path / "q.docx").questions
    assert (gas.options, gas.key, fish.options, fish.key) == (
        ("A metal", "A gas"),
        "B",
        ("Cod", "Cow"),
        "A",
    )
    for part in ("<sub>2</sub>", "<mfrac>", 'src="data:image/png', "<td>44 g</td>"):
        assert part in PageText()(gas.text)


def test_raised_letters_in_excel_tell_options_apart(tmp_path):
    with Workbook(tmp_path / "q.xlsx") as book:
        tab = book.add_worksheet()
        tab.write_row(0, 0, ["Question", "A", "B", "Answer"])
        tab.write_row(1, 0, ["Which is nine?", "", "32", "A"])
        tab.write_rich_string(1, 1, "3", book.add_format({"font_script": 1}), "2")
    assert flaws(read_quiz(tmp_path / "q.xlsx")) == []


def test_a_canvas_export_with_a_picture_and_shuffling(tmp_path):
    item = """<item><presentation><material><mattext texttype="text/html">
      &lt;img src="$IMS-CC-FILEBASE$/My%20files/dot.png?x=1"&gt; Size?</mattext></material>
      <response_str><render_fib fibtype="Decimal"/></response_str></presentation><resprocessing>
      <respcondition><conditionvar><vargte>1</vargte><varlte>2</varlte></conditionvar>
      <setvar action="Set">100</setvar></respcondition></resprocessing></item>"""
    with zipfile.ZipFile(tmp_path / "q.zip", "w") as archive:
        archive.writestr("g1/g1.xml", f"<questestinterop>{item}</questestinterop>")
        archive.writestr(
            "g1/assessment_meta.xml", "<quiz><shuffle_answers>true</shuffle_answers></quiz>"
        )
        archive.writestr("web_resources/My files/dot.png", DOT)
    (question,) = read_quiz(tmp_path / "q.zip").questions
    assert (question.key, question.is_shuffled) == ("1 to 2", True)
    assert "data:image/png" in PageText()(question.text)


def test_only_pictures_in_the_quizs_own_folder_are_shown(read, tmp_path):
    (tmp_path / "quiz").mkdir()
    for name in ("quiz/in.png", "out.png"):
        (tmp_path / name).write_bytes(DOT)
    (question,) = read("quiz/q.md", "1. ![](in.png) ![](../out.png)\n*a) x\nb) y").questions
    html = PageText()(question.text)
    assert (html.count("<img"), html.count("not in the file: out.png")) == (1, 1)


def test_markup_in_a_question_can_neither_run_nor_load():
    html = PageText()(
        from_html(
            '<u onclick="x()" id="q1" style="color:red;position:fixed">a</u><script>x()</script>'
            '<img src="https://example.org/a.png" onerror="x()"><a href="javascript:x()">b</a>'
            '<td style="background:url(https://example.org/)">c</td></div></article><style>*{}</style>'
            r"\(\text{<script>x()</script>}\) \(\href{javascript:x()}{d}\) \(\def\a{\a}\a\)"
        )
    )
    assert '<u style="color:red">a</u>' in html
    for unsafe in ("onclick", "<script", "example.org", "href=", "id=", "<style", "</article"):
        assert unsafe not in html


@pytest.mark.parametrize(
    ("gift", "rule", "priority"),
    [
        ("Metals?{~%50%Iron ~Salt ~%50%Zinc}", "tick-everything", "HIGH"),
        ("Metals?{~%40%Iron ~%-50%Salt ~%40%Zinc}", "short-of-full-marks", "HIGH"),
        ("Which are metals? (Choose two.){=Iron ~Salt ~Zinc}", "count-mismatch", "HIGH"),
        ("Metal?{=Iron ~Salt =Zinc}", "several-keys", "LOW"),
        ("Root of 2?{#1.41421}", "no-tolerance", "MEDIUM"),
        ("Half of 8?{#4:5}", "wide-tolerance", "MEDIUM"),
        ("Why?{=It is lighter than the water}", "long-typed-answer", "MEDIUM"),
        ("Half?{=0.5}", "number-as-text", "MEDIUM"),
        ("Match.{=Cat -> Kitten =Cat -> Puppy}", "duplicate-prompts", "HIGH"),
        ("Match.{=Cat -> Kitten =Dog -> Puppy}", "no-spare-answer", "LOW"),
        ("Half?{=0.5 ~1/2 ~2}", "duplicate-options", "MEDIUM"),
        ("Half?{=0.5 ~0.5 ~2}", "duplicate-options", "HIGH"),
    ],
)
def test_each_kinds_own_flaws(read, gift, rule, priority):
    assert flaws(read("q.gift", gift)) == [(rule, priority)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("<u>re</u>cord", "re<u>cord</u>"),
        ("x<sup>2</sup>", "x<sub>2</sub>"),
        ('<span style="color:red">ink</span>', '<span style="color:blue">ink</span>'),
        ("if x:<br>&nbsp;&nbsp;y", "if x:<br>y"),
        ('<img src="data:image/png;base64,AA">', '<img src="data:image/png;base64,BB">'),
    ],
)
def test_options_that_differ_only_in_formatting_are_different(one, other):
    def found(*options):
        question = kinds.choice("Which?", [(from_html(o), at == 0) for at, o in enumerate(options)])
        return flaws(Quiz("T", (question,)))

    assert (found(one, other), found(one, f"<p>{one}</p>")) == ([], [("duplicate-options", "HIGH")])


def test_variants_of_one_question_make_one_finding(read):
    variant = "A train covers {} km in an hour. What is its mean speed?{{={} km/h ~None of these}}"
    check = check_quiz(read("q.gift", "\n\n".join(variant.format(n, n) for n in range(40, 70))))
    ((flaw,),) = [q.findings for q in check.questions if q.findings]
    assert (flaw.rule, flaw.also) == ("all-or-none", tuple(range(2, 31)))


@pytest.mark.parametrize(
    ("answer", "credit"),
    [
        ("1250", 1),
        ("1,250", 1),
        ("1 250 m", 1),
        ("1.25e3", 1),
        ("2500/2", 1),
        ("-1250", 0),
        ("many", 0),
    ],
)
def test_a_number_as_students_type_it(answer, credit):
    assert mark(kinds.numeric("How far?", [(parse_accepted("1250"), 1)]), answer).credit == credit


@given(st.lists(st.booleans(), min_size=2, max_size=6).filter(any), st.data())
def test_a_multi_select_earns_full_marks_only_for_its_key(rights, data):
    question = kinds.ticked("Which?", [(f"it, {at}", right) for at, right in enumerate(rights)])
    ticks = data.draw(st.sets(st.sampled_from(range(len(rights))), min_size=1))
    by_text = mark(question, ", ".join(question.options[at] for at in ticks))
    assert by_text == mark(question, "".join(question.letters[at] for at in ticks))
    assert 0 <= by_text.credit <= 1
    assert (by_text.credit == 1) == (ticks == set(question.right_options))


PIECES = ["\n", "\n\n", "1. ", "2) ", "a) ", "*b) ", "- [x] ", "- ", "* ", "# ", "```", "Answer: ",
          "B", "Answers", "= 1", "**", "x", "\t", "MC\t", "NUM\t", "{1:MC:", "}",
          "Type: F"]  # fmt: skip


@given(st.sampled_from(["q.md", "q.txt", "q.gift"]), st.lists(st.sampled_from(PIECES), max_size=30))
def test_noise_gives_a_checked_quiz_or_a_clear_error(read, name, parts):
    try:
        quiz = read(name, "".join(parts))
    except PracticumError:
        return
    assert len(check_quiz(quiz).questions) == len(quiz.questions)


def paper(tmp_path, *lines):
    document = docx.Document()
    for line in lines:
        if isinstance(line, list):
            table = document.add_table(len(line), len(line[0]))
            for row, texts in zip(table.rows, line, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        else:
            document.add_paragraph().add_run(line).bold = line.startswith("Part")
    document.save(tmp_path / "q.docx")
    return read_quiz(tmp_path / "q.docx")


def test_a_word_table_keeps_its_cells(tmp_path):
    table = [["Iron", "7.9"], ["Lead", "11.3"]]
    (question,) = paper(tmp_path, "1. Densest?", table, "a) Iron", "*b) Lead").questions
    assert question.text == "Densest?\nIron 7.9\nLead 11.3"
    assert (question.text.source.count("<tr>"), question.text.source.count("<td>")) == (2, 4)


def test_a_star_may_follow_the_letter_where_that_is_the_habit(tmp_path):
    fish, ten = paper(
        tmp_path, "1. Fish?", "a) Cow", "b) *Cod", "2. Ten?", "a) 10*", "b) 9"
    ).questions
    assert (fish.options, fish.key) == (("Cow", "Cod"), "B")
    assert (ten.options, ten.key) == (("10", "9"), "A")
    (code,) = paper(tmp_path, "1. Address?", "a) *p", "b) &p", "Answer: B").questions
    assert (code.options, code.key) == (("*p", "&p"), "B")


def test_a_test_paper_with_sections_points_and_its_key_at_the_end(tmp_path):
    quiz = paper(
        tmp_path,
        *("Part A: True or false (2 points each)", "1. The Sun is a star."),
        *("Part B: Short answer", "Write on the line.", "2. Name H2O. (3 points)", "________"),
        *("3. Match them.", "a) Cat -> Kitten", "b) Dog -> Puppy", "4. Why does ice float?"),
        *("Answer key", "1. T", "2. water", "3. See above", "4. Answers will vary."),
    )
    assert [(q.text, q.kind, q.points) for q in quiz.questions] == [
        ("The Sun is a star.", "single answer", 2),
        ("Name H2O. (3 points)", "short answer", 3),
        ("Match them.", "matching", None),
    ]
    assert ([item.kind for item in quiz.skipped], quiz.problems) == (["essay"], ())


@pytest.mark.parametrize(
    "ending",
    [
        ("ANSWER KEY – Unit 3", "1. B", "2. 100", "3. A"),
        ("Answer Section", "1. ANS: B   PTS: 1", "2. ANS: 100   PTS: 1", "3. ANS: A   PTS: 1"),
        ("Answer key", [["Question", "Answer"], ["1", "B"], ["2", "100"], ["3", "A"]]),
        ("Answer key", [["1", "2", "3"], ["B", "100", "A"]]),
        ("Teacher's key", [["Question", "1", "2", "3"], ["Answer", "B", "100", "A"]]),
        ("Answers", [["#", "Unit", "Key"], ["1", "C", "B"], ["2", "C", "100"], ["3", "D", "A"]]),
    ],
)
def test_the_keys_at_the_end_may_be_a_list_or_a_table(tmp_path, ending):
    questions = ("1. Fish?", "a) Cow", "b) Cod", "2. Boils at?", "3. Gas?", "a) Air", "b) Ice")
    quiz = paper(tmp_path, "Unit 3 answer key", *questions, *ending)
    assert [question.key for question in quiz.questions] == ["B", "100", "A"]
    if isinstance(table := ending[-1], list):
        rows = ["| " + " | ".join(row) + " |" for row in table]
        rows.insert(1, "|---" * len(table[0]) + "|")
        (tmp_path / "q.md").write_text("\n".join([*questions, f"## {ending[0]}", *rows]))
        assert [q.key for q in read_quiz(tmp_path / "q.md").questions] == ["B", "100", "A"]


def test_an_instruction_that_speaks_of_the_key_does_not_end_the_questions(tmp_path):
    lines = ("1. Pi?", "Answer: 3.14", "Do not use the answer key", "2. Capital?", "Answer: Paris")
    assert [question.key for question in paper(tmp_path, *lines).questions] == ["3.14", "Paris"]


@pytest.mark.parametrize(("in_italics", "keys"), [(4, "B" * 6), (5, "B" * 11)])
def test_a_second_style_marks_keys_only_if_it_is_a_habit_too(tmp_path, in_italics, keys):
    document = docx.Document()
    for number, style in enumerate(["bold"] * 6 + ["italic"] * in_italics, 1):
        document.add_paragraph(f"{number}. Fish?")
        document.add_paragraph("a) Cow")
        setattr(document.add_paragraph().add_run("b) Cod"), style, True)
    document.save(tmp_path / "q.docx")
    assert "".join(q.key for q in read_quiz(tmp_path / "q.docx").questions) == keys
