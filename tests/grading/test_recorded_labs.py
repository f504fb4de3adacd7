"""The sample labs give the scores that cit-course-tools 0.3.2 gave."""

import json

import pytest
from workspaces import LABS, failed_checks

from practicum import load_scenario

RUNS = [
    (folder.name[:5], name)
    for folder in sorted(LABS.glob("lab0[1235]-*"))
    for name in json.loads((folder / "expected.json").read_text(encoding="utf-8"))["runs"]
]


@pytest.mark.parametrize("folder", sorted(LABS.glob("lab0*")), ids=lambda folder: folder.name)
def test_digest_is_the_recorded_one(folder):
    recorded = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert load_scenario(next(folder.glob("lab0*"))).digest == recorded["scenario_digest"]


@pytest.mark.parametrize(
    ("lab", "name", "launcher"),
    [
        *((*run, {}) for run in RUNS),
        *((*run, {"PRACTICUM_NO_FORK": "1"}) for run in RUNS if run[0] == "lab02"),
    ],
)
def test_run_gives_the_recorded_results(desk, lab, name, launcher):
    recorded = desk.sample(lab)["runs"][name]
    for action in recorded["sequence"]:
        desk.sample(lab, action["project"])
        result = desk.run(*action["command"].split()[1:], env=launcher)

    # The old tool exited 1 after a passing --case, which its contract lists as a defect.
    assert result.returncode == (0 if name == "single-case" else recorded["exit_code"])
    assert f"Score: {recorded['earned']:.2f} / {recorded['possible']:.2f}" in result.stdout
    state = desk.state(lab)
    assert (state["mode"], state["submission_ready"]) == (
        recorded["mode"],
        recorded["submission_ready"],
    )
    assert state["steps"].keys() == recorded["steps"].keys()
    for step_id, wanted in recorded["steps"].items():
        step = state["steps"][step_id]
        assert (step["status"], step["possible"]) == (wanted["status"], wanted["possible"])
        assert step["score"] == pytest.approx(wanted["score"], abs=1e-6)
        assert failed_checks(step) == wanted["failed_checks"]
        assert len(step["checks"]) == wanted["checks_total"]
        assert step["carried_forward"] == wanted.get("carried_forward", False)


def test_lab_zero_scores_twelve_of_twelve_without_a_harness(desk):
    result = desk.run("test")
    assert result.returncode == 0
    assert "Score: 12.00 / 12.00 (100.00%)" in result.stdout
