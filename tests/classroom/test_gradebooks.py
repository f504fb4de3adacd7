import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from practicum.classroom.downloads import Download, Entry
from practicum.classroom.gradebook import Gradebook
from practicum.classroom.matching import match
from practicum.support.errors import PracticumError
from practicum.support.tables import parse_table, replace_cells

# <...> is what a cell holds before, and then after, a score of 4.5 out of 6 is entered for Zoë.
EXPORTS = {
    "canvas": """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 3 quiz (5),Lab 3: Tools (12),Final Score\r
,,,,,,Manual Posting,\r
    Points Possible,,,,,5.00,10.00,(read only)\r
"O'Neil, Zoë",41,007,zoe,=A,3.00,<|7.5>,60.00\r
"Lee, Ann",42,41,ann,=A,,9.00,\r
""",
    "canvas with decimal commas": """\
Student;ID;Section;A shop assistant (12)
    Mögliche Punkte;;;3,00
O'Neil, Zoë;41;A;<1,00|2,25>
""",
    "canvas with ; and points": "Student;ID;lab03 (1)\nPoints Possible;;6.00\nZoë;41;<|4.5>",
    "canvas with a short row": "sep=,\nStudent,ID,Section,Lab 3 (1)\nZoë,41<|,,4.5>\n\n",
    "blackboard": """\
"Last Name","First Name","Username","Lab 3 [Total Pts: 100 Score] |664617"
"O'Neil","Zoë","41","<Needs Grading|75>"
""",
    "moodle": """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 40","Ann Lee",Submitted,,20.00,-,"Two
lines, ""quoted""."
"Participant 41","Zoë O'Neil",Submitted,<|15>,20.00,-,
""",
    "moodle in German": """\
ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Zuletzt geändert (Bewertung)"
Teilnehmer/in41,"Zoë O'Neil",zoe@example.org,Abgegeben,<|"7,5">,"10,00",-
""",
}


def sides(export):
    start, _, rest = export.partition("<")
    cells, _, end = rest.partition(">")
    return [start + cell + end for cell in cells.split("|")]


def open_book(tmp_path, content, **options):
    path = tmp_path / "export.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Gradebook(path, ["lab03", "A shop assistant"], **options)


def handed_in(layout, *ids, name=""):
    return Download(layout, [Entry(student, name, False, 1, []) for student in ids], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("kind", EXPORTS)
def test_one_cell_is_filled_and_every_other_byte_is_kept(tmp_path, kind, encoding):
    before, after = (text.encode(encoding) for text in sides(EXPORTS[kind]))
    book = open_book(tmp_path, before)
    person = match(handed_in(kind.split()[0], "41"), book).people["41"]
    assert "Zoë" in person.name
    assert book.filled({person.row: 4.5}, 6) == after


def test_a_folder_is_matched_exactly_or_not_at_all(tmp_path):
    book = open_book(
        tmp_path,
        "First name,Last name,ID number,Email address,Assignment: Lab 3 (Real)\n"
        "Zoë,O'Neil,1,zoe@example.org,-\nAnn,Lee,2,a1@example.org,-\nAnn,Lee,3,a2@example.org,-\n"
        "Bo,Ek,4,bo@example.org,-\nCy,Ng,5,cy@example.org,-\nJosé,Paz,6,jp@example.org,-\n",
    )
    ids = ["zoë-o-neil", "ann-lee", "A2", "bo-ek", "lab03-bo-ek-submission (1)", "5", "jose-paz"]
    matching = match(handed_in("folder", *ids), book)
    assert {key: p.row for key, p in matching.people.items()} == {"zoë-o-neil": 2, "A2": 4, "5": 6}
    assert matching.unmatched == {
        "ann-lee": "2 rows fit",
        "bo-ek": "another submission fits the same row",
        "lab03-bo-ek-submission (1)": "another submission fits the same row",
        "jose-paz": "no row fits",
    }
    # A participant's number is not their ID number.
    assert match(handed_in("moodle", "1", name="Cy Ng"), book).people["1"].name == "Cy Ng"
    with pytest.raises(PracticumError, match="Canvas's gradebook"):
        match(handed_in("canvas", "5"), book)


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
        open_book(tmp_path, content)


def test_the_column_and_its_points_can_be_named(tmp_path):
    export = "Student,ID,Lab 3 (1),Tools (2)\nZoë,41,,"
    book = open_book(tmp_path, export, column="tools", out_of=12)
    assert book.filled({2: 4.5}, 6).decode() == f"{export}9"


@given(
    st.lists(st.lists(st.text('a,;"\r\n é', max_size=4), min_size=3, max_size=3), max_size=5),
    st.data(),
)
def test_replacing_a_cell_changes_no_other(rows, data):
    rows = [["x", "y", "z"], *rows]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    row, column = data.draw(st.integers(1, len(rows))), data.draw(st.integers(0, 2))
    rows[row - 1][column] = value = data.draw(st.text('1,"', max_size=3))
    changed = replace_cells(f"sep=,\n{text.getvalue()}", ",", {(row, column): value})
    assert [found.cells for found in parse_table(changed, "table").rows] == rows
