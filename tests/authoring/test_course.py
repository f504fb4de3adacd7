"""The ready course, and the schema that editors check it against."""

import ast
import json
import os
import sys
from itertools import pairwise
from pathlib import Path

import jsonschema
import pytest
import yaml
from scripted_labs import EVERY_SKILL, EXAMPLE

from practicum.authoring.audit.run import audit_lab
from practicum.authoring.audit.trials import Trials
from practicum.authoring.lab_folder import course_labs
from practicum.authoring.release import make_bundle, prove_passable
from practicum.authoring.slips.find import find_slips
from practicum.grading.plan import plan
from practicum.scenario.hidden import hidden_data
from practicum.scenario.load import load_scenario

HERE = Path(__file__).parent
PUBLISHED = HERE.parents[1] / "docs" / "lab.schema.json"
SCENARIOS = {name: load_scenario(lab.file) for name, lab in course_labs().items()}
LABS = {name: lab for name, lab in course_labs().items() if not SCENARIOS[name].suite.browser}
CUMULATIVE = [f"lab0{number}" for number in range(1, 7)]
SHORTCUTS = yaml.safe_load((HERE / "course_shortcuts.yaml").read_text(encoding="utf-8"))


def program_of(name):
    [file] = LABS[name].reference.glob("*.py")
    return file


@pytest.fixture(scope="module")
def trials():
    """One for all, so that Python is not started again for each program."""
    with Trials(sys.executable) as shared:
        yield shared


def trial(trials, name, *layers, is_right, only=None):
    scenario = SCENARIOS[name].with_seed(2)
    steps = [step for step in plan(scenario) if only in (None, step.id)]
    return trials.run(scenario, steps, layers, is_right=is_right)[0]


def trial_of_text(trials, name, text, folder, **options):
    (folder / program_of(name).name).write_text(text, encoding="utf-8")
    return trial(trials, name, LABS[name].reference, folder, **options)


@pytest.mark.parametrize("name", LABS)
def test_it_passes_its_audit_with_no_remark_and_no_cheap_mistake(name):
    lab = LABS[name]
    audit = audit_lab(SCENARIOS[name], lab.reference, lab.starter, sys.executable)
    assert audit.faults + audit.remarks + find_slips(SCENARIOS[name]) == []
    assert [student.id for student in audit.students if student.is_cheap] == []
    assert audit.starter.cost >= 0.8


@pytest.mark.parametrize("name", LABS)
def test_it_is_varied_has_a_hidden_step_and_is_passable_once_released(name):
    lab, scenario = LABS[name], SCENARIOS[name]
    assert scenario.variables != scenario.with_seed(2).variables
    assert scenario.suite.submit_source
    assert not hidden_data(scenario)  # it would keep details out of every student's feedback
    record = prove_passable(make_bundle(lab), lab.reference, sys.executable)
    statuses = [step.status for step in record.steps.values()]
    assert statuses == ["passed" for step in plan(scenario) if not step.hidden]
    assert len(statuses) < len(plan(scenario))


@pytest.mark.parametrize("name", LABS)
def test_references_need_only_the_standard_library(name):
    body = ast.parse(program_of(name).read_text(encoding="utf-8")).body
    modules = [n.module for n in body if isinstance(n, ast.ImportFrom)]
    modules += [alias.name for n in body if isinstance(n, ast.Import) for alias in n.names]
    assert {module.split(".")[0] for module in modules} <= {"shop", "llm", *sys.stdlib_module_names}


@pytest.mark.parametrize(("earlier", "later"), list(pairwise(CUMULATIVE)))
def test_each_starter_solves_the_lab_before_it(trials, earlier, later):
    assert "TODO 1" in (LABS[later].starter / "project_harness.py").read_text(encoding="utf-8")
    assert trial(trials, earlier, LABS[later].starter, is_right=True).cost == 0


@pytest.mark.parametrize(
    ("name", "title"), [(name, title) for name in SHORTCUTS for title in SHORTCUTS[name]]
)
def test_a_shortcut_loses_a_tenth_or_more(trials, tmp_path, monkeypatch, name, title):
    shortcut, text = SHORTCUTS[name][title], program_of(name).read_text(encoding="utf-8")
    for right, wrong in shortcut["edits"].items():
        assert right in text
        text = text.replace(right, wrong)
    if not shortcut.get("guesses"):  # they would run each program up to 16 times more
        monkeypatch.setattr("practicum.grading.runs.guesses", lambda *failed: ())
    compile(text, title, "exec")
    found = trial_of_text(trials, name, text, tmp_path, is_right=False, only=shortcut.get("step"))
    points = sum(step.points for step in plan(SCENARIOS[name]))
    assert 1 - (found.possible - found.earned) / points <= shortcut.get("most", 0.9)
    causes = {cause for step in found.failed_steps for cause in step.misconceptions}
    assert shortcut.get("cause") in {None, *causes}


@pytest.mark.parametrize("name", ["lab03", "lab05", "lab06"])
def test_the_official_sdk_with_its_own_retries_gets_full_marks(trials, tmp_path, name):
    text = (HERE / "course_with_the_sdk.py").read_text(encoding="utf-8")
    assert trial_of_text(trials, name, text, tmp_path, is_right=True).failed_steps == []


@pytest.mark.live
@pytest.mark.parametrize(
    "file", sorted((HERE / "course_frameworks").glob("*.py")), ids=lambda file: file.stem
)
def test_a_framework_gets_full_marks(tmp_path, file):
    if not (python := os.environ.get("PRACTICUM_FRAMEWORKS_PYTHON")):
        pytest.skip("set PRACTICUM_FRAMEWORKS_PYTHON to run this")
    name, text = file.stem.partition("_")[0], file.read_text(encoding="utf-8")
    with Trials(python) as trials:
        assert trial_of_text(trials, name, text, tmp_path, is_right=True).failed_steps == []


def test_the_model_does_not_know_what_it_was_not_sent(trials):
    failed = trial(trials, "lab01", LABS["lab01"].starter, is_right=False).failed_steps
    said = {step.id: step.printed for step in failed}
    assert said["recall"].startswith("I do not know.")


def test_the_published_schema_is_current(cli):
    assert cli("lab", "schema").stdout == PUBLISHED.read_text(encoding="utf-8")


def test_the_schema_takes_real_labs_and_refuses_slips():
    schema = json.loads(PUBLISHED.read_text(encoding="utf-8"))
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    typed = EXAMPLE.replace("points: 2", 'points: "{{ price }}"').replace("0.2", '"{{ price }}"')
    for text in (EXAMPLE, typed, EVERY_SKILL, *(lab.text() for lab in course_labs().values())):
        validator.validate(yaml.load(text, yaml.CSafeLoader))
    for right, wrong in (("points: 2", "points: two"), ("expect:", "expects:"), ("429", "200")):
        assert not validator.is_valid(yaml.safe_load(EXAMPLE.replace(right, wrong)))
