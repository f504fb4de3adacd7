from contextlib import suppress
from datetime import datetime

import pytest
from classroom.cohort import blackboard, canvas, moodle, zipped
from hypothesis import given
from hypothesis import strategies as st

from practicum.classroom.downloads import open_download
from practicum.classroom.unpacking import File, unpack
from practicum.support.errors import PracticumError


@pytest.fixture(params=["zip", "unzipped", "zipped again in a folder"])
def collect(request, tmp_path):
    def read(files, due=None, entry="project_harness.py", **options):
        path = tmp_path / "download.zip"
        if request.param == "unzipped":
            path = tmp_path / "download"
            for name, content in (files | {".DS_Store": ""}).items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            wrapper = "submissions/" * (request.param != "zip")
            path.write_bytes(zipped({wrapper + name: content for name, content in files.items()}))
        with open_download(path, entry=entry, **options) as download:
            found = {}
            for hand_in, files, _ in download.attempts:
                work = unpack([File(file.name, file.read()) for file in files], entry)
                code = work.files[work.harness].decode() if work.harness else None
                late = hand_in.handed_in > due if due else hand_in.late
                found[hand_in.id] = (hand_in.name, late, code)
            return download.layout, found, download.strays

    return read


def project(code):
    return zipped({"project/project_harness.py": code})


def test_canvas(collect):
    files = {
        canvas(11, "Núñez José", "lab.zip"): project("old"),
        canvas(11, "Núñez José", "lab-1.zip", late=True, upload=1): project("new"),
        canvas(12, "Lee Ann", "project_harness-2.py"): "loose",
        canvas(12, "Lee Ann", "tools.py", upload=1): "helper",
        canvas(13, "Sly", "leeann_12_999999_lab.zip"): project("own"),
        "LATE_anon_Xy12z_77_lab.zip": project("anonymous"),
        "lab1team2_15_9_lab.zip": project("a group's"),
        canvas(16, "Twice", "project_harness.py"): "as it was",
        canvas(16, "Twice", "project_harness-1.py", upload=1): "sent again",
        "typist_14_text.html": "My answer.",
        "notes.docx": "",
    }
    found = {
        "11": ("núñezjosé", True, "new"),
        "12": ("leeann", False, "loose"),
        "13": ("sly", False, "own"),
        "15": ("lab1team2", False, "a group's"),
        "16": ("twice", False, "sent again"),
        "14": ("typist", False, None),
        "anon-Xy12z": ("", True, "anonymous"),
    }
    assert collect(files) == ("canvas", found, ["notes.docx"])


def test_blackboard(collect):
    files = {}
    for username, name, code, time in [
        ("a_lee", "Ann Lee", "first", "2026-03-01-10-00-00"),
        ("a_lee", "Ann Lee", "second", "2026-03-05-10-00-00"),
        ("zoe", "Zoë (Zo) O'Neil", "zoe's", "2026-03-02-10-00-00"),
    ]:
        saved, receipt = blackboard(username, name, "lab.zip", time)
        files |= {saved: project(code)} | receipt
    files[blackboard("no_receipt", "", "lab.zip")[0]] = project("unsigned")
    saved, receipt = blackboard("li", "Li Ming", "作业.zip")
    files |= {name: text.replace(saved, "3f9a.zip") for name, text in receipt.items()}
    files["3f9a.zip"] = project("renamed")
    found = {
        "a_lee": ("Ann Lee", True, "second"),
        "zoe": ("Zoë (Zo) O'Neil", False, "zoe's"),
        "no_receipt": ("", False, "unsigned"),
        "li": ("Li Ming", False, "renamed"),
    }
    assert collect(files, due=datetime(2026, 3, 4)) == ("blackboard", found, [])


def test_moodle(collect):
    files = {
        moodle(7, "Zoë O'Neil", "lab.zip"): project("in a folder"),
        "Ann_Lee_8_assignsubmission_file_/lab.zip": project("trailing"),
        "Bo Ek_9_assignsubmission_file_lab.zip": project("flat"),
        "Sly_10_assignsubmission_file_Bo Ek_9_assignsubmission_file_z.zip": project("own"),
        "Participant_11_assignsubmission_onlinetext/onlinetext.html": "Words.",
    }
    found = {
        "7": ("Zoë O'Neil", False, "in a folder"),
        "8": ("Ann_Lee", False, "trailing"),
        "9": ("Bo Ek", False, "flat"),
        "10": ("Sly", False, "own"),
        "11": ("Participant", False, None),
    }
    assert collect(files) == ("moodle", found, [])


def test_brightspace(collect):
    files = {
        "71-55 - Ann Lee - Mar 2, 2026 1130 PM/lab.zip": project("evening"),
        "71-55 - Ann Lee - Mar 2, 2026 905 AM/lab.zip": project("morning"),
        "72-55 - Jean-Luc O'Neil - Feb 28, 2026 1200 AM/project_harness.py": "February",
        "72-55 - Jean-Luc O'Neil - 5 March 2026 0001/project_harness.py": "March",
        "73-55 - Bo Ek - Sept 1, 2025 100 PM - my - work.py": "flat",
        "index.html": "",
    }
    found = {
        "71": ("Ann Lee", False, "evening"),
        "72": ("Jean-Luc O'Neil", True, "March"),
        "73": ("Bo Ek", False, "flat"),
    }
    assert collect(files, due=datetime(2026, 3, 4)) == ("brightspace", found, [])


def test_attempts_whose_dates_cannot_be_read_are_not_chosen_between(tmp_path):
    names = [
        "1-5 - Ann - 2 mars 2026 1130",
        "1-5 - Ann - 3 mars 2026 0900",
        "2-5 - Bo - 2 mars 2026 1130",
    ]
    (path := tmp_path / "download.zip").write_bytes(zipped({f"{n}/a.py": "" for n in names}))
    with open_download(path) as download:
        assert [bool(attempt.doubt) for attempt in download.attempts] == [True, False]


def test_notebooks_lone_programs_and_repositories_are_submissions(collect):
    files = {
        "ann.ipynb": "lone notebook",
        "bo/Server.ipynb": "named notebook",
        "bo/scratch.ipynb": "",
        "cy.py": "lone",
        "di/server.py": "repository",
        "di/tests/server.py": "",
        "di/tools.py": "",
    }
    found = {student: code for student, (*_, code) in collect(files, entry="server.py")[1].items()}
    assert found == {
        "ann": "lone notebook",
        "bo": "named notebook",
        "cy": "lone",
        "di": "repository",
    }
    assert unpack([File("lab 3.ipynb", b"{}")]).harness == "project/project_harness.ipynb"
    assert unpack([File("app-1.mjs", b"")], "app.mjs").harness == "project/app.mjs"


PROJECT = {
    "project_harness.py": b"import shop\ndef run_harness(_): open('prices.csv', 'part-2.txt')",
    "shop.py": b"",
    "prices.csv": b"1",
    "part-2.txt": b"2",
    "SIM_AGENTS.md": b"Be brief.",
}


@pytest.mark.parametrize(
    "renamed",
    [
        {"project_harness.py": "project_harness-1.py", "shop.py": "shop-1.py"},
        {
            "shop.py": "shop (2).py",
            "prices.csv": "prices-3.csv",
            "SIM_AGENTS.md": "SIM_AGENTS-1.md",
        },
        {"project_harness.py": "Project_Harness.py", "prices.csv": "Prices.CSV"},
        {"project_harness.py": "project harness.py.txt", "SIM_AGENTS.md": "sim_agents.md"},
    ],
)
def test_files_that_were_renamed_on_the_way_are_the_same_project(renamed):
    original = unpack([File(*file) for file in PROJECT.items()])
    files = {renamed.get(name, name): data for name, data in PROJECT.items()}
    in_a_zip = zipped({f"Work/{name}": data for name, data in files.items()})
    for uploads in ([File(*file) for file in files.items()], [File("lab.zip", in_a_zip)]):
        work = unpack(uploads)
        assert (work.files, work.digest) == (original.files, original.digest)


def test_the_harness_is_the_file_with_its_name_or_else_the_one_that_defines_it():
    both = zipped({"project_harness (1).py": "copy", "project_harness.py": "real"})
    work = unpack([File("lab.zip", both)])
    assert work.files[work.harness] == b"real"
    work = unpack([File("shop.py", b""), File("main.py", PROJECT["project_harness.py"])])
    assert work.files[work.harness] == PROJECT["project_harness.py"]


def test_write_ups_are_the_markdown_that_the_student_wrote():
    files = {
        "README.md": "Mine.\n## To do",
        "docs/Write-up.md": "Also.",
        "project/data/doc.md": "Data.",
    }
    files |= {"project/SIM_AGENTS.md": "Be brief.", "evaluation.md": "## 1. Why?\n"}
    work = unpack([File("lab.zip", zipped(files | {"project/project_harness.py": ""}))])
    assert work.documents.write_ups == {
        "docs/Write-up.md": "Also.\n",
        "README.md": "Mine.\n## To do\n",
    }


def test_a_folder_never_merges_two_students(collect):
    files = {
        "lab03-zoë-submission.zip": project("packaged"),
        "lab03-zoë-submission (1).zip": project("a namesake, perhaps"),
        "bo.py": "lone",
        "bo.zip": project("another bo"),
        "cy/project/project_harness.py": "unzipped",
        "marks.xlsx": "",
    }
    layout, found, strays = collect(files)
    assert (layout, strays) == ("folder", ["marks.xlsx"])
    codes = ["a namesake, perhaps", "another bo", "lone", "packaged", "unzipped"]
    assert sorted(code for *_, code in found.values()) == codes


def test_names_that_only_look_like_canvas_are_asked_about(collect):
    files = {"lab_1_2041_ann.zip": project("a"), "lab_1_2042_bo.zip": project("b")}
    with pytest.raises(PracticumError, match="--layout folder"):
        collect(files)
    assert len(collect(files, layout="folder")[1]) == 2


def test_one_students_project_is_one_submission(collect):
    _, found, _ = collect({"project/project_harness.py": "mine", "project/tools.py": ""})
    assert [code for *_, code in found.values()] == ["mine"]


@pytest.mark.parametrize("file", ["app.mjs", "lab.zip", "project/app.mjs"])
def test_the_only_students_folder_is_not_taken_for_a_wrapper(tmp_path, file):
    (tmp_path / "class.zip").write_bytes(zipped({f"ann/{file}": ""}))
    with open_download(tmp_path / "class.zip") as download:
        assert [attempt.submission.id for attempt in download.attempts] == ["ann"]


def test_source_is_found_beside_other_uploads():
    report = zipped({"submission-manifest.json": "{}", "evidence.jsonl": ""})
    for other in (report, zipped({"data.csv": "1"})):
        work = unpack([File("other.zip", other), File("main.py", b"mine")])
        assert work.files[work.harness] == b"mine"
    assert unpack([File("report.zip", report)]).files == {}


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_read_rightly_or_refused(damage):
    data = bytearray(zipped({"project/project_harness.py": "mine", "evaluation.md": "Words."}))
    for place, value in damage:
        data[place % len(data)] = value
    with suppress(PracticumError):
        work = unpack([File("lab.zip", bytes(data))])
        assert work.harness is None or work.files[work.harness] == b"mine"


def test_a_file_number_of_any_length_is_no_crash(tmp_path):
    (path := tmp_path / "download.zip").write_bytes(
        zipped({"ann_1_2_a.py": "", f"bo_2_{'9' * 5000}_b.py": ""})
    )
    with open_download(path, "canvas") as download:
        assert [attempt.submission.id for attempt in download.attempts] == ["1"]


def test_a_link_in_a_submission_is_not_followed(tmp_path):
    (tmp_path / "lab.yaml").write_text("private")
    (mine := tmp_path / "inbox" / "ann").mkdir(parents=True)
    (mine / "project_harness.py").write_text("pass")
    (mine / "stolen").symlink_to(tmp_path / "lab.yaml")
    with open_download(tmp_path / "inbox") as download:
        assert [file.name for file in download.attempts[0].files] == ["project_harness.py"]
