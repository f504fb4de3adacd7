import sys

import pytest

from practicum.runner.programs import Harness, Submission
from practicum.runner.standby import Standby

pytestmark = pytest.mark.usefixtures("_either_launcher")


@pytest.mark.parametrize(
    ("edited", "loaded_ahead"),
    [("import sys, json, colorsys", True), ("import os\nos.environ['A'] = '1'", False)],
)
def test_the_next_run_has_the_new_source_and_only_imports_that_still_lead_it(
    runner, edited, loaded_ahead
):
    path = runner.root / "harness.py"
    submission = Submission(runner.root, Harness(path), sys.executable, runner.root, runner.root)
    with Standby() as standby:
        path.write_text("import colorsys\nrun_harness = id")
        with standby.open(submission, "model") as runner.environment:
            runner.process().wait()
        standby.get_ready()
        path.write_text(f"{edited}\nimport sys\nprint('colorsys' in sys.modules)")
        with standby.open(submission, "model") as runner.environment:
            assert (runner.environment.libraries == ["colorsys"]) == loaded_ahead
            assert runner.process().wait().output == f"{loaded_ahead}\n"
