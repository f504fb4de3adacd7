"""What `lab release` gives students, and what `lab add` does with it."""

import json
import shutil
import stat
import zipfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from workspaces import LABS, call

from practicum.authoring.bundle import read_bundle
from practicum.authoring.install import add_bundle
from practicum.authoring.lab_folder import find_lab
from practicum.authoring.release import make_bundle
from practicum.authoring.scaffold import new_lab
from practicum.grading.plan import plan
from practicum.scenario.load import parse_scenario
from practicum.scenario.student_copy import student_copy
from practicum.support.errors import PracticumError
from practicum.workspace.paths import Workspace

SAMPLE = Path(__file__).parents[1] / "formats" / "lab-bundle-v1.zip"
SECRETIVE = """
schema_version: 2
id: week-2
# SECRET: the second step is about the safe.
variables:
  base: {integer: [1, 9]}
  shown: {value: "{{ base + 1 }}"}
  SECRET_base: {code: 4}
  SECRET_code: {value: "SECRET {{ SECRET_base }}"}
steps:
  - {user: "I have {{ shown }}.", reply: no, then: SECRET}  # leads to the SECRET
  - {id: SECRET, hidden: yes, user: "Find SECRET {{ SECRET_code }}", reply: SECRET}
  - {user: "007", reply: {json: [007, "7", 7, null, "null"]}}
  - {id: SECRET-2, hidden: true, after: start, user: SECRET, reply: SECRET}
  - {id: fresh, user: Find the ferry., reply: Yes.}
  - {id: back, after: SECRET, user: Back again., reply: Yes.}
synonyms: [[ferry, boat, SECRET], [find, seek]]
rules:
  - {after: SECRET, when: {exact: SECRET}, reply: SECRET}
  - {when: {exact: help}, reply: Here., then: SECRET}
search:
  - {query: find secret, results: [{title: SECRET, url: SECRET}]}
  - {query: ferry, results: [{title: Ferries, url: u}]}
browser:
  client_directory: project/web
  cases:
    - {id: seen, title: Seen, steps: [{assert: no_console_errors}]}
    - {id: SECRET, title: SECRET, hidden: true, steps: [{assert: no_console_errors}]}
"""


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def lab(tmp_path):
    new_lab(tmp_path / "week-2")
    return tmp_path / "week-2"


def test_nothing_of_a_hidden_part_is_released_and_the_rest_is_unchanged():
    text = student_copy(SECRETIVE, "lab.yaml").text
    assert "secret" not in text.lower()
    whole, copy = (parse_scenario(each, "lab.yaml", 5) for each in (SECRETIVE, text))
    assert {step.id: step.after for step in copy.steps} == {
        "step-1": None,
        "step-3": "step-1",
        "fresh": None,
        "back": "step-1",
    }
    assert [(s.entry.option, s.entry.reply) for s in copy.steps] == [
        (s.entry.option, s.entry.reply) for s in whole.steps if not s.hidden
    ]
    assert (len(copy.rules), len(copy.suite.search), plan(copy)[-1].id) == (1, 1, "browser.seen")
    assert student_copy(SECRETIVE, "lab.yaml").load().digest == copy.digest != whole.digest
    assert student_copy(text, "lab.yaml").text == text


@given(st.lists(st.text() | st.sampled_from(["no", "~", "1e3", "0x1F", "<<", "=", "1:30"])))
def test_any_text_survives_release(texts):
    lab = {
        "schema_version": 2,
        "templates": False,
        "steps": [{"user": "Hi", "reply": {"json": texts}}],
    }
    text = json.dumps(lab)
    assert student_copy(text, "lab.json").load().digest == parse_scenario(text, "lab.json").digest


def test_a_version_1_lab_is_released_as_it_is_unless_it_hides_a_case():
    [file] = LABS.glob("lab05-*/lab05.json")
    made = make_bundle(find_lab(str(file)))
    assert (made.lab_id, made.files["lab.json"].content) == ("lab05", file.read_bytes())
    [file] = LABS.glob("lab04-*/lab04.yaml")
    data = yaml.safe_load(file.read_text(encoding="utf-8"))
    data["browser_tests"]["cases"][0] |= {"hidden": True, "title": "SECRET"}
    text = student_copy(yaml.safe_dump(data), "lab04.yaml").text
    assert "SECRET" not in text
    copy = parse_scenario(text, "lab.yaml")
    assert (copy.format_version, copy.suite.hidden_points) == (1, 1)
    assert parse_scenario(text.partition("hidden_points")[0], "lab.yaml").digest == copy.digest


def test_from_release_to_a_students_run(desk, lab):
    for name in (".env", ".env.local", "prod.env", ".envrc", ".env.example"):
        (lab / "starter" / name).write_text("KEY=1")
    (lab / "starter/.DS_Store").write_text("")
    (lab / "answers.md").write_text("Answers")
    assert desk.call("lab", "release", lab, cwd=lab.parent).returncode == 0
    made = lab.with_name("week-2-students.zip")
    assert zipfile.ZipFile(made).namelist() == [
        "bundle.json",
        "lab.yaml",
        "handout.md",
        "starter/.env.example",
        "starter/SIM_AGENTS.md",
        "starter/project_harness.py",
    ]
    assert desk.call("lab", "add", made).returncode == 0
    assert (desk.root / "labs/week-2/evaluation.md").is_file()
    record = desk.grade("week-2")
    assert (list(record["steps"]), record["earned"]) == (["greet", "remember"], 0)
    assert (
        record["scenario_digest"]
        == student_copy(find_lab(str(lab)).text(), "lab.yaml").load().digest
    )


def release(lab):
    return call("lab", "release", lab, "-o", "out.zip", cwd=lab)


def test_a_lab_with_hidden_steps_takes_the_source_or_warns(lab):
    file = lab / "lab.yaml"
    file.write_text(file.read_text().replace("{source: true}", "{}"))
    assert "hold no code" not in release(lab).stderr
    assert read_bundle(lab / "out.zip").lab().suite.submit_source
    file.write_text(file.read_text().replace("submit: {}", "submit: {source: false}"))
    assert "hold no code" in release(lab).stderr


@pytest.mark.parametrize("flaw", ["depends on a hidden step", "starter is the answer", "link"])
def test_a_bad_release_is_refused(lab, flaw):
    if flaw == "link":
        (lab / "starter/more").symlink_to(lab / "reference")
    elif flaw == "starter is the answer":
        shutil.copytree(lab / "reference", lab / "starter", dirs_exist_ok=True)
    else:
        with (lab / "lab.yaml").open("a") as file:
            file.write("  - {user: One more., expect: {keeps: [goodbye]}, reply: Yes.}\n")
    result = release(lab)
    words = {"link": "is a link", "starter is the answer": "same as the reference"}
    assert (result.returncode, list(lab.glob("*.zip"))) == (2, [])
    assert words.get(flaw, "depends on a hidden step") in result.stderr


def test_add_never_overwrites_work(desk):
    mine = [
        desk.write(f"project/{name}", "mine") for name in ("project_harness.py", "SIM_AGENTS.md")
    ]
    mine += [desk.write(f"labs/lab04/{name}", "mine") for name in ("evaluation.md", "lab04.yaml")]
    before = tree(desk.root)
    assert "--update" in desk.call("lab", "add", "lab04").stderr
    assert tree(desk.root) == before

    assert "Yours, kept" in desk.call("lab", "add", "4", "--update").stdout
    mine[-1] = mine[-1].with_name("lab04.yaml.old1")
    assert [path.read_text() for path in mine] == ["mine"] * 4
    assert (desk.root / "project/shop.py").is_file()
    assert "TODO" in (desk.root / "labs/lab04/starter/project_harness.py").read_text()
    assert "hidden:" not in (desk.root / "labs/lab04/lab.yaml").read_text()


def test_add_does_not_write_through_a_link(desk, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (desk.root / "labs/week-2").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(PracticumError, match="is a link"):
        add_bundle(Workspace(desk.root), read_bundle(SAMPLE))
    assert tree(tmp_path / "elsewhere") == {}


def rezipped(path, changes, folder=""):
    with zipfile.ZipFile(SAMPLE) as sample, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        members = {folder + name: sample.read(name) for name in sample.namelist()}
        for name, content in (members | changes).items():
            if content is not None:
                new.writestr(name, content)
    return path


def test_the_saved_sample_opens_even_when_a_mac_has_zipped_it_again(tmp_path):
    sample = read_bundle(SAMPLE)
    assert (sample.lab_id, len(sample.files)) == ("week-2", 4)
    clutter = {"week/": "", "__MACOSX/week/._lab.yaml": "x", "week/.DS_Store": "x"}
    assert read_bundle(rezipped(tmp_path / "again.zip", clutter, "week/")) == sample


LINK = zipfile.ZipInfo("starter/link")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16
NAMES = ["../x", "/x", "starter/../../x", "starter/..\\x", "starter/C:x", "starter//x"]
NAMES += ["starter/nul.txt", "starter/.git/config", "starter/PROJECT_HARNESS.py", "evaluation.md"]


@pytest.mark.parametrize(
    "changes",
    [
        *({name: "x"} for name in NAMES),
        {"starter/project_harness.py/x": "x"},
        {LINK: "../../x"},
        {"bundle.json": None},
        {"bundle.json": "["},
        {"bundle.json": '{"format_version": 2}'},
        {"bundle.json": '{"format_version": 1, "lab_id": "../x"}'},
        {"bundle.json": '{"format_version": 1, "lab_id": "LAB00"}'},
        {"lab.yaml": None},
        {"lab.yaml": "steps: ["},
        {f"starter/{n}": "" for n in range(2200)},
    ],
    ids=lambda changes: str(next(iter(changes)))[:30],
)
def test_a_hostile_or_damaged_bundle_is_refused(tmp_path, changes):
    with pytest.raises(PracticumError):
        read_bundle(rezipped(tmp_path / "bad.zip", changes))


def test_a_bundle_that_expands_too_far_is_refused(desk, tmp_path):
    bomb = rezipped(tmp_path / "bomb.zip", {"starter/zeros": bytes(101 * 2**20)})
    before = tree(desk.root)
    assert "the limit is 100 MiB" in desk.call("lab", "add", bomb).stderr
    assert tree(desk.root) == before
