import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
from workspaces import failed_checks

import practicum
from practicum.authoring.audit.run import audit_lab
from practicum.authoring.lab_folder import course_lab
from practicum.scenario.load import load_scenario
from practicum.submission.assessment import Assessment
from practicum.submission.assessment import TestOptions as Options
from practicum.support.errors import PracticumError
from practicum.workspace.paths import Workspace

QUIET = {"assert": "no_console_errors"}


@pytest.mark.parametrize("name", ["correct", "partial"])
def test_lab04_gives_the_recorded_scores_and_packages(chromium, desk, name):
    recorded = desk.sample("lab04", name)["runs"][name]
    captures = desk.root / "labs/lab04/results/browser-failures"
    desk.write(captures / "phone-keys.png", "from an earlier run")
    # A click that can never succeed waits out this limit.
    result = desk.run("test", "lab04", "--timeout", 8)
    assert result.returncode == recorded["exit_code"]
    assert f"Score: {recorded['earned']:.2f} / {recorded['possible']:.2f}" in result.stdout
    steps, wanted_captures = desk.state("lab04")["steps"], set()
    assert list(steps) == list(recorded["steps"])
    for step_id, wanted in recorded["steps"].items():
        step = steps[step_id]
        assert (step["status"], step["possible"]) == (wanted["status"], wanted["possible"])
        assert step["score"] == pytest.approx(wanted["score"], abs=1e-6)
        assert failed_checks(step) == wanted["failed_checks"]
        assert len(step["checks"]) == wanted["checks_total"]
        if step["status"] == "failed" and step_id.startswith("browser."):
            assert all(check["hint"] for check in step["checks"] if not check["passed"])
            picture, trace = (desk.root / path for path in step["failure_artifacts"])
            assert picture.read_bytes().startswith(b"\x89PNG")
            assert "trace.trace" in zipfile.ZipFile(trace).namelist()
            wanted_captures |= {f"{step_id[8:]}.png", f"{step_id[8:]}-trace.zip"}
    assert {path.name for path in captures.iterdir()} == wanted_captures
    assert steps["browser.loads"]["checks"][0]["requirement_id"] == "FR-01"

    packaged = desk.run("package", "lab04", "--student-name", "Sam Ple", "--json")
    with zipfile.ZipFile(json.loads(packaged.stdout)["archive_path"]) as archive:
        assert archive.namelist() == recorded["package"]["members"]
        assert archive.read("evidence.jsonl").count(b"browser_operation_completed") == 37


def test_faulty_pages_fail_with_their_cause_and_spoil_no_other_case(chromium, browser_lab):
    remembers = """<p></p><script>
        if (localStorage.seen) console.error("the profile is not fresh");
        localStorage.seen = 1;
        fetch("/api/conversations", {method: "POST"}).then(r => r.json())
          .then(r => document.querySelector("p").textContent = r.conversation.id)</script>"""
    first_id = {"assert": "text", "selector": "p", "contains": "conversation-0001"}
    files = {
        "frozen.html": '<button onclick="for (;;);">Go</button>',
        "twice.html": "<p>a</p><p>b</p>",
        "late.html": '<script>fetch("/api/config").then(() => fetch("/api/nope"))</script>',
        "throws.html": "<script>missing()</script>",
        "empty.html": '<a download="a.txt" href="data:,">Save</a>',
        "other.html": '<a download="a.txt" href="data:,Kim">Save</a>',
        "typo.html": '<script src="typo.js"></script>',
        "typo.js": "let a;\nlet b;\nlet = = 1;",
        "logs.html": "<p>\n<script>console.error('Oh')</script>",
        "injects.html": '<input oninput="out.innerHTML = value"><p id="out">',
        "fresh.html": remembers,
        "again.html": remembers,
    }
    desk = browser_lab(
        files,
        timeout=8,
        frozen=[{"action": "click", "selector": "button"}, *[first_id] * 20],
        fresh=[first_id, QUIET],
        twice=[{"assert": "visible", "selector": "p"}, {"action": "click", "selector": "p >> ["}],
        late=[QUIET],
        throws=[QUIET],
        empty=[{"assert": "download", "selector": "a"}],
        other=[
            {"assert": "download", "selector": "a", "contains": "Em", "required": True},
            QUIET,
        ],
        typo=[QUIET],
        logs=[QUIET],
        injects=[{"action": "fill", "selector": "input", "value": "A <img src=x> b"}, QUIET],
        again=[first_id, QUIET],
        idle=[],
    )
    steps = {name[8:]: step for name, step in desk.grade("lab01")["steps"].items()}
    assert steps["fresh"]["status"] == steps["again"]["status"] == "passed"
    assert steps["idle"]["status"] == "error"
    for name, field, said in [
        ("frozen", "hint", "loop that never ends"),
        ("twice", "actual", "2 matching elements"),
        ("late", "actual", "/api/nope"),
        ("throws", "actual", "missing is not defined (/throws.html, line 1)"),
        ("typo", "actual", "(/typo.js, line 3)"),
        ("logs", "actual", "Oh (/logs.html, line 2)"),
        ("injects", "message", 'into HTML: <img src="x">, inside #out'),
        ("empty", "actual", "0 bytes"),
        ("other", "actual", "without 'Em'"),
    ]:
        assert (steps[name]["status"], steps[name]["score"]) == ("failed", 0)
        assert said in steps[name]["checks"][0][field]


def test_cancelling_leaves_no_browser(chromium, browser_lab):
    desk = browser_lab({}, slow=[{"action": "click", "selector": "#never"}, QUIET])
    before, started = set(psutil.Process().children(recursive=True)), set()

    def cancel_once_a_page_is_open():
        started.update(set(psutil.Process().children(recursive=True)) - before)
        if sum("chrom" in child.name().lower() for child in started if child.is_running()) > 4:
            raise PracticumError("Cancelled.")

    with pytest.raises(PracticumError, match="Cancelled"):
        Assessment(Workspace(desk.root), "lab01", Options()).run(
            checkpoint=cancel_once_a_page_is_open
        )
    alive = psutil.wait_procs(started, timeout=3)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("how", ["absent", "link"])
def test_missing_client_is_the_students_failure(desk, tmp_path, how):
    desk.sample("lab04", "correct")
    moved = (desk.root / "project/web").rename(tmp_path / "web")
    if how == "link":
        desk.sample("lab04")
        lab = desk.root / "labs/lab04/lab04.yaml"
        lab.write_text(lab.read_text().replace("project/web", "labs/web"))
        (desk.root / "labs/web").symlink_to(moved, target_is_directory=True)
    record = desk.grade("lab04", env={"PRACTICUM_BROWSER": "no-such-browser"})
    assert (record["earned"], record["possible"], record["submission_ready"]) == (1, 5, True)
    assert "web/index.html was not found" in record["steps"]["browser.send"]["causes"][0]["message"]


@pytest.mark.parametrize("lacking", ["named", "broken", "extra"])
def test_missing_browser_is_not_graded_and_says_how_to_mend_it(desk, lacking):
    pytest.importorskip("playwright")
    desk.sample("lab04", "correct")
    shadow = desk.write("shadow/playwright.py", "raise ModuleNotFoundError(name='playwright')")
    env, fix = {
        "named": ({"PRACTICUM_BROWSER": "no-such-browser"}, "Set it to the path"),
        "broken": ({"PRACTICUM_BROWSER": sys.executable}, "practicum browser install"),
        "extra": ({"PYTHONPATH": str(shadow.parent)}, '"playwright>='),
    }[lacking]
    record = desk.grade("lab04", env=env)
    assert (record["earned"], record["possible"], record["passed"]) == (1, 1, False)
    assert fix in record["steps"]["browser.send"]["infrastructure_error"]
    for arguments, code in ((["browser"], 1), (["package", 4, "--student-name", "Sam"], 2)):
        result = desk.run(*arguments, env=env)
        assert (result.returncode, fix in result.stdout + result.stderr) == (code, True)


def test_install_downloads_nothing_when_a_browser_works(chromium, cli):
    unreachable = os.environ | {"PLAYWRIGHT_DOWNLOAD_HOST": "not an address"}
    result = cli("browser", "install", env=unreachable)
    assert result.returncode == 0
    assert result.stdout.startswith("Ready: ")
    assert "nothing to download" in result.stdout


def test_documented_lab_passes_on_the_courses_page(chromium, desk):
    page = (Path(__file__).parents[2] / "docs/browser-labs.md").read_text(encoding="utf-8")
    desk.write("labs/lab08/lab.yaml", page.split("```yaml\n")[1].split("```")[0])
    client = Path(practicum.__file__).parent / "authoring/course/lab07/reference/web"
    shutil.copytree(client, desk.root / "project/web")
    assert "Score: 2.00 / 2.00" in desk.run("test", "lab08").stdout


def test_lab07_gives_nothing_for_saving_another_file_under_the_exports_name(chromium, desk):
    lab = Path(practicum.__file__).parent / "authoring/course/lab07"
    shutil.copytree(lab / "reference", desk.root / "project", dirs_exist_ok=True)
    desk.write("labs/lab07/lab.yaml", (lab / "lab.yaml").read_text(encoding="utf-8"))
    script = (lab / "reference/web/app.js").read_text(encoding="utf-8")
    desk.write("project/web/app.js", script.replace("/export`", "`"))
    steps = desk.grade("lab07")["steps"]
    assert [step["score"] for step in steps.values()] == [2, 2, 0, 1]


def test_lab07_passes_its_audit_and_its_starter_earns_nothing(chromium):
    lab = course_lab("lab07")
    audit = audit_lab(load_scenario(lab.file), lab.reference, lab.starter, sys.executable)
    assert (audit.faults, audit.starter.earned) == ([], 0)
