import pytest
from classroom import cohort
from classroom.cohort import LAB, Course, read_csv
from classroom.stand_in import run_here, scoring


@pytest.fixture
def term(quick):
    def grade(number, work, export=None):
        course = Course(quick.folder / f"week{number}", run_here)
        course.lab.write_text(LAB.replace("id: lab03", f"id: lab{number}"))
        course.out = quick.folder / "graded" / f"lab{number}"
        for name, code in work.items():
            course.hand_in(name, code)
        (path := course.folder / "export.csv").write_text(export or "", encoding="utf-8")
        course.grade(*["--gradebook", path] * bool(export))

    def read():
        result = run_here("term", quick.folder / "graded", "--out", quick.folder)
        assert result.returncode == 0, result.stderr
        return read_csv(quick.folder / "term.csv"), result.stdout

    return grade, read


def test_the_term_shows_who_is_behind_and_what_persists(term, quick):
    grade, read = term
    forgets, mixes = scoring(4, "forgets-history"), scoring(6, "wrong-call-id")
    grade(1, {"ann.py": mixes, "bo.py": forgets, "cy.py": scoring(6), "=di.py": scoring(0)})
    grade(2, {"ann.py": mixes, "bo.py": forgets, "cy.py": scoring(6), "=di.py": scoring(6)})
    grade(9, {"ann.py": scoring(6), "bo.py": scoring(3), "cy.py": scoring(6), "=di.py": scoring(6)})
    grade(10, {"ann.py": scoring(6), "cy.py": scoring(3), "=di.py": scoring(6)})
    rows, said = read()
    assert [*rows[0]][2:6] == ["lab1 (%)", "lab2 (%)", "lab9 (%)", "lab10 (%)"]
    assert [[*row.values()][5:] for row in rows] == [
        ["100", "75", "", "", ""],
        ["100", "100", "", "", ""],
        ["", "45.83", "lab10", "lab9 50%, then lab10 missing", "Forgets the history"],
        ["50", "87.5", "", "lab10 50%, after a mean of 100%", ""],
    ]
    assert rows[0]["id"] == "'=di"
    assert "cy: lab10 50%" in said
    page = (quick.folder / "term.html").read_text(encoding="utf-8")
    assert 'href="graded/lab9/marking/bo.html"' in page


def test_students_are_followed_though_moodle_numbers_them_anew_for_each_lab(term):
    grade, read = term
    people = [("Ann Lee", "a1", 6), ("Ann Lee", "a2", 3), ("Bo Ek", "bo", 0)]
    for lab, numbers in {1: (1, 2, 3), 2: (3, 1, 2)}.items():
        export, work = "Identifier,Full name,Email address,Grade,Maximum Grade\n", {}
        for number, (name, user, score) in zip(numbers, people, strict=True):
            export += f"Participant {number},{name},{user}@example.org,,{10 * lab}\n"
            work[cohort.moodle(number, name, "a.py")] = scoring(score)
        grade(lab, work, export)
    grade(
        3,
        {
            cohort.moodle(1, "Bo Ek", "a.py"): scoring(6),
            cohort.moodle(2, "Ann Lee", "a.py"): scoring(0),
        },
    )
    rows, said = read()
    assert sorted([*row.values()][1:5] for row in rows) == [
        ["Ann Lee", "", "", "0"],
        ["Ann Lee", "100", "100", ""],
        ["Ann Lee", "50", "50", ""],
        ["Bo Ek", "0", "0", "100"],
    ]
    assert "could not be told apart" in said


def test_a_folder_without_results_is_refused(tmp_path):
    assert "holds no results" in run_here("term", tmp_path).stderr
