"""A failure shows its advice and leaves the app running, and nobody's text is obeyed."""

import json

import psutil
from tui.driver import in_a_loop, workbench

MARKUP = "[red]x[/] [/b] [@click=app.quit]y"
HOSTILE = f"{MARKUP} \x1b[2J\x9b"


@in_a_loop
async def test_a_missing_harness_is_explained(desk):
    desk.sample("lab05")
    async with workbench(desk, "lab05") as student:
        await student.presses("t", and_sees=("could not run", "project/README.md shows how"))
        await student.presses("enter", "z", and_sees="has not been tested yet")
        await student.presses("escape", "f2", "down", "enter", and_sees="Your project")


@in_a_loop
async def test_a_broken_lab_is_explained_everywhere_and_noticed_when_fixed(desk):
    broken = desk.write("labs/lab01/lab01.yaml", "schema_version: 2\nsteps: [/b\n")
    async with workbench(desk, "lab01") as student:
        await student.sees("Fix the lab's file", "lab01.yaml:")
        await student.presses("f3", and_sees=("Stopped", "lab01.yaml:"))
        await student.presses("t", and_sees="could not run")
        await student.presses("enter", "f2", and_sees="Fix")
        broken.unlink()
        desk.sample("lab01")
        await student.sees("Next step: Try the conversation")
        await student.presses("enter", and_sees="Something steep")


@in_a_loop
async def test_damaged_preferences_are_reported_and_left_alone(desk):
    path = desk.write(".cit-course/tui-preferences.json", "{oops")
    async with workbench(desk, first="is damaged") as student:
        await student.presses("enter", and_sees="Next step: Take the tour")
    assert path.read_text() == "{oops"


@in_a_loop
async def test_escape_stops_a_run_and_its_harness(desk):
    desk.sample("lab05")
    desk.harness("""
        import os, pathlib, time
        def run_harness(context):
            pathlib.Path(context.artifacts_directory, "pid").write_text(str(os.getpid()))
            time.sleep(600)
    """)
    note = desk.root / "labs/lab05/logs/pid"
    async with workbench(desk, "lab05") as student:
        await student.presses("t", and_sees=("Testing", "0 of 3", "Esc Stop"))
        await student.until(lambda: note.exists() and note.read_text())
        await student.presses("escape", and_sees="did not finish")
        await student.until(lambda: not psutil.pid_exists(int(note.read_text())))


@in_a_loop
async def test_hurried_keys_close_a_dialog_once(desk):
    async with workbench(desk) as student:
        await student.presses("l", and_sees="Choose a lab")
        await student.presses("down")
        student.app.focused.action_select()
        student.app.focused.action_select()
        await student.sees("or type its path")
        await student.presses(
            "escape", "ctrl+p", *"qqq", "pageup", "escape", "f1", and_sees="Lost?"
        )


@in_a_loop
async def test_text_stays_text(desk):
    step = {"id": "one", "user": HOSTILE, "reply": HOSTILE}
    lab = {"schema_version": 2, "id": "lab01", "title": HOSTILE, "steps": [step]}
    desk.write("labs/lab01/lab.json", json.dumps(lab))
    desk.write("labs/lab01/handout.md", f"{HOSTILE} &#27;[2J")
    desk.write("labs/lab01/evaluation.md", f"## {HOSTILE}\n")
    desk.harness(f"""
        def run_harness(context):
            context.record("noted", text={HOSTILE!r})
            raise ValueError({HOSTILE!r})
    """)
    async with workbench(desk, "lab01", size=(150, 40)) as student:

        async def shows_it(times, *keys):
            await student.presses(*keys)
            await student.until(lambda: student.screen.count(MARKUP) >= times)
            assert not {"\x1b", "\x9b"} & set(student.screen)

        await shows_it(1)
        await student.presses("h", and_sees="Esc Close")
        await shows_it(1)
        await shows_it(2, "escape", "f3")
        await shows_it(3, "enter")
        await student.presses("t", and_sees="steps passed")
        await shows_it(2)
        await student.presses("f5", and_sees="noted")
        await shows_it(2)
        await student.presses("l", and_sees="Choose a lab")
        await shows_it(1)
        await student.presses("escape", "f2", "end", "up", "enter", and_sees="Next question")
        await shows_it(1)


@in_a_loop
async def test_answers_survive_quitting_and_an_edit_elsewhere(desk):
    path = desk.root / "labs/lab00/evaluation.md"
    async with workbench(desk) as student:
        await student.presses("down", "down", "enter", and_sees="Next question")
        path.write_text("## From the other editor\n")
        await student.presses(*"abc", "escape", and_sees="Both versions are kept")
        [copy] = path.parent.glob("evaluation-*.md")
        assert "\nabc\n" in copy.read_text()
        assert path.read_text() == "## From the other editor\n"
        await student.presses("enter", and_sees="0 of 1 answered")
        await student.presses("down", "down", "enter", and_sees="Next question")
        await student.presses(*"def", "ctrl+c")
    assert path.read_text().split("\n")[1] == "def"
