import json
import shutil
from pathlib import Path

import pytest
from workspaces import LABS, call

from practicum.authoring.audit.agent_mistakes import AGENT_MISTAKES
from practicum.authoring.audit.findings import MISTAKES
from practicum.authoring.audit.results import Audit, Trial
from practicum.authoring.audit.server_mistakes import SERVER_MISTAKES
from practicum.authoring.audit.view import audit_text
from practicum.grading.misconceptions import catalogue
from practicum.scenario.v2 import spec

THOROUGH = """
schema_version: 2
variables: {town: {choice: [Oslo, Lima, Perth]}, price: {integer: [100, 999]}}
steps:
  - id: greet
    user: Hi, I live in {{ town }}.
    expect: {system: true, stream: true}
    reply: Good to meet you.
  - id: add
    user: Add these up.
    expect: {history: true, tools: [add]}
    reply:
      - calls:
          - {call: add, arguments: {x: "{{ price }}", y: 17}, result_contains: "{{ price + 17 }}"}
          - {call: add, arguments: {x: 1, y: 2}, result_contains: 3}
      - Both are done.
  - {id: busy, user: Are you open?, reply: [{fault: {status: 429, retry_after: 0.05}}, We are.]}
  - {id: cut, user: Until when?, reply: [{fault: {kind: cut_stream, clean: true}}, Until six.]}
  - {id: long, user: Where to?, context_limit: 80, expect: {keeps: ["{{ town }}"]}, reply: To you.}
  - {id: denied, user: Let me in., reply: {fault: 401}}
  - {id: down, user: Anyone there?, reply: {fault: 503, repeat: forever}}
  - {id: loop, user: Keep adding., reply: {call: add, arguments: {x: 1}, repeat: forever}}
"""
WEAK = """
schema_version: 2
steps:
  - {id: greet, user: Hi., reply: Good to meet you.}
  - {id: add, user: Add these., reply: [{call: add, arguments: {x: 1, y: 2}}, It is three.]}
  - {id: busy, user: Are you open?, reply: [{fault: 429}, We are.]}
  - {id: long, user: Deliver where?, context_limit: 70, reply: To you.}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "reference").mkdir()
    source = Path(__file__).with_name("audited_harness.py")
    shutil.copy(source, tmp_path / "reference/project_harness.py")
    return tmp_path


def run(*arguments):
    return call("lab", "audit", *arguments, cwd=Path.cwd())


def audit(*arguments):
    result = run(*arguments, "--json")
    findings = json.loads(result.stdout)
    assert result.returncode == (0 if findings["passed"] else 1)
    return findings, {student["id"]: student for student in findings["students"]}


def having(students, outcome):
    return {name for name, student in students.items() if student["outcome"] == outcome}


def test_every_student_has_a_misconception():
    assert MISTAKES.keys() | SERVER_MISTAKES.keys() == catalogue().keys()


def test_a_thorough_lab_catches_each_student_at_the_right_step(folder):
    (folder / "lab.yaml").write_text(THOROUGH)
    (folder / "starter").mkdir()
    findings, students = audit(folder)
    assert findings["passed"], findings
    assert [trial["seed"] for trial in findings["reference"]] == [1, 2, 3]
    assert findings["starter"]["earned"] == 0
    untested = having(students, "does-not-apply") - AGENT_MISTAKES.keys()
    assert untested == {"no-output-format", "trusts-bad-output", "saves-too-much"}
    assert having(students, "not-checked") == {"no-backoff", "stops-after-failure"}
    assert {student["outcome"] for student in findings["right_students"]} == {"full-marks"}
    for name, step in {
        "drops-system-prompt": "greet",
        "keeps-last-chunk": "add",
        "hard-codes-result": "add",
        "first-call-only": "add",
        "retries-at-once": "busy",
        "accepts-broken-reply": "cut",
        "keeps-half-a-reply": "cut",
        "never-compacts": "long",
        "truncates-key-facts": "long",
        "retries-client-errors": "denied",
        "retries-forever": "down",
        "endless-tool-loop": "loop",
    }.items():
        assert students[name]["caught_by"] == [step], name


def test_a_weak_lab_has_its_holes_reported_with_the_line_to_add(folder):
    (folder / "lab.yaml").write_text(WEAK)
    findings, students = audit(folder / "lab.yaml", "--reference", folder / "reference")
    assert not findings["passed"]
    assert having(students, "slips-through") >= {
        "forgets-history",
        "drops-system-prompt",
        "keeps-last-chunk",
        "hard-codes-result",
        "retries-at-once",
        "truncates-key-facts",
    }
    assert having(students, "caught") >= {"wrong-call-id", "never-retries", "never-compacts"}
    assert "first-call-only" in having(students, "does-not-apply")

    forgetful = students["forgets-history"]
    step = f"id: {forgetful['add_to_step']},"
    (folder / "lab.yaml").write_text(WEAK.replace(step, f"{step} {forgetful['line_to_add']},"))
    assert audit(folder)[1]["forgets-history"]["outcome"] == "caught"


def test_advice_goes_to_a_step_in_which_it_closes_the_hole(folder):
    lab = """
    schema_version: 2
    steps:
      - {id: greet, user: Hi., reply: Good to meet you.}
      - {id: unscored, points: 0, user: Nice day., reply: It is.}
      - {id: limited, user: Open?, context_limit: 500, reply: We are.}
      - {id: last, user: Bye., reply: Goodbye.}
    """
    (folder / "lab.yaml").write_text(lab)
    assert audit(folder)[1]["forgets-history"]["add_to_step"] == "last"


@pytest.mark.parametrize(("keeps", "outcome"), [("[]", "slips-through"), ("[Oslo]", "caught")])
def test_a_reference_that_compacts_beforehand_hides_no_hole(folder, keeps, outcome):
    lab = f"""
    schema_version: 2
    steps:
      - {{user: I live in Oslo., reply: Good.}}
      - {{user: Tell me more., reply: {"Words and more words. " * 40}}}
      - {{user: Where to?, context_limit: 90, expect: {{keeps: {keeps}}}, reply: Home.}}
    """
    (folder / "lab.yaml").write_text(lab)
    harness = folder / "reference/project_harness.py"
    windowed = harness.read_text().replace("history.append(prompt)", "history[3:] = [prompt]")
    harness.write_text(windowed)
    students = audit(folder)[1]
    assert students["never-compacts"]["caught_by"] == ["step-3"]
    assert students["truncates-key-facts"]["outcome"] == outcome


def test_a_wait_too_short_to_tell_from_none_is_a_hole(folder):
    (folder / "lab.yaml").write_text(WEAK.replace("429", "{status: 429, retry_after: 0.002}"))
    assert audit(folder)[1]["retries-at-once"]["outcome"] == "slips-through"


def test_a_mistake_that_the_dialect_allows_is_no_hole(folder):
    (folder / "lab.yaml").write_text(f"{WEAK}dialect: llama.cpp\n")
    harness = folder / "reference/project_harness.py"
    harness.write_text(harness.read_text().replace('"context_length_exceeded"', "400"))
    students = audit(folder)[1]
    assert students["never-compacts"]["outcome"] == "caught"
    assert students["splits-tool-round"]["outcome"] == "does-not-apply"


def test_each_line_of_advice_is_a_key_of_a_step():
    for name, entry in catalogue().items():
        section = spec.ServerCase if name in SERVER_MISTAKES else spec.Step
        assert entry.catch.split(":")[0] in section.__struct_fields__


def test_a_request_beside_the_script_is_no_mistake_of_a_student(folder):
    lab = """
    schema_version: 2
    steps: [{id: greet, user: Hi., reply: Hello.}]
    rules: [{when: {contains_any: [classify]}, reply: Harmless.}]
    """
    (folder / "lab.yaml").write_text(lab)
    harness = folder / "reference/project_harness.py"
    aside = 'stream(context, [{"role": "user", "content": "Classify it."}]); history.append(prompt)'
    harness.write_text(harness.read_text().replace("history.append(prompt)", aside))
    assert audit(folder)[1]["trusts-bad-output"]["outcome"] == "does-not-apply"


def test_a_lab_without_a_harness_has_no_students():
    text = audit_text(Audit("Web", [Trial(1, 2.0, 2.0, [])]), 80)
    assert "no students are simulated" in text
    assert "0 mistakes" not in text


def test_a_failing_reference_or_a_passing_starter_fails_the_audit(folder):
    lab = "schema_version: 2\nsteps: [{user: Hi., reply: Hello., expect: {tools: [add]}}]"
    (folder / "lab.yaml").write_text(lab)
    same = run(folder, "--starter", folder / "reference")
    assert (same.returncode, "starter already earns full marks" in same.stdout) == (1, True)
    (folder / "lab.yaml").write_text(lab.replace("tools: [add]", "tools: [subtract]"))
    failing = run(folder)
    assert (failing.returncode, "tool.subtract" in failing.stdout) == (1, True)


def test_version_one_labs_are_audited_too():
    lab = LABS / "lab02-seed-library"
    arguments = ("--reference", lab / "correct", "--starter", lab / "partial")
    findings, students = audit(lab / "lab02.yaml", *arguments)
    assert findings["reference"][0]["earned"] == 5
    assert "remember-name" in students["forgets-replies"]["caught_by"]
    assert students["wrong-call-id"]["outcome"] == "slips-through"
    assert students["wrong-call-id"]["needs_version_2"]
    assert students["never-retries"]["outcome"] == "does-not-apply"
