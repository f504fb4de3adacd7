"""A lab's data folders, provided files, entry and questions, from its author to its marks."""

import io
import json
import secrets
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from zipfile import ZipFile

import pytest
from workspaces import ASK

from practicum.authoring.audit.run import audit_lab
from practicum.authoring.bundle import read_bundle
from practicum.authoring.install import add_bundle
from practicum.authoring.lab_folder import LabFolder
from practicum.authoring.release import make_bundle, prove_passable
from practicum.classroom.gradescope.bundle import autograder_zip
from practicum.classroom.jobs import MarkingJob, Setup
from practicum.classroom.marker import Marker
from practicum.classroom.unpacking import File, unpack
from practicum.scenario.load import load_scenario
from practicum.scenario.student_copy import student_copy
from practicum.submission.assessment import Assessment
from practicum.submission.assessment import TestOptions as Options
from practicum.submission.package import package_lab
from practicum.support.errors import InvalidFile, PracticumError
from practicum.workspace.paths import Workspace

LAB = """\
schema_version: 2
id: desk
entry: agent/main.py
submit: {source: true}
provides: [../common/plumbing.py]
data: [docs, {folder: secret, hidden: true}, {folder: code, templates: false}]
questions: ["Why chunk? Explain."]
write_up: Describe your design.
variables:
  days: {integer: [11, 89]}
  pin: {code: 8}
  unsought: {code: 4}
steps:
  - {id: days, user: returns, reply: Fine., expect: {sends: ["within {{ days }} days"]}}
  - {id: safe, hidden: true, points: 2, user: staff, reply: Fine., expect: {sends: ["{{ pin }}"]}}
"""
MAIN = """\
from plumbing import ask
from agent.words import ROLE
from .finding import find

def run_harness(context):
    while prompt := context.get_user_prompt():
        ask(context, [{"role": ROLE, "content": find(context, prompt["content"])}, prompt])
"""
FINDING = """\
from pathlib import Path

def find(context, name):
    assert Path(context.data_directory, "logo.png").read_bytes() == b"\\x89PNG\\0\\xff{{"
    return Path(context.data_directory, name + ".md").read_text()
"""
SOLUTION = {"agent/main.py": MAIN, "agent/finding.py": FINDING, "agent/words.py": "ROLE = 'system'"}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def lab(tmp_path):
    write(tmp_path, {"common/plumbing.py": ASK})
    files = {
        "lab.yaml": LAB,
        "docs/returns.md": "Return it within {{ days }} days.\n".encode("utf-16"),
        "docs/staff.md": "The code is {{ pin }}.",
        "docs/deep/other.md": "{{ unsought }}",
        "docs/logo.png": b"\x89PNG\0\xff{{",
        "docs/.DS_Store": "litter",
        "secret/plans.md": "Expand.",
        "code/page.html": "{{ title }}",
    }
    write(tmp_path / "desk", files)
    write(tmp_path / "desk/reference", SOLUTION)
    return LabFolder(tmp_path / "desk/lab.yaml")


def added(desk, lab, **options):
    (zipped := lab.file.with_name("students.zip")).write_bytes(make_bundle(lab).zipped())
    return add_bundle(Workspace(desk.root), read_bundle(zipped), **options)


def run(desk):
    return Assessment(Workspace(desk.root), "desk", Options(python=sys.executable)).run()


def test_a_folder_is_filled_from_the_seed_and_counts_in_the_digest(lab):
    first = load_scenario(lab.file)
    drawn = first.with_seed(5)
    assert drawn.data["returns.md"] == f"Return it within {drawn.variables['days']} days.\n"
    assert drawn.data["page.html"] == "{{ title }}"
    assert ".DS_Store" not in drawn.data
    digests = {first.digest}
    for name in ("docs/staff.md", "../common/plumbing.py"):
        write(lab.file.parent, {name: "changed"})
        digests.add(load_scenario(lab.file).digest)
    assert len(digests) == 3


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"lab.yaml": LAB.replace("[docs,", "[doks,")}, "lab.yaml:6: There is no file in 'doks'"),
        ({"lab.yaml": LAB.replace("[docs,", "[./,")}, "the lab's own folder"),
        ({"docs/new.md": "{{ dais }}"}, "In docs/new.md: There is no variable named 'dais'"),
        ({"secret/Staff.md": "Twice."}, "'staff.md' is also used"),
        ({"lab.yaml": LAB.replace("agent/main.py", "../main.py")}, "cannot be a file's name"),
        ({"lab.yaml": LAB.replace("main.py", "main.js")}, "neither Python nor a notebook"),
    ],
)
def test_a_slip_is_named(lab, change, said):
    write(lab.file.parent, change)
    with pytest.raises(InvalidFile, match=said):
        load_scenario(lab.file)


def test_students_get_what_is_theirs_and_are_told_what_is_hidden(desk, lab):
    bundle = make_bundle(lab)
    assert sorted(bundle.files) == [
        *("data/deep/other.md", "data/logo.png", "data/returns.md", "lab.yaml"),
        *("plain-data/page.html", "provided/plumbing.py"),
    ]
    assert b"pin" not in bundle.files["lab.yaml"].content
    record = prove_passable(bundle, lab.reference, sys.executable)
    assert (record.score.earned, record.hidden_points) == (1, 2)
    whole = load_scenario(lab.file)
    assert record.scenario_digest == student_copy(LAB, "lab.yaml", whole.files).load().digest


def test_a_provided_file_is_put_back_and_an_edited_one_is_kept(desk, lab):
    added(desk, lab)
    plumbing = desk.root / "project/plumbing.py"
    write(desk.root / "project", SOLUTION)
    for number in (1, 2):
        plumbing.write_text(f"mine = {number}")
        record = run(desk)
        assert (record.score.earned, record.submission_ready) == (1, True)
        assert f"labs/desk/replaced/{number}/plumbing.py" in record.warnings[0]
    assert (desk.root / "labs/desk/replaced/1/plumbing.py").read_text() == "mine = 1"
    plumbing.unlink()
    assert (run(desk).warnings, plumbing.read_text()) == ([], ASK)


def test_the_entry_itself_can_be_provided(desk, lab):
    provides = "{plumbing.py: ../common/plumbing.py, agent/main.py: reference/agent/main.py}"
    write(lab.file.parent, {"lab.yaml": LAB.replace("[../common/plumbing.py]", provides)})
    added(desk, lab)
    write(desk.root / "project", SOLUTION)
    (desk.root / "project/agent/main.py").unlink()
    assert run(desk).score.earned == 1


def test_an_update_leaves_no_old_data_behind(desk, lab):
    added(desk, lab)
    (lab.file.parent / "docs/deep/other.md").unlink()
    write(lab.file.parent, {"../common/plumbing.py": "new = 1"})
    with pytest.raises(PracticumError, match="--update"):
        added(desk, lab)
    assert added(desk, lab, update=True).provided.moved == {}
    assert load_scenario(desk.root / "labs/desk/lab.yaml").digest == make_bundle(lab).lab().digest
    assert (desk.root / "project/plumbing.py").read_text() == "new = 1"


def test_a_stored_bundle_with_files_still_opens():
    lab = read_bundle(Path(__file__).parents[1] / "formats/lab-bundle-v1-with-files.zip").lab()
    assert (lab.data, lab.suite.provided) == ({"a.md": "7 days"}, {"shop.py": b"PRICE = 3\n"})
    assert (lab.suite.entry, lab.suite.questions, lab.suite.hidden_points) == (
        "rag.py",
        ("Why?",),
        1,
    )


def test_a_bundle_cannot_name_a_file_outside_itself(desk, lab):
    bundle = make_bundle(lab)
    member = bundle.files["lab.yaml"]
    outside = member.content.replace(b"provided/plumbing.py", b"../common/plumbing.py")
    bundle.files["lab.yaml"] = member._replace(content=outside)
    (zipped := lab.file.with_name("students.zip")).write_bytes(bundle.zipped())
    with pytest.raises(InvalidFile, match="There is no file"):
        read_bundle(zipped)


def test_the_labs_questions_reach_the_marker_and_its_files_are_put_back_there(desk, lab):
    mine = added(desk, lab).lab
    write(desk.root / "project", SOLUTION)
    run(desk)
    assert "no answers yet" in package_lab(Workspace(desk.root), mine, "Ada").warnings[0]
    text = mine.evaluation.read_text()
    assert "harness do now" not in text
    mine.evaluation.write_text(text + "Two parts.\n")
    packaged = package_lab(Workspace(desk.root), mine, "Ada")
    assert not any("no answers yet" in warning for warning in packaged.warnings)
    with ZipFile(packaged.archive_path) as zipped:
        files = {name: zipped.read(name) for name in zipped.namelist()}
    files |= {"project/plumbing.py": b"1 / 0", "project/plumbing/__init__.py": b"1 / 0"}
    named = tuple(load_scenario(lab.file).files.items())
    marker = Marker(Setup(LAB, "lab.yaml", sys.executable, confinement="none", lab_files=named))
    marked = marker.mark(MarkingJob("secret", [File(*item) for item in files.items()]))
    assert marked.marking.score == 3
    assert "plumbing.py" not in marked.sources
    assert "Why chunk? Explain." in marked.write_ups["evaluation.md"]
    assert "Two parts." in marked.write_ups["evaluation.md"]
    assert marked.steps[0].conversation == []  # it may have sent the hidden data


def test_answers_that_were_written_before_the_lab_came_are_kept(desk, lab):
    path = desk.write("labs/desk/evaluation.md", "My notes.\n")
    for _ in range(2):
        added(desk, lab)
    assert path.read_text().startswith("My notes.\n")
    assert path.read_text().count("Why chunk?") == 1


def test_a_provided_entry_is_not_replaced_by_a_lone_file():
    work = unpack([File("tools.py", b"mine")], "run.py", {"run.py": b"the lab's"})
    assert work.files["project/tools.py"] == b"mine"
    assert work.files[work.harness] == b"the lab's"


def test_the_audit_runs_the_entry_with_the_labs_files(lab):
    write(lab.starter, {"plumbing.py": "1 / 0", "agent/main.py": "def run_harness(context): ..."})
    audit = audit_lab(load_scenario(lab.file), lab.reference, lab.starter, sys.executable)
    assert (audit.reference_passes, audit.starter.earned) == (True, 0)


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs Linux and bubblewrap")
def test_gradescope_grades_with_the_labs_files(lab, tmp_path):
    root = tmp_path / "autograder"
    with ZipFile(io.BytesIO(autograder_zip(load_scenario(lab.file)))) as zipped:
        zipped.extractall(root / "source")
    write(root / "submission", SOLUTION)
    command = [sys.executable, "-m", "practicum.classroom.gradescope.autograder"]
    subprocess.run(command, cwd=root, check=True, timeout=90)
    assert json.loads((root / "results/results.json").read_text())["score"] == 3


@pytest.mark.parametrize(
    "name",
    ["starter/config.py", "starter/secrets.json", "handout.md", "docs/a.md", "starter/a.p12"],
)
def test_a_credential_stops_the_release(lab, name):
    key = f"sk-proj-{secrets.token_urlsafe(8)}a1b2c3d4e5f6g7h8"
    write(lab.file.parent, {name: b"\0\1" if name.endswith("p12") else f'KEY = "{key}"'})
    with pytest.raises(InvalidFile, match=name.rpartition("/")[2]) as stopped:
        make_bundle(lab)
    assert key not in str(stopped.value)


def test_what_only_hidden_steps_use_does_not_ship_unless_the_author_says():
    lab = """
    schema_version: 2
    data:
      a.md: Ask for Alder.
      b.md: Ask for Birch.
      c.md: {text: Birch again., hidden: false}
    tools:
      find:
        result: Nothing.
        cases:
          - {arguments: {name: alder}, result: Row 1.}
          - {arguments: {name: birch}, result: Row 2.}
          - {arguments: {name: cedar}, result: Row 3.}
          - {arguments: {name: elm}, result: Row 4., hidden: true}
      fell: {result: Timber., hidden: true}
    steps:
      - {user: One, reply: [{call: find, arguments: {name: alder}}, OK], expect: {sends: Alder}}
      - {user: Two, hidden: true, reply: [{call: find, arguments: {name: birch}}, OK],
         expect: {sends: Birch}}
    """
    copy = student_copy(textwrap.dedent(lab), "lab.yaml").load()
    assert [*copy.data, *copy.tools] == ["a.md", "c.md", "find"]
    assert [case.result for case in copy.tools["find"].cases] == ["Row 1.", "Row 3.", "Nothing."]
