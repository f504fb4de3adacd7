import html
import json
import re

import pytest
from classroom.cohort import zipped
from classroom.lms import Canvas
from classroom.solutions import STARTER, a_class, independent, written_by
from classroom.stand_in import scoring
from hypothesis import given
from hypothesis import strategies as st

from practicum.authoring.lab_folder import COURSE
from practicum.classroom.lab_code import LabCode, find_lab_code
from practicum.classroom.pages.rendering import highlighted
from practicum.classroom.results import HandIn, StudentResult
from practicum.classroom.similarity.findings import compare_class
from practicum.classroom.similarity.passages import shared_passages

ONE_STARTER = LabCode({"a.py": STARTER}, {}, frozenset())


def findings(code, lab=ONE_STARTER, file="a.py", groups=None):
    students = [StudentResult(id=name, name="", submission=HandIn(id=name)) for name in code]
    for student in students:
        student.group = (groups or {}).get(student.id, "")
    return compare_class(students, lambda student: {file: code[student.id]}, lab).findings


def names(found):
    return frozenset(student.id for student in found.students)


@pytest.mark.parametrize(("size", "copies"), [(6, 1), (30, 3), (200, 10)])
def test_copies_with_other_names_and_comments_are_the_only_pairs(size, copies):
    code, planted = a_class(size, copies, seed=7)
    found = findings(code)
    assert ({*map(names, found)}, {f.kind for f in found}) == (planted, {"pair"})


def test_a_copy_is_found_though_its_functions_are_moved_and_padded():
    code, [pair] = a_class(40, 1)
    functions = code["s39"].split("\n\n\ndef ")
    padding = "unused(values):\n    return {v: sorted(values)[:3] for v in values if v % 2}\n"
    code["s39"] = "\n\n\ndef ".join([functions[0], padding, *functions[:0:-1]]).replace('"', "'")
    assert [*map(names, findings(code))] == [pair]


def test_one_solution_that_most_of_a_class_passed_round_is_not_taken_for_the_usual_way():
    code = {f"s{n}": written_by(independent(max(n, 11)), n) for n in range(15)}
    assert set().union(*map(names, findings(code))) == {f"s{n}" for n in range(12)}


def test_the_starter_and_a_groups_own_members_are_not_reported():
    work = written_by(independent(1), 1)
    code = {"ann": STARTER, "bo": STARTER, "cy": work, "di": work}
    assert [(f.kind, names(f)) for f in findings(code)] == [("identical", {"cy", "di"})]
    assert findings(code, groups={"cy": "Red", "di": "red"}) == []


def test_a_copy_of_a_bundled_reference_or_a_later_starter_is_named(tmp_path):
    def text(lab, part):
        return (COURSE / lab / part / "project_harness.py").read_text(encoding="utf-8")

    lab = find_lab_code(tmp_path / "lab.yaml", bundled=COURSE / "lab04")
    without_comments = re.sub(r"# .*", "", text("lab04", "reference"))
    code = {
        "renamed": re.sub(r"\b(history|reply|fragment)\b", r"my_\1", without_comments),
        "ahead": text("lab06", "starter"),
        "own": written_by(independent(1), 1),
        "untouched": text("lab04", "starter"),
    }
    found = {f.students[0].id: f.other for f in findings(code, lab) if f.kind == "solution"}
    assert found.keys() == {"renamed", "ahead"}
    assert found["renamed"] == "the bundled reference of lab04"
    assert re.fullmatch("the bundled (starter of lab06|reference of lab05)", found["ahead"])


def test_findings_are_shown_side_by_side_and_change_no_mark(quick):
    lms, work = Canvas(), independent(1) + "\nprint('<script>')\n" + scoring(6)
    (quick.folder / "starter").mkdir()
    (quick.folder / "starter" / "project_harness.py").write_text(STARTER)
    manifest = dict.fromkeys(("lab_id", "packaged_at", "cit_course_tools_version"), "")
    manifest |= dict.fromkeys(("test_attempt_id", "test_mode", "scenario_id"), "")
    manifest |= {"scenario_version": "", "scenario_digest": "", "student_name": "Lee, Ann"}
    for number in (101, 102):
        files = {"project/project_harness.py": written_by(work, number)}
        files["submission-manifest.json"] = json.dumps(manifest)
        quick.hand_in(lms.file_name(number, "lab.zip"), zipped(files))
    quick.grade(*quick.exported(lms))
    assert quick.marks() == {"101": "12", "102": "12"}
    assert "Neil (102) was packaged under the name Lee, Ann" in quick.marking_page("101")
    assert "2 finding(s)" in quick.result.stdout
    page = (quick.out / "similarity" / "pair-1.html").read_text(encoding="utf-8")
    assert page.count("run_tool") >= 2
    assert not any(words in page for words in ("Authorization", "<script>"))
    assert "similar" not in quick.page("101").lower()
    quick.hand_in(lms.file_name(102, "lab.zip"), zipped({"project_harness.py": scoring(1)}))
    quick.grade()
    assert not [*quick.out.glob("similarity/*")]
    assert "packaged under" not in quick.marking_page("101")


@given(st.text("ab.(\"'`#/*\\\n\r <!-1", max_size=120), st.sampled_from(["a.py", "a.js"]))
def test_any_text_shares_only_lines_that_it_has(text, file):
    for passage in shared_passages({file: text}, {file: text}, set()):
        assert all(0 <= lines.first <= lines.last <= text.count("\n") for lines in passage)


@given(st.sampled_from(["a.py", "a.js", "a.txt"]), st.text("if 1\n#'\"`/*<&\\", max_size=30))
def test_highlighting_keeps_every_line_as_text(name, text):
    lines = [re.subn("</?span[^<>]*>", "", str(line)) for line in highlighted(name, text)]
    assert [html.unescape(line) for line, _ in lines] == text.removesuffix("\n").split("\n")
    assert not any(tags % 2 or "<" in line for line, tags in lines)
