"""Packaged ZIPs, true and falsified; and the formats of other graders."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from classroom import cohort
from classroom.cohort import LAB, MISTAKEN, RIGHT, SECRETS, read_csv, repackaged, unzipped, zipped
from classroom.stand_in import run_here
from workspaces import Desk

from practicum.scenario.student_copy import student_copy
from practicum.submission.assessment import Assessment
from practicum.submission.assessment import TestOptions as Options
from practicum.submission.package import package_lab
from practicum.workspace.paths import Workspace

RELEASED = student_copy(LAB, "lab.yaml").text
EVALUATION = "## What did you learn?\n<script>alert(1)</script> Retries matter.\n"


def package(folder, code, lab=RELEASED, name="Zoë O'Neil"):
    desk = Desk(folder)
    desk.write("labs/lab03/lab.yaml", lab)
    desk.write("labs/lab03/evaluation.md", EVALUATION)
    desk.write("project/project_harness.py", code)
    workspace = Workspace(desk.root)
    Assessment(workspace, "lab03", Options(python=sys.executable)).run()
    return package_lab(workspace, workspace.lab("lab03"), name).archive_path.read_bytes()


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    folder, lazy = tmp_path_factory.mktemp("students"), MISTAKEN["no system message"]
    partial = package(folder / "partial", lazy)
    report = re.sub(rb"\*\*[\d.]+ /", b"**5.00 /", unzipped(partial)["test-summary.md"], count=1)

    def add_history(manifest):
        session = dict.fromkeys(("file", "session_id", "start", "last_event"), "x")
        manifest["editing_history"]["sessions"] = [session | {"events": 9, "heavy": 3}]

    honest = package(folder / "honest", RIGHT, name="=HYPERLINK(1) <b>Zoë")
    return {
        "honest": honest,
        "pasted": repackaged(honest, {}, add_history),
        "partial": partial,
        "edited-report": repackaged(partial, {"test-summary.md": report}),
        "edited-file": zipped(unzipped(partial) | {"evidence.jsonl": b"{}"}),
        "weak-lab": package(
            folder / "weak", lazy, RELEASED.replace("system: true", "system: false")
        ),
        "no-source": package(
            folder / "bare", RIGHT, RELEASED.replace("source: true", "source: false")
        ),
    }


def test_the_regrade_gives_the_true_score_and_shows_the_difference(course, zips):
    for name, data in zips.items():
        course.hand_in(f"{name}.zip", data)
    book = course.folder / "export.csv"
    book.write_text(
        "Student,ID,SIS Login ID,Lab 3 (1)\nA,1,partial,EX\nB,2,no-source,\nC,3,pasted,\n"
    )
    grades = course.grade("--gradebook", book, exits=1)
    lazy = dict.fromkeys(("partial", "edited-report", "edited-file", "weak-lab"), "5")
    assert course.scores() == {"honest": "6", "pasted": "6", "no-source": ""} | lazy
    assert "practicum verify" in course.result.stdout
    assert "honest (no row fits)" in course.result.stdout
    assert [row["Lab 3 (1)"] for row in read_csv(course.out / "gradebook.csv")] == ["6"]

    report = course.report()
    claims = report.partition('<h2 id="claims">')[2].partition("<h2")[0]
    rows = {row[0]: row[1] for row in re.findall(r"marking/([\w-]+)\.html(.*)", claims)}
    assert rows.keys() == {"edited-report", "edited-file", "weak-lab"}
    assert re.search("5 / 5.*4 / 5.*Its report says 5", rows["edited-report"])
    assert re.search("5 / 5.*4 / 5.*different lab", rows["weak-lab"])
    assert "Changed since packaging: evidence.jsonl" in rows["edited-file"]
    assert re.search(r"Drops the system prompt.*\(4\)", report)
    assert "3 of 1,000 or more" in course.marking_page("pasted")

    assert grades["honest"]["name"].startswith("'=HYPERLINK")
    assert "&lt;script&gt;alert(1)&lt;/script&gt; Retries matter." in course.marking_page("honest")
    assert not re.search("<script|<b>Zoë", course.marking_page("honest") + course.page("honest"))
    assert "<b>Zoë" not in report


def test_verify_checks_hashes_and_the_lab_and_labels_scores(tmp_path, zips):
    course = cohort.Course(tmp_path, run_here)
    paths = {name: course.hand_in(f"{name}.zip", data) for name, data in zips.items()}
    course.hand_in("corrupt.zip", b"PK")
    course.hand_in("by-hand.zip", zipped({"project_harness.py": RIGHT}))
    assert run_here("verify", course.lab, paths["honest"], paths["partial"]).returncode == 0
    result = run_here("verify", course.lab, course.inbox, "--out", tmp_path / "scores.csv")
    assert (result.returncode, result.stdout.count("PROBLEM")) == (1, 6)
    rows = {row["id"]: row for row in read_csv(tmp_path / "scores.csv")}
    partial = rows["partial"]
    assert (partial["self_reported_score"], partial["status"]) == ("4", "self-reported")
    assert (partial["greet"], partial["possible"]) == ("0", "5")
    problems = {
        "edited-report": "Its report says 5",
        "edited-file": "evidence.jsonl",
        "weak-lab": "different lab",
        "corrupt": "damaged",
        "by-hand": "no manifest",
    }
    assert all(words in rows[name]["problems"] for name, words in problems.items())


def test_verify_reads_the_score_of_a_zip_from_cit_course_tools(tmp_path, zips):
    course = cohort.Course(tmp_path, run_here)
    report = b"# Lab\r\n\r\n## Score\r\n\r\n**2.40 / 5.00 verified points (48.00%)**\r\n"
    old = repackaged(zips["honest"], {"test-summary.md": report}, lambda m: m.pop("scores"))
    result = run_here("verify", course.lab, course.hand_in("old.zip", old))
    assert result.returncode == 0
    assert "2.40 / 5.00, self-reported" in result.stdout


def test_junit_xml_has_a_case_for_each_step(desk):
    desk.write("labs/lab03/lab.yaml", RELEASED)
    desk.write("project/project_harness.py", "print('\\x1b<&\\0')\n" + MISTAKEN["no retry"])
    assert desk.run("test", "lab03", "--junit", "reports/junit.xml").returncode == 1
    [suite] = ElementTree.parse(desk.root / "reports" / "junit.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "0"]
    cases = {case.get("name"): case for case in suite.iter("testcase")}
    assert [name for name, case in cases.items() if case.find("failure") is not None] == ["busy"]
    assert "sent again" in cases["busy"].find("failure").get("message")
    assert "\\x1b<&\\x00" in cases["busy"].find("system-out").text
    assert cases["add"].find("properties/property[@name='score']").get("value") == "2"


@pytest.fixture
def gradescope(course):
    """A mock of Gradescope's folder, where any user can reach it, and a way to run it."""
    released = run_here("lab", "release", course.lab, "--gradescope", cwd=course.folder)
    assert released.returncode == 0, released.stderr
    with (
        tempfile.TemporaryDirectory() as folder,
        ZipFile(course.folder / "lab03-gradescope.zip") as bundle,
    ):
        root = Path(folder, "autograder")
        root.parent.chmod(0o755)
        assert not [name for name in bundle.namelist() if "/reference/" in name]
        for member in bundle.infolist():
            Path(bundle.extract(member, root / "source")).chmod(member.external_attr >> 16 & 0o777)
        shutil.copy(root / "source" / "run_autograder", root)
        for name in ("submission", "results"):
            (root / name).mkdir()
        metadata = {"created_at": "2026-03-02T09:00:00Z", "users": [{"id": 1, "name": "Ann"}]}
        (root / "submission_metadata.json").write_text(json.dumps(metadata))

        def run(files, **settings):
            for name, content in files.items():
                (root / "submission" / name).parent.mkdir(exist_ok=True)
                (root / "submission" / name).write_text(content)
            environment = {"PATH": os.environ["PATH"], "PRACTICUM_ENVIRONMENT": sys.prefix}
            ran = subprocess.run([root / "run_autograder"], env=environment | settings, timeout=90)
            results = root / "results" / "results.json"
            assert results.exists() == (ran.returncode == 0)
            return json.loads(results.read_text()) if results.exists() else None

        yield root, run


def test_the_gradescope_autograder_writes_valid_results(gradescope):
    _, run = gradescope
    assert run({"essay.txt": "Words."})["score"] == 0
    results = run({"project/project_harness.py": MISTAKEN["forgetful"]})
    tests = results["tests"]
    assert 0 < results["score"] == pytest.approx(sum(test["score"] for test in tests), abs=1e-3)
    assert [test["max_score"] for test in tests] == [1, 2, 1, 1, 1]
    assert [test["number"] for test in tests] == list("12345")
    assert {test["status"] for test in tests} == {"passed", "failed"}
    assert [test["visibility"] for test in tests][2:] == ["visible", "after_published", "visible"]
    assert "Earlier turns are sent again" in tests[1]["output"]
    assert not any(word in json.dumps(results).lower() for word in SECRETS)
    assert run({"project/project_harness.py": "import any_framework"}) is None
    assert run({}, VIRTUAL_ENV=str(broken_environment(gradescope[0]))) is None


def broken_environment(root):
    python = root.parent / "broken" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.touch()
    return python.parents[1]


def test_without_a_sandbox_gradescope_runs_code_as_a_guest(gradescope):
    root, run = gradescope
    if os.geteuid() != 0 or not Path("/usr/bin/python3").exists():
        pytest.skip("needs root, as Gradescope has, and the system's Python")
    tools, environment = root.parent / "tools", root.parent / "environment"
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", environment], check=True)
    tools.mkdir()
    for name in ("bash", "dirname"):
        (tools / name).symlink_to(shutil.which(name))
    listener = socket.create_server(("127.0.0.1", 0))
    code = f"""
import os, socket
assert os.getuid() == 65534
assert socket.socket().connect_ex({listener.getsockname()}) != 0
assert not os.access({str(root / "source" / "lab.yaml")!r}, os.R_OK)
assert not os.access({str(root / "results")!r}, os.W_OK)
for path in ("notes", "project/notes", "~/notes", os.environ["PRACTICUM_LOGS"] + "/notes"):
    open(os.path.expanduser(path), "w").close()
"""
    results = run(
        {"project_harness.py": code + RIGHT}, PATH=str(tools), VIRTUAL_ENV=str(environment)
    )
    listener.close()
    assert results["score"] == 6, results


def test_the_guides_commands_work(course, zips):
    download = zipped({cohort.canvas(41, "Zoë", "lab.zip"): zips["honest"]})
    (course.folder / "submissions.zip").write_bytes(download)
    (course.folder / "export.csv").write_text("Student,ID,Lab 3 (1)\nPoints Possible,,10\nZ,41,\n")
    guide = (Path(__file__).parents[2] / "docs" / "grading-a-class.md").read_text(encoding="utf-8")
    for command in re.findall(r"```sh\n *practicum (.*)", guide):
        assert run_here(*command.split(), cwd=course.folder).returncode == 0, command
    assert (course.folder / "graded/lab03/gradebook.csv").read_text().endswith("Z,41,,10\n")
    assert read_csv(course.folder / "self-reported.csv")[0]["self_reported_score"] == "5"
    assert (course.folder / "lab03-gradescope.zip").exists()
