"""The ready course, and the schema that editors check it against."""

import ast
import json
import shutil
import sys
from itertools import pairwise
from pathlib import Path

import jsonschema
import pytest
import yaml
from scripted_labs import EVERY_SKILL, EXAMPLE

from practicum.authoring.audit.run import audit_lab
from practicum.authoring.lab_folder import course_labs
from practicum.authoring.release import make_bundle, prove_passable
from practicum.scenario.load import load_scenario

PUBLISHED = Path(__file__).parents[2] / "docs" / "lab.schema.json"
LABS = {
    name: lab for name, lab in course_labs().items() if not load_scenario(lab.file).suite.browser
}


def test_the_course_has_six_labs_without_a_browser():
    assert list(LABS) == [f"lab0{number}" for number in range(1, 7)]


@pytest.mark.parametrize("name", LABS)
def test_it_passes_its_audit_and_its_starter_earns_under_half(name):
    lab = LABS[name]
    audit = audit_lab(load_scenario(lab.file), lab.reference, lab.starter, sys.executable)
    assert audit.passed
    assert audit.starter.earned < audit.starter.possible / 2


@pytest.mark.parametrize("name", LABS)
def test_it_is_short_varied_and_passable_once_released(name):
    lab, scenario = LABS[name], load_scenario(LABS[name].file)
    assert len(scenario.steps) == 5
    assert len(lab.text().splitlines()) <= 50
    assert scenario.variables != scenario.with_seed(2).variables
    assert scenario.suite.submit_source
    record = prove_passable(make_bundle(lab), lab.reference, sys.executable)
    assert [step.status for step in record.steps.values()] == ["passed"] * 4


@pytest.mark.parametrize("name", LABS)
def test_references_need_only_the_standard_library(name):
    for file in LABS[name].reference.glob("*.py"):
        body = ast.parse(file.read_text(encoding="utf-8")).body
        modules = [n.module for n in body if isinstance(n, ast.ImportFrom)]
        modules += [alias.name for n in body if isinstance(n, ast.Import) for alias in n.names]
        assert {module.split(".")[0] for module in modules} <= {"shop", *sys.stdlib_module_names}


@pytest.mark.parametrize(("earlier", "later"), list(pairwise(LABS)))
def test_each_starter_solves_the_lab_before_it(desk, earlier, later):
    assert "TODO 1" in (LABS[later].starter / "project_harness.py").read_text(encoding="utf-8")
    shutil.copytree(LABS[later].starter, desk.root / "project", dirs_exist_ok=True)
    shutil.copy(LABS[earlier].file, desk.root / "labs" / earlier)
    assert desk.grade(earlier)["passed"]


def test_always_asking_twice_does_not_pass_for_checking_a_reply(desk):
    lab = LABS["lab03"]
    shutil.copytree(lab.reference, desk.root / "project", dirs_exist_ok=True)
    shutil.copy(lab.file, desk.root / "labs" / "lab03")
    blind = """
def take_order(context, history):
    ask(context, history, response_format=ORDER_FORMAT)
    history.append(ask(context, history, response_format=ORDER_FORMAT))
    save_order(context, json.loads(history[-1]["content"]))
"""
    with (desk.root / "project/project_harness.py").open("a") as file:
        file.write(blind)
    steps = desk.grade("lab03")["steps"]
    assert [name for name, step in steps.items() if step["status"] != "passed"] == ["order"]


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
