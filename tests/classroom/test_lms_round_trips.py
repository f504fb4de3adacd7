"""Our files, taken in by each LMS's own rules while other people keep marking."""

import json
import os
import time

import pytest
from classroom import cohort
from classroom.cohort import unzipped, zipped
from classroom.lms import LAB, OTHER, PEOPLE, Blackboard, Brightspace, Canvas, Moodle, rows_of
from classroom.stand_in import scoring

EVERY_LMS = [Canvas, Blackboard, Moodle, Brightspace]


def hand_in(course, lms, scores, late=()):
    for number, score in scores.items():
        upload = zipped({"project_harness.py": scoring(score)})
        course.hand_in(lms.file_name(number, "lab.zip", number in late), upload)


def lab_marks(lms):
    return {n: lms.marks[n, LAB] for n in PEOPLE if lms.marks[n, LAB] is not None}


@pytest.mark.parametrize("kind", EVERY_LMS)
def test_only_this_labs_cells_change_in_a_gradebook_that_moved_on(quick, kind):
    lms = kind()
    lms.type_in(101, OTHER, 5.0)
    lms.type_in(105, LAB, 4.0)
    hand_in(quick, lms, {101: 6, 102: 4.5, 105: 2})
    quick.hand_in(lms.file_name(103, "essay.pdf"), "Words.")
    quick.grade(*quick.exported(lms))
    # Marked since the export: another column, work that could not be run, and work not handed in.
    for number, column, mark in [
        (103, OTHER, 17.0),
        (103, LAB, 9.0),
        (104, LAB, 0.0),
        (105, LAB, 3.0),
    ]:
        lms.type_in(number, column, mark)
    lms.points[OTHER] = 25
    points, marks = lms.state()
    quick.upload_to(lms)
    assert lms.state() == (points, marks | {(101, LAB): 12, (102, LAB): 9})


@pytest.mark.parametrize("kind", EVERY_LMS)
def test_marks_typed_into_the_lms_are_kept_and_listed_until_replacing_is_asked_for(quick, kind):
    lms = kind()
    hand_in(quick, lms, {101: 6, 102: 3, 103: 3, 104: 6})
    quick.grade(*quick.exported(lms))
    quick.upload_to(lms)
    lms.type_in(101, LAB, 3.5)
    lms.type_in(104, LAB, 0.0)
    hand_in(quick, lms, {102: 5, 105: 1})
    quick.grade(*quick.exported(lms))
    quick.upload_to(lms)
    assert lab_marks(lms) == {101: 3.5, 102: 10, 103: 6, 104: 0, 105: 2}
    for said in (quick.result.stdout, quick.report()):
        assert all(
            words in said for words in ("has 3.50, not 12", "has 0.00, not 12", "6.00 to 10")
        )
    assert sorted(quick.marks().values()) == ["0", "10", "2", "3.5", "6"]
    quick.grade(*quick.exported(lms), "--replace-marks", "--only", "Ann Lee")
    quick.upload_to(lms)
    assert (lms.marks[101, LAB], lms.marks[104, LAB]) == (12, 0)
    quick.grade(*quick.exported(lms), "--replace-marks")
    quick.upload_to(lms)
    assert lms.marks[104, LAB] == 12


def test_an_excused_student_stays_so(quick):
    lms = Canvas()
    lms.type_in(101, LAB, "EX")
    hand_in(quick, lms, {101: 6, 102: 3})
    quick.grade(*quick.exported(lms), "--replace-marks")
    quick.upload_to(lms)
    assert lab_marks(lms) == {101: "EX", 102: 6}


def test_an_export_serves_for_one_sitting_and_is_then_refused(quick, monkeypatch):
    lms = Canvas()
    hand_in(quick, lms, {101: 6, 102: 3})
    old = quick.exported(lms)
    os.utime(old[1], (time.time() - 15 * 3600,) * 2)
    with monkeypatch.context() as yesterday:
        yesterday.setattr(time, "time", lambda now=time.time: now() - 13 * 3600)
        quick.grade(*old)
        assert "same export" not in quick.result.stdout
        quick.fill_in(102, override="7")
        quick.grade(*old)
        assert "same export" in quick.result.stdout
    quick.upload_to(lms)
    assert lab_marks(lms) == {101: 12, 102: 7}

    lms.type_in(101, LAB, 3.5)
    hand_in(quick, lms, {104: 1})
    assert "Export the gradebook again" in quick.run(*old).stderr
    quick.grade(*quick.exported(lms))
    quick.upload_to(lms)
    assert lab_marks(lms) == {101: 3.5, 102: 7, 104: 2}


def test_a_moodle_groups_number_is_not_a_participants(quick):
    lms = Moodle({101: "Red_team", 102: "Blue", 103: "Blue", 104: "Red_team", 105: "Default group"})
    quick.hand_in(cohort.moodle(102, "Red team", "project_harness.py"), scoring(6))
    quick.hand_in(cohort.moodle(101, "Blue", "project_harness.py"), scoring(3))
    quick.hand_in("Default group_assignsubmission_file/project_harness.py", scoring(1))
    quick.grade()
    assert not (quick.out / "feedback.zip").exists()
    quick.grade(*quick.exported(lms))
    quick.upload_to(lms)
    assert lab_marks(lms) == {101: 12, 102: 6, 103: 6, 104: 12, 105: 2}
    pages = unzipped((quick.out / "feedback.zip").read_bytes())
    assert len(pages) == 5
    for name, page in pages.items():
        assert f"{lms.marks[lms.recipient(name), LAB]:.2f} / 12.00".encode() in page


def test_a_moodle_folder_with_another_name_than_its_numbers_is_not_entered(quick):
    lms = Moodle()
    quick.hand_in(cohort.moodle(101, "Red", "project_harness.py"), scoring(6))
    quick.hand_in(cohort.moodle(103, "Participant", "project_harness.py"), scoring(3))
    quick.hand_in(cohort.moodle(104, "sen Di Sen", "project_harness.py"), scoring(1))
    quick.grade(*quick.exported(lms), exits=1)
    quick.upload_to(lms)
    assert lab_marks(lms) == {103: 6, 104: 2}
    assert "Red_101 (no row fits)" in quick.result.stdout


def test_a_mark_typed_for_a_group_never_goes_to_the_participant_with_its_number(quick):
    quick.hand_in(cohort.moodle(101, "Blue", "project_harness.py"), scoring(3))
    quick.grade()
    quick.fill_in(101, override="1")
    result = quick.run(*quick.exported(Moodle({101: "Red", 102: "Blue"})))
    assert result.returncode == 2
    assert "The id 101 is Ann Lee (101), but the name is Blue" in result.stderr


def test_moodle_takes_comments_as_text_and_keeps_those_typed_there(quick):
    lms = Moodle()
    lms.type_in(102, OTHER, "See me.")
    hand_in(quick, lms, {101: 6, 102: 3})
    quick.grade(*quick.exported(lms))
    for comment in ("Use <b> & more", "=Better"):
        quick.fill_in(101, comment=comment)
        quick.fill_in(102, comment=comment)
        quick.grade(*quick.exported(lms))
        quick.upload_to(lms)
        escaped = comment.replace("&", "&amp;").replace("<b>", "&lt;b&gt;")
        assert (lms.marks[101, OTHER], lms.marks[102, OTHER]) == (f"<p>{escaped}</p>", "See me.")
    quick.grade(*quick.exported(lms))
    assert len(rows_of((quick.out / "gradebook.csv").read_bytes())) == 1


@pytest.mark.parametrize("kind", [Canvas, Moodle, Brightspace])
def test_feedback_goes_back_in_one_zip_to_its_own_student(quick, kind):
    lms = kind()
    hand_in(quick, lms, {101: 6, 102: 3})
    quick.grade(*quick.exported(lms))
    found = {}
    for name, data in unzipped((quick.out / "feedback.zip").read_bytes()).items():
        found[lms.recipient(name)] = (
            unzipped(data)["feedback.html"] if kind is Canvas else data
        ).decode()
    assert found.keys() == {101, 102}
    assert "Ann Lee" in found[101]
    assert "12.00 / 12.00" in found[101]
    assert "6.00 / 12.00" in found[102]


def test_canvas_feedback_is_a_file_of_the_kind_that_was_uploaded(quick):
    lms = Canvas()
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": [scoring(3)]}]})
    quick.hand_in(lms.file_name(101, "my_linker.py"), scoring(6))
    quick.hand_in(lms.file_name(102, "lab.ipynb"), notebook)
    quick.hand_in(lms.file_name(103, "essay.pdf"), "Words.")
    quick.grade(*quick.exported(lms))
    files = unzipped((quick.out / "feedback.zip").read_bytes())
    script, cells = (files[name] for name in sorted(files, key=lms.recipient))
    assert all(line.startswith("#") for line in script.decode().splitlines())
    assert b"# Mark: 12 of 12" in script
    assert "Mark: 6 of 12" in json.loads(cells)["cells"][0]["source"]
    assert "Not in feedback.zip" in quick.result.stdout


def test_feedback_that_a_canvas_group_shares_holds_no_members_own_mark(quick):
    lms = Canvas()
    hand_in(quick, lms, {101: 6})
    quick.grade(*quick.exported(lms))
    quick.fill_in(101, group="Red", override="1.25", comment="You did little.")
    quick.fill_in(102, group="red")
    quick.grade(*quick.exported(lms))
    quick.upload_to(lms)
    assert lab_marks(lms) == {101: 1.25, 102: 12}
    [inner] = unzipped((quick.out / "feedback.zip").read_bytes()).values()
    page = unzipped(inner)["feedback.html"].decode().partition("<main>")[2]
    assert "6 of 6" in page
    assert not any(words in page for words in ("1.25", "did little", "Ann"))


@pytest.mark.parametrize("kind", [Blackboard, Moodle, Brightspace])
def test_late_work_loses_a_share_for_each_day_begun(quick, kind):
    lms = kind()
    hand_in(quick, lms, {101: 6, 102: 6, 103: 6}, late=(102, 103))
    due = [] if kind is Moodle else ["--due", "2026-03-02 23:59"]
    quick.grade(*quick.exported(lms), "--late-penalty", 10, *due)
    [cy] = [
        student
        for student, row in quick.grades().items()
        if row["name"] == "Cy Roy" or student == "roy"
    ]
    quick.fill_in(cy, extension="2")
    quick.grade(*quick.exported(lms))  # the policy is remembered
    quick.upload_to(lms)
    assert lab_marks(lms) == {101: 12, 102: 8.4, 103: 10.8}
    assert (
        "Extension: 2 days; 1 day late (10% of 12): -1.2"
        in quick.grades()[cy]["how it was reached"]
    )


def test_canvas_does_not_say_how_late_so_the_days_are_asked_for(quick):
    lms = Canvas()
    hand_in(quick, lms, {101: 6, 102: 6}, late=[102])
    quick.grade(*quick.exported(lms), "--late-penalty", 10)
    assert quick.marks() == {"101": "12", "102": ""}
    assert "fill in days late" in quick.result.stdout
    assert quick.grade("--late-cap", 10)["102"]["final mark"] == "10.8"
    quick.fill_in(102, days_late="7")
    assert quick.grade("--late-cap", 50)["102"]["final mark"] == "6"


def test_lateness_that_is_written_in_another_language_is_asked_for(quick):
    statuses = ["Abgegeben", "Abgegeben - 2 Tage später", "Abgegeben - Verlängert bis 3. Mai 2027"]
    book = "ID,Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
    for number, status in enumerate(statuses, 101):
        book += f"Teilnehmer/in{number},{PEOPLE[number]},{status},,12,-\n"
    (export := quick.folder / "export.csv").write_text(book, "utf-8")
    hand_in(quick, Moodle(), {101: 6, 102: 6, 103: 6})
    quick.grade("--gradebook", export, "--late-penalty", 10)
    assert quick.marks() == {"101": "12", "102": "", "103": "12"}


def test_a_late_penalty_is_never_left_out_for_want_of_a_time(quick):
    quick.hand_in("7101-55 - Ann Lee - 5 mars 2026 0900/a.py", scoring(6))
    assert "Add --due" in quick.run("--late-penalty", 10).stderr
    [row] = quick.grade(
        "--late-penalty", 10, "--late-cap", 10, "--due", "2026-03-02 23:59"
    ).values()
    assert (row["status"], row["final mark"]) == ("graded", "")
    assert "fill in days late" in quick.result.stdout


def test_repositories_reach_the_gradebook_through_a_roster(quick):
    lms = Canvas()
    # One student's GitHub name is another's login, and one username ends as another does.
    for user, score in {"roy": 6, "mary-ann": 3, "ann": 2, "sen": 1}.items():
        quick.hand_in(f"cs101-lab3-{user}/project/project_harness.py", scoring(score))
        quick.hand_in(f"cs101-lab3-{user}/.git/HEAD", "ref")
    (roster := quick.folder / "roster.csv").write_text(
        "username,first_name,last_name,email,section,github_id,group\n"
        "Roy,Annie,Lee,lee@example.org,A,1,\nmary-ann,Zoë,O'Neil,,A,2,\n"
        "ann,Cy,Roy,roy@example.org,A,3,Red\ned99,Ed,Tam,tam@example.org,A,4,Red\n",
        encoding="utf-8",
    )
    quick.grade(*quick.exported(lms), "--roster", roster, exits=1)
    quick.upload_to(lms)
    assert lab_marks(lms) == {101: 12, 102: 6, 103: 4, 105: 4}
    assert "cs101-lab3-sen (no row fits)" in quick.result.stdout
    assert quick.grades()["mary-ann"]["name"] == "Zoë O'Neil"
    quick.fill_in("cs101-lab3-sen", group="Di's")
    quick.fill_in(104, group="Di's")
    quick.grade(*quick.exported(lms))
    quick.upload_to(lms)
    assert lms.marks[104, LAB] == 2
