"""A student's way through a lab, by keyboard at 80x24."""

import asyncio
import json
import shutil
import zipfile
from pathlib import Path

from tui.driver import in_a_loop, workbench

from practicum import Simulator
from practicum.authoring.lab_folder import COURSE
from practicum.workspace.paths import Workspace
from practicum.workspace.runtime import announce_model

FORMATS = Path(__file__).parents[1] / "formats"


def packaged(desk, lab, member):
    [archive] = (desk.root / "labs" / lab).glob("*.zip")
    with zipfile.ZipFile(archive) as zipped:
        return zipped.read(member).decode()


@in_a_loop
async def test_enter_leads_from_a_new_workspace_to_the_zip(desk):
    async with workbench(desk) as student:
        await student.matches("dashboard")
        await student.presses("enter", and_sees="Start the tour")
        await student.presses("enter", and_sees="Where my files go")
        await student.matches("tour")
        await student.presses("a", and_sees=("Model activity", "welcome -> topics"))
        await student.presses("a", "6", and_sees="Go to the Dashboard")
        await student.presses("enter", and_sees="Next step: Pass the tests")
        await student.presses("enter", and_sees="12 of 12 steps passed")
        await student.matches("tests-passed")
        await student.presses("f5", and_sees=("results/evidence.jsonl", "response_completed"))
        await student.presses("s", and_sees="logs/model-simulator/sim-")
        await student.presses("f2", and_sees="Next step: Answer the questions")
        await student.presses("enter", and_sees="Next question")
        await student.presses(*["x", "tab"] * 7, "escape", and_sees="Next step: Make the ZIP")
        await student.presses("enter", and_sees="Your full name")
        await student.presses("enter", and_sees="needs a letter or a digit")
        await student.types("Zoë O'Neil", and_sees="Ready to upload")
        await student.presses("enter", and_sees="Next step: Upload it")
        await student.matches("upload")
        await student.presses("z", and_sees=("Your full name", "Zoë O'Neil"))
        await student.presses("escape", "q")
    assert student.app.return_code == 0
    assert packaged(desk, "lab00", "evaluation.md").count("\nx\n") == 7
    assert not (desk.root / ".cit-course/runtime/model.json").exists()


@in_a_loop
async def test_a_harness_lab_is_added_failed_fixed_and_packaged(desk):
    async with workbench(desk) as student:
        await student.presses("l", and_sees="Choose a lab")
        assert "not added" not in student.screen
        await student.sees("add ready lab")
        await student.presses("down", "down", "enter", and_sees="Next step: Read the handout")
        await student.presses("enter", and_sees="Lab 1")
        await student.presses("escape", "t", and_sees=("steps passed", "FAIL", "Hint:"))
        await student.presses("enter", and_sees=("Esc Close", "Your last request"))
        await student.presses("escape", "r", and_sees="results/test-summary.md")
        await student.presses("escape", "f2", and_sees="did not pass")

        right = (COURSE / "lab01/reference/project_harness.py").read_text(encoding="utf-8")
        desk.write("project/project_harness.py", right)
        await student.sees("before your edits")
        await student.presses("z", and_sees=("cannot be made yet", "project_harness.py changed"))
        await student.presses("enter", "f4", "c", and_sees=("100.00%", "Only some steps"))
        await student.presses("t", and_sees="Well done")
        await student.presses("z", and_sees="Your full name")
        await student.types("Ada", and_sees=("answers are missing", "project/project_harness.py"))
        assert "editing history" not in student.screen
    assert json.loads(packaged(desk, "lab01", "submission-manifest.json"))["student_name"] == "Ada"


@in_a_loop
async def test_a_zip_that_is_dropped_on_the_terminal_is_added(desk, tmp_path):
    bundle = shutil.copy(FORMATS / "lab-bundle-v1.zip", tmp_path / "my lab.zip")
    async with workbench(desk) as student:
        await student.presses("l", and_sees="Choose a lab")
        await student.presses("down", "enter", and_sees="or type its path")
        await student.types(f"'{bundle}'", and_sees="Next step: Read the handout")


@in_a_loop
async def test_each_lab_keeps_its_conversation_and_the_guide_is_at_hand(desk):
    desk.sample("lab01")
    async with workbench(desk, "lab01") as student:
        await student.presses("f3", and_sees="Something steep")
        await student.presses("1", and_sees=("The ridge loop", "Water"))
        refusal = await asyncio.to_thread(desk.run, "serve", "lab01")
        assert "The workbench has this workspace's simulator" in refusal.stderr
        await student.presses("g", and_sees=("Start the tour", "lab01 Trailhead kiosk"))
        await student.presses("f3", and_sees="The ridge loop")
        await student.presses("r", and_sees="Something steep")
        assert "The ridge loop" not in student.screen


@in_a_loop
async def test_a_running_serve_of_the_same_file_is_used(desk):
    desk.sample("lab01")
    path = desk.root / "labs/lab01/lab01.yaml"
    with Simulator(path) as sim, announce_model(Workspace(desk.root), sim.scenario, path, sim.url):
        async with workbench(desk, "lab01") as student:
            await student.presses("f3", and_sees="Something steep")
            await student.presses("1", and_sees="Water")
        assert len(sim.requests) == 1


@in_a_loop
async def test_help_specs_and_the_accent(desk):
    async with workbench(desk) as student:
        await student.presses("left", and_sees="Lost?")
        await student.matches("help")
        await student.presses("left", "enter", and_sees="Logical cores")
        await student.presses("ctrl+p", *"accent", and_sees="Change the highlight")
        await student.presses("enter", and_sees="Violet")
        await student.presses("up", "enter", and_sees="● Violet")
    assert (desk.root / "specs/hardware_specs.txt").is_file()
    async with workbench(desk) as student:
        assert "● Violet" in student.screen


@in_a_loop
async def test_keys_work_after_a_click_anywhere(desk):
    async with workbench(desk) as student:
        await student.sees("Make the ZIP", "Welcome.")
        await student.clicks("Welcome.")
        await student.presses("down", and_sees="Enter  Run the tests")
        await student.clicks("F3")
        await student.sees("Start the tour")
        for place in ("Choose what to say", "a simulated model", "Practicum"):
            await student.clicks(place)
        await student.presses("down", "enter", and_sees="written in a scenario file")
        await student.clicks("lab00")
        await student.sees("Choose a lab")
        await student.clicks("Cancel")
        await student.presses("f4", and_sees="No tests have been run")
        await student.clicks("Quit")
    assert student.app.return_code == 0
