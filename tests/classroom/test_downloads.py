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
    def read(files, **options):
        path = tmp_path / "download.zip"
        if request.param == "unzipped":
            path = tmp_path / "download"
            for name, content in (files | {".DS_Store": ""}).items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            wrapper = "submissions/" * (request.param != "zip")
            path.write_bytes(zipped({wrapper + name: content for name, content in files.items()}))
        with open_download(path, **options) as download:
            found = {}
            for entry in download.entries:
                work = unpack([File(file.name, file.read()) for file in entry.files])
                code = work.files[work.harness].decode() if work.harness else None
                found[entry.id] = (entry.name, entry.late, code)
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
        "typist_14_text.html": "My answer.",
        "notes.docx": "",
    }
    found = {
        "11": ("núñezjosé", True, "new"),
        "12": ("leeann", False, "loose"),
        "13": ("sly", False, "own"),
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
        assert [entry.id for entry in download.entries] == ["ann"]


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
        assert [entry.id for entry in download.entries] == ["1"]


def test_a_link_in_a_submission_is_not_followed(tmp_path):
    (tmp_path / "lab.yaml").write_text("private")
    (mine := tmp_path / "inbox" / "ann").mkdir(parents=True)
    (mine / "project_harness.py").write_text("pass")
    (mine / "stolen").symlink_to(tmp_path / "lab.yaml")
    with open_download(tmp_path / "inbox") as download:
        assert [file.name for file in download.entries[0].files] == ["project_harness.py"]
