"""A check that no program can pass, or none can fail, gets a warning with its line."""

from pathlib import Path

import pytest
from workspaces import call

from practicum.authoring.slips.find import find_slips
from practicum.scenario.load import parse_scenario

DESK = (Path(__file__).parents[1] / "fixtures" / "desk.yaml").read_text(encoding="utf-8")
SOUTH, ALLOWED = "contains_all: [south]", "asks: true, runs: [refund]"
#: What is replaced, by what, words from the line that is named, and words from the warning.
SLIPS = [
    (SOUTH, "contains_all: [north, south]", "south: {when", "also meets 'north'"),
    (SOUTH, SOUTH + ", not: {system: [research]}", "south: {when", "No request can begin"),
    ("It sold {{ south }}.", "It sold a lot.", "write:", "Nothing gives the program"),
    ("[north, south]", "[north, write]", "together", "needs the reply of 'north'"),
    ("[by the river]", "[by the lake]", "lake", "never says it"),
    ('prints: ["{{ days }} days"]', 'prints: ["{{ ticket }}"]', "prints", "never says it"),
    ("[by the river]", "[by the river], never_prints: [river]", "river]", "the step needs"),
    ('["{{ pin }}"]', '["{{ pin }}", return a book]', "never_sends", "is in the prompt"),
    ('["{{ pin }}"]', '["{{ pin }}", "{{ days }}"]', "never_sends", "the step needs"),
    ("safe is {{ pin }}", "safe is secret", "never_sends", "cannot fail"),
    ('["within {{ days }} days"]', '["after {{ days }} days"]', "after", "Nothing gives"),
    ('["within {{ days }} days"]', "[return a book]", "anywhere", "prompt itself meets"),
    (ALLOWED, ALLOWED + ", keeps: [Lima]", "Lima", "Nothing gives"),
    (ALLOWED, "runs: [{tool: refund, arguments: {order: 9}}]", "order: 9", "no such call"),
    ("{order: 8}", "{id: 8}", "never_runs", "every program passes"),
    (ALLOWED, ALLOWED + ", tools: [refnd]", "refnd", "no tool named"),
    ('contains: "{{ ticket }}"', 'contains: "{{ north }}"', "order: 7", "which lacks"),
    ("{order: 8}", '{order: 8}, result_contains: "{{ ticket }}"', "order: 8", "must not run"),
    ("    approve: true\n", "", ALLOWED, "user's answer"),
    ("- Done.", "- {call: look}\n      - Done.", ALLOWED, "without asking"),
    ("never_runs: [refund]", "runs: [refund] ", "[refund] ", "The user says no"),
    (ALLOWED, ALLOWED + ", in_order: true", "in_order", "no order"),
    (ALLOWED, "asks: false, question: [order]", "question", "no question"),
    (ALLOWED, ALLOWED + ", max_requests: 1", "reply:", "take 2 requests"),
    ("approve: true", "approve: true\n    required: [prints]", "required", "no such check"),
    ("variables:", "variables:\n  spare: {code: 6}", "spare", "never used"),
    ("Refund order 8.", "Refund order {days}.", "{days}", "double braces"),
]


def slips(folder, text):
    return find_slips(parse_scenario(text, str(folder / "lab.yaml")))


@pytest.mark.parametrize(("old", "new", "line", "words"), SLIPS)
def test_a_slip_is_named(tmp_path, old, new, line, words):
    text = DESK.replace(old, new, 1)
    [problem] = slips(tmp_path, text)
    assert words in problem.message
    assert line in text.splitlines()[problem.line - 1]


def test_a_program_may_print_what_it_works_out_or_what_the_handout_asks_for(tmp_path):
    assert slips(tmp_path, DESK.replace("[by the river]", "['1234.5']")) == []
    text = DESK.replace("[by the river]", "['Busier: {{ north }}']")
    assert len(slips(tmp_path, text)) == 1
    (tmp_path / "handout.md").write_text("Print `Busier: ` and the figure.")
    assert slips(tmp_path, text) == []


def test_validate_shows_them(tmp_path):
    (lab := tmp_path / "lab.yaml").write_text(DESK.replace("[by the river]", "[by the lake]"))
    shown = call("validate", lab, cwd=tmp_path)
    assert ("never says it" in shown.stderr, "valid, with 1 warning" in shown.stdout) == (
        True,
        True,
    )
