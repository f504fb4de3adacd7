"""marks.csv, and what an output folder keeps from one run to the next."""

import os
import shutil
from pathlib import Path

import pytest
from classroom.cohort import LAB, read_csv, zipped
from classroom.lms import LAB as COLUMN
from classroom.lms import Canvas
from classroom.stand_in import run_here, scoring
from hypothesis import given
from hypothesis import strategies as st

from practicum.classroom.marks import work_out
from practicum.classroom.results import (
    ClassResults,
    HandIn,
    LabStep,
    LatePolicy,
    Marking,
    StepMark,
    StudentResult,
)
from practicum.classroom.sheet import HandMarks

FORMATS = Path(__file__).parents[1] / "formats"
RUBRIC = """\
rubric:
  - {id: design, title: Design choices, points: 3, description: Says what else was considered.}
  - {id: style, points: 1}
"""


@pytest.fixture
def marked(quick):
    quick.lab.write_text(LAB + RUBRIC)
    for name, score in {"007": 6, "ann": 6, "zoë": 3}.items():
        quick.hand_in(f"{name}.py", scoring(score))
    quick.grade()
    return quick


def test_a_mark_waits_for_its_rubric_and_shows_how_it_was_reached(marked):
    assert set(marked.marks().values()) == {""}
    marked.fill_in("ann", design="1,5", style="100%", comment="Good <i>work</i>.")
    marked.fill_in("zoë", design="2/3")
    grades = marked.grade("--out-of", 20)
    assert marked.marks() == {"007": "", "ann": "17", "zoë": ""}
    how = "Tests: 6 of 6; Design choices: 1.5 of 3; style: 1 of 1; 8.5 of 10, scaled to 20: 17"
    assert (grades["ann"]["how it was reached"], grades["ann"]["out of"]) == (how, "20")
    assert "fill in rubric points (style) in marks.csv: zoë." in marked.result.stdout
    assert "Good &lt;i&gt;work&lt;/i&gt;." in marked.page("ann")
    assert "17.00 / 20.00" in marked.page("ann")
    assert "1.5 of 3" in marked.marking_page("ann")


def test_entries_survive_a_spreadsheet_new_students_and_a_changed_lab(marked):
    marked.fill_in("007", override="5")
    marked.fill_in("zoë", design="3", style="1", comment='Two\nlines; "quoted"')
    rows = [row | {"my notes": "=1+1"} for row in read_csv(marked.out / "marks.csv")][::-1]
    rows[-1]["id"] = "7"
    marked.save_sheet(rows, ";", "cp1252")
    before = (marked.out / "marks.csv").read_bytes()
    marked.grade()
    assert (marked.out / "marks.csv").read_bytes() == before
    marked.hand_in("bo.py", scoring(1))
    marked.lab.write_text(LAB + RUBRIC.replace("id: style", "id: tidy"))
    marked.grade("--out-of", 100, exits=1)
    assert "kept but not used: rubric: style (out of 1)" in marked.result.stdout
    after = read_csv(marked.out / "marks.csv", ";")
    assert [row["id"] for row in after] == ["zoë", "ann", "7", "bo"]
    assert all(old.items() <= new.items() for old, new in zip(rows, after, strict=False))
    assert marked.marks()["007"] == "50", "an override keeps the scale that it was typed on"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"design": "4"}, "marks.csv:3: '4' under 'rubric: design' is not a number from 0 to 3"),
        ({"override": "-1"}, "from 0 to 10"),
        ({"override": "nan"}, "from 0 to 10"),
        ({"extension": "5/1/2027"}, "a number of days"),
        ({"id": "zoë", "style": "1"}, "also has entries in row"),
    ],
)
def test_a_cell_that_cannot_be_used_stops_the_run_and_loses_nothing(marked, cells, message):
    marked.fill_in("zoë", style="0")
    marked.fill_in("ann", **cells)
    before = (marked.out / "marks.csv").read_bytes()
    assert marked.run().returncode == 2
    assert message in marked.result.stderr
    assert (marked.out / "marks.csv").read_bytes() == before


def test_entries_that_would_be_passed_over_are_pointed_out(marked):
    marked.fill_in("ann", id="anne", override="3")
    marked.grade(exits=1)
    assert "row 3 (anne)" in marked.result.stdout
    (workbook := marked.out / "marks.xlsx").write_bytes(b"PK")
    os.utime(workbook, (2**32, 2**32))
    assert "marks.xlsx is newer" in marked.run().stderr


def test_a_group_shares_its_rubric_points_but_not_an_override(quick):
    lms = Canvas()
    quick.lab.write_text(LAB + RUBRIC)
    quick.hand_in(lms.file_name(101, "a.py"), scoring(6))
    quick.grade(*quick.exported(lms))
    quick.fill_in(101, group="Red", style="1", override="2")
    quick.fill_in(102, group="Red", design="3")
    quick.fill_in(103, group="Red")
    quick.fill_in(104, override="0")
    quick.grade()
    assert quick.marks() == {"101": "2", "102": "12", "103": "12", "104": "0"}
    quick.hand_in(lms.file_name(102, "a.py"), scoring(1))
    assert "103" not in quick.grade(exits=1)
    assert "several submissions" in quick.result.stdout


def test_a_kill_at_any_write_loses_no_entry_and_no_record_of_our_marks(quick, monkeypatch):
    """Every file is put in place by one rename, so the run is cut off at each of those in turn."""
    lms, rename, kept = Canvas(), Path.replace, quick.folder / "kept"
    quick.hand_in(lms.file_name(101, "a.py"), scoring(6))
    quick.grade()
    quick.fill_in(101, override="3", comment="Mine.")
    quick.hand_in(lms.file_name(102, "a.py"), scoring(2))
    shutil.copytree(quick.out, kept)
    for fatal in range(100):
        shutil.rmtree(quick.out)
        shutil.copytree(kept, quick.out)
        lms, renames = Canvas(), iter(range(100))

        def dying(draft, target, fatal=fatal, renames=renames):
            if next(renames) == fatal:
                raise KeyboardInterrupt
            return rename(draft, target)

        quick.hand_in(lms.file_name(102, "a.py"), scoring(2))
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            if quick.run(*quick.exported(lms)).returncode == 0:
                break
        if (quick.out / "gradebook.csv").exists():
            quick.upload_to(lms)
        quick.hand_in(lms.file_name(102, "a.py"), scoring(5))
        quick.grade(*quick.exported(lms))
        quick.upload_to(lms)
        assert (lms.marks[101, COLUMN], lms.marks[102, COLUMN]) == (6, 10)
        assert "Mine." in quick.page("101")
    assert 8 < fatal < 99


def test_one_student_is_added_to_the_class_and_only_regrades_only_them(quick):
    lms = Canvas()
    for number in (101, 102):
        quick.hand_in(lms.file_name(number, "a.py"), scoring(3))
    quick.grade(*quick.exported(lms))
    for name, score in {"Cy Roy.zip": 6, lms.file_name(104, "lab.zip"): 1}.items():
        (alone := quick.folder / name).write_bytes(zipped({"project_harness.py": scoring(score)}))
        quick.grade(*quick.exported(lms), download=alone)
    assert quick.scores() == {"101": "3", "102": "3", "Cy Roy": "6", "104": "1"}
    for number in (101, 102):
        quick.hand_in(lms.file_name(number, "a.py"), scoring(5))
    quick.lab.write_text(LAB.replace("points: 2", "points: 4"))
    grades = quick.grade(*quick.exported(lms), "--only", 102)
    assert [(grades[s]["score"], grades[s]["possible"]) for s in ("101", "102")] == [
        ("3", "6"),
        ("5", "8"),
    ]
    assert "earlier version of the lab" in quick.result.stdout
    assert [row["ID"] for row in read_csv(quick.out / "gradebook.csv")] == ["102"]
    assert "--only 999 does not name" in quick.run("--only", 999).stderr


def test_the_limits_of_an_earlier_run_still_hold(marked):
    marked.grade("--timeout", 99, "--memory", 2000)
    assert "unchanged" not in marked.result.stdout
    marked.grade()
    assert "3 unchanged" in marked.result.stdout


def test_a_file_that_is_renamed_to_fit_its_student_is_not_kept_under_its_old_name(quick):
    lms, file = Canvas(), quick.hand_in("annie.py", scoring(6))
    quick.grade(*quick.exported(lms), exits=1)
    for name in ("Ann Lee", "lee"):
        file = file.rename(file.with_stem(name))
        assert [*quick.grade(*quick.exported(lms))] == [name]
    assert [page.stem for page in quick.out.glob("feedback/*")] == ["lee"]


@pytest.mark.parametrize(
    "other",
    [
        LAB.replace("id: lab03", "id: lab04"),
        "schema_version: 2\nid: lab03\nsteps: [{id: greet, user: Hi, reply: Ho}]",
    ],
)
def test_another_lab_is_refused_and_changes_nothing(marked, other):
    before = {path: path.read_bytes() for path in marked.out.rglob("*.*")}
    marked.lab.write_text(other)
    assert marked.run().returncode == 2
    assert "another lab, 'A shop assistant'" in marked.result.stderr
    assert {path: path.read_bytes() for path in marked.out.rglob("*.*")} == before


@pytest.mark.parametrize("sample", ["class-folder-v1", "class-folder-v2"])
def test_a_saved_output_folder_opens_whole(quick, sample):
    shutil.copytree(FORMATS / sample, quick.out)
    assert run_here("term", quick.out, "--out", quick.folder).returncode == 0
    term = {row["name"]: row["mean (%)"] for row in read_csv(quick.folder / "term.csv")}
    assert (term["Ann Lee"], term["Zoë O'Neil"]) == ("100", "83.33")
    quick.hand_in(Canvas().file_name(103, "a.py"), scoring(1))
    quick.lab.write_text("schema_version: 2\nsteps: [{user: Hi, reply: Ho}]")
    assert "another lab" in quick.run().stderr
    quick.lab.write_text(LAB)
    grades = quick.grade()
    assert quick.scores() == {"101": "6", "102": "5", "103": "1"}
    assert grades["102"]["status"] == "graded (late)"
    assert "Retries matter." in quick.marking_page("101")
    assert "drops the system prompt" in quick.page("102")
    secret = "seed-secret.txt"
    assert (quick.out / secret).read_bytes() == (FORMATS / sample / secret).read_bytes()


@given(*[st.floats(0, most) for most in (6, 100, 100, 30, 30)], st.floats(0.5, 1000))
def test_lateness_never_raises_a_mark_or_takes_more_than_its_cap(
    score, penalty, cap, days, extension, out_of
):
    results = ClassResults(lab_id="lab", title="", steps=[LabStep("a", "", 6, False)])
    results.chosen_points, results.late_policy = out_of, LatePolicy(None, penalty, cap)
    marking = Marking(standing="graded", steps={"a": StepMark("failed", score)}, possible=6)
    student = StudentResult(id="ann", name="", submission=HandIn(id="ann"), marking=marking)
    on_time, late, extended = (
        work_out(results, student, HandMarks(days_late=d, extension=e)).value
        for d, e in ((0, 0), (days, 0), (days, extension))
    )
    assert max(0, on_time - out_of * cap / 100 - 0.011) <= late <= extended <= on_time
    assert on_time == pytest.approx(score / 6 * out_of, abs=0.0051)


def test_the_sheet_may_have_exponents_and_a_row_of_totals(marked):
    marked.fill_in("ann", override="7.5E+00")
    sheet = marked.out / "marks.csv"
    sheet.write_bytes(sheet.read_bytes() + b",Total,,45,12,99\r\n")
    marked.hand_in("bo.py", scoring(1))
    marked.grade()
    assert marked.marks()["ann"] == "7.5"
    assert b",Total,,45,12,99" in sheet.read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("class.json", '{"version": 99}', "If a newer Practicum wrote it"),
        ("seed-secret.txt", "", "is empty"),
        ("marks.csv", "name,override\nann,3", "no column headed `id`"),
        ("marks.csv", "id,override,Override\nann,3,4", "two columns for 'override'"),
    ],
)
def test_a_damaged_file_in_the_output_folder_is_named_and_kept(marked, name, content, message):
    (marked.out / name).write_text(content)
    assert message in marked.run().stderr
    assert (marked.out / name).read_text() == content


def test_a_file_that_the_run_would_overwrite_is_refused_as_its_input(marked):
    assert "a file that this run writes" in marked.run("--roster", marked.out / "marks.csv").stderr
    assert "is the folder of submissions" in marked.run(download=marked.out).stderr
