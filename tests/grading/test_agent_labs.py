"""Data, tools, questions, output and threads, through real processes."""

import pytest
from agent_desk import DESK, graded
from scripted_labs import failures, named


@pytest.mark.parametrize(
    "confirm",
    ["context.confirm", "lambda q: input(q) == 'y'", "lambda q: input('Sure? (yes/no) ') == 'yes'"],
)
def test_a_harness_gets_full_marks_however_it_asks(desk, confirm):
    record = graded(desk, confirm=confirm, seed=3)
    assert failures(record) == {}
    assert record.steps["compare"].printed == "The one by the river.\n"


def test_a_command_gets_it_all_through_its_environment(desk):
    assert failures(graded(desk, f"{DESK}command: python project/project_harness.py\n")) == {}


def test_a_program_that_waits_for_each_reply_is_let_go_and_loses_that_check_alone(desk):
    record = graded(desk, workers=1, timeout=1.5)
    assert (failures(record), named(record)) == ({"compare": ["together"]}, {"waits-for-each"})


def test_a_saved_run_is_judged_again_by_the_lab_as_it_is_now(desk):
    graded(desk)
    trace = str(desk.root / "labs/lab01/results/trace.json.gz")
    assert "Score: 4.00 / 4.00" in desk.call("lab", "judge", "lab01", trace).stdout
    desk.write("labs/lab01/lab.yaml", DESK.replace("[by the river]", "[on the hill]"))
    shown = desk.call("lab", "judge", "lab01", trace).stdout
    assert "Not true: The user is shown 'on the hill'" in shown
    assert "Score: 3.80 / 4.00" in shown
