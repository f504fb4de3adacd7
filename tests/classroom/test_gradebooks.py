import pytest

from practicum.classroom.gradebook.export import Export
from practicum.classroom.gradebook.upload import Change, upload_file
from practicum.classroom.matching import check_fit, match
from practicum.classroom.results import HandIn
from practicum.classroom.roster import read_roster
from practicum.support.errors import PracticumError

# An export, and what is to be uploaded once Zoë has three quarters of the column's points.
EXPORTS = {
    "canvas": (
        """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Lab 3 quiz (5),Lab 3: Tools (12),Final Score\r
,,,,,,,Manual Posting,\r
    Points Possible,,,,,,5.00,10.00,(read only)\r
"O'Neil, Zoë",41,007,-zoe,=A,Ill,3.00,,60.00\r
"Lee, Ann",42,41,ann,=A,,,9.00,\r
""",
        """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 3: Tools (12)
"O'Neil, Zoë",41,007,-zoe,'=A,7.5
""",
    ),
    "canvas with decimal commas": (
        "Student;ID;Section;A shop assistant (12)\n    Mögliche Punkte;;;3,00\nZoë;41;A;1,00\n",
        "Student;ID;Section;A shop assistant (12)\nZoë;41;A;2,25\n",
    ),
    "canvas with tabs and no section": (
        "Student\tID\tlab03 (1)\nPoints Possible\t\t6.00\nZoë\t41",
        "Student,ID,Section,lab03 (1)\nZoë,41,,4.5\n",
    ),
    "blackboard": (
        """\
"Last Name","First Name","Username","Quiz [Total Pts: 1] |5","Lab 3 [Total Pts: 100 Score] |6"
"O'Neil","Zoë","41","1","Needs Grading"
""",
        "Last Name,First Name,Username,Lab 3 [Total Pts: 100 Score] |6\nO'Neil,Zoë,41,75\n",
    ),
    "moodle": (
        """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 40","Ann Lee",Submitted,,20.00,-,"Two
lines, ""quoted""."
"Participant 41","Zoë O'Neil",Submitted,,20.00,-,
""",
        "Identifier,Full name,Grade,Last modified (grade)\nParticipant 41,Zoë O'Neil,15,-\n",
    ),
    "moodle in German": (
        """\
ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Zuletzt geändert (Bewertung)"
Teilnehmer/in41,"Zoë O'Neil",zoe@example.org,Abgegeben,,"10,00",-
""",
        'ID,Bewertung,Zuletzt geändert (Bewertung)\nTeilnehmer/in41,"7,5",-\n',
    ),
    "brightspace": (
        "Username,Last Name,First Name,Lab 3 Points Grade <Numeric MaxPoints:8 Weight:10>,"
        "Lab 30 Points Grade <Numeric MaxPoints:1>,End-of-Line Indicator\n#zo,O'Neil,Zoë,,1,#\n",
        "Username,Lab 3 Points Grade,End-of-Line Indicator\n#zo,6,#\n",
    ),
}


def open_book(tmp_path, content, **options):
    path = tmp_path / "export.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Export(path, ["lab03", "A shop assistant"], **options)


def rows_for(book, layout, *ids, name="", roster=None):
    """The row of each submission that has one, and why the others have none."""
    hand_ins = [HandIn(id=student, name=name, layout=layout) for student in ids]
    students, unmatched = match(hand_ins, book.class_list, roster)
    return {s.submission.id: s.person.row for s in students if s.submission and s.person}, unmatched


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("kind", EXPORTS)
def test_the_upload_holds_who_and_their_mark_and_no_more(tmp_path, kind, encoding):
    export, upload = EXPORTS[kind]
    book = open_book(tmp_path, export.encode(encoding))
    row = rows_for(book, kind.split()[0], "41", name="Zoë ONeil")[0]["41"]
    written = upload_file(book, {row: Change(0.75 * book.maximum())})
    assert written.decode("utf-8-sig").splitlines() == upload.splitlines()


def test_a_folder_is_matched_exactly_or_not_at_all(tmp_path):
    book = open_book(
        tmp_path,
        "First name,Last name,ID number,Email address,Assignment: Lab 3 (Real)\n"
        "Zoë,O'Neil,1,zoe@example.org,-\nAnn,Lee,2,a1@example.org,-\nAnn,Lee,3,a2@example.org,-\n"
        "Bo,Ek,4,bo@example.org,-\nCy,Ng,5,cy@example.org,-\nJosé,Paz,6,jp@example.org,-\n",
    )
    ids = ["zoë-o-neil", "ann-lee", "A2", "bo-ek", "lab03-bo-ek-submission (1)", "5", "jose-paz"]
    rows, unmatched = rows_for(book, "folder", *ids)
    assert rows == {"zoë-o-neil": 2, "A2": 4, "5": 6}
    assert unmatched == {
        "ann-lee": "2 rows fit",
        "bo-ek": "another submission fits the same row",
        "lab03-bo-ek-submission (1)": "another submission fits the same row",
        "jose-paz": "no row fits",
    }
    # A participant's number is not their ID number.
    assert rows_for(book, "moodle", "1", name="Cy Ng")[0] == {"1": 6}
    with pytest.raises(PracticumError, match="Canvas's gradebook"):
        check_fit("canvas", book.class_list)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Student,ID,Lab 30 (1),Lab 3 quiz (2)\n", "no column .* --column. It has: Lab 30"),
        ("Student,ID,Lab 3 (1),Lab 03 (2)\n", "several columns"),
        ("Student,ID,Lab 3 (1)\nPoints Possible,,1.000\n", "'1.000', which is unclear.* --out-of"),
        ("Username,Lab 3 [Total Pts: 10 Letter] |1\n", "does not show points"),
        ("one,two\n1,2\n", "no column that identifies students"),
        ("", "no column that identifies students"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, content, message):
    with pytest.raises(PracticumError, match=message):
        open_book(tmp_path, content).maximum()


def test_the_column_can_be_named(tmp_path):
    book = open_book(tmp_path, "Student,ID,Lab 3 (1),Tools (2)\nZoë,41,,", column="tools")
    assert book.heading == "Tools (2)"


def test_a_roster_tells_brightspaces_namesakes_apart(tmp_path):
    book = open_book(
        tmp_path,
        "Username,Last Name,First Name,Email,Lab 3 Points Grade,End-of-Line Indicator\n"
        "#a1,Lee,Ann,a1@example.org,,#\n#a2,Lee,Ann,a2@example.org,,#\n",
    )
    assert rows_for(book, "brightspace", "71", name="Ann Lee") == ({}, {"71": "2 rows fit"})
    (path := tmp_path / "roster.csv").write_text("My class\n\nID;E-mail\n71;A2@example.org\n")
    assert rows_for(book, "brightspace", "71", name="Ann Lee", roster=read_roster(path))[0] == {
        "71": 3
    }


def test_the_start_that_repositories_share_is_left_out_but_no_part_of_a_username(tmp_path):
    book = open_book(tmp_path, "Username,Lab 3\nann,\ncs-bo,\ncs-cy,\n")
    assert rows_for(book, "folder", "x-lab3-cs-bo", "x-lab3-cs-cy")[0].keys() == {
        "x-lab3-cs-bo",
        "x-lab3-cs-cy",
    }
    assert rows_for(book, "folder", "x-lab3-ann")[0] == {"x-lab3-ann": 2}
    assert rows_for(book, "folder", "x-lab3-mary-ann")[0] == {}


@pytest.mark.parametrize(
    "last", ["Total,,15", ",Class average:,7.5", "Average,Average,7.5", "Max,,9", "Total,83,15"]
)
def test_a_summary_row_is_no_student(tmp_path, last):
    book = open_book(tmp_path, f"Name,Username,lab03\nAnn Lee,ann,6\nMax,41,9\n{last}\n")
    assert [person.id for person in book.class_list.people] == ["ann", "41"]
    assert [person.id for person in read_roster(book.path).people] == ["ann", "41"]


def test_max_is_a_student_in_a_list_of_usernames(tmp_path):
    book = open_book(tmp_path, "Username,lab03\nann,6\nmax,9\nTotal,15\n")
    assert [person.id for person in book.class_list.people] == ["ann", "max"]


def test_an_export_may_spell_its_marks_with_an_exponent(tmp_path):
    book = open_book(tmp_path, "Student,ID,lab03 (1)\nPoints Possible,,1.0E+01\nZoë,41,7.5E+00")
    assert (book.maximum(), book.class_list.people[0].entered) == (10, "7.5")


def test_canvas_test_student_is_listed_only_with_a_submission(tmp_path):
    book = open_book(tmp_path, 'Student,ID,lab03 (1)\n"Lee, Ann",41,\n"Student, Test",99,')
    assert [student.id for student in match([], book.class_list, None).students] == ["41"]
    handed_in = [HandIn(id="99", name="studenttest", layout="canvas")]
    assert [s.id for s in match(handed_in, book.class_list, None).students] == ["41", "99"]
