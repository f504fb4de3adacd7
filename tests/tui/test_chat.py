"""Talking to one's own harness in the workbench, and opening the trace."""

import psutil
from agent_desk import AGENT, DESK
from tui.driver import in_a_loop, workbench

PROGRAM = AGENT.replace("CONFIRM,", "context.confirm,").replace("WORKERS", "2")
NOTE_PID = "open('pid', 'w').write(str(os.getpid()))\n"


@in_a_loop
async def test_the_person_gives_prompts_and_answers_and_closing_ends_the_harness(desk):
    desk.write("labs/lab01/lab.yaml", DESK)
    desk.write("project/project_harness.py", PROGRAM + NOTE_PID)
    async with workbench(desk, "lab01", size=(120, 40)) as student:
        await student.presses("f8", and_sees="send the marked prompt")
        await student.presses("down", "down", "enter", and_sees=("Go ahead?", "Type y or n"))
        await student.types("y", and_sees=("Ran refund", "Done.", "send the marked prompt"))
        await student.types("[b]Eh?", and_sees=("+ user: [b]Eh?", "has no reply", "KeyError"))
        await student.presses("ctrl+n", and_sees="send the marked prompt")
        await student.presses("escape", and_sees="Next step")
        pid = int((desk.root / "pid").read_text())
        await student.until(lambda: not psutil.pid_exists(pid))


@in_a_loop
async def test_a_lab_with_no_program_says_so_and_its_trace_opens(desk, monkeypatch):
    monkeypatch.setattr("click.launch", (opened := []).append)
    async with workbench(desk) as student:
        await student.presses("f8", and_sees="lab00 has no program")
        await student.presses("escape", "t", and_sees="steps passed")
        await student.presses("o", and_sees="web browser")
    assert opened == [str(desk.root / "labs/lab00/results/report.html")]
