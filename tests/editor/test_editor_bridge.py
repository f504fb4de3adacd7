import asyncio
import json
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest
from tui.driver import in_a_loop, workbench

from practicum import PracticumError
from practicum.tui.editor import control
from practicum.workspace.paths import Workspace
from practicum.workspace.preferences import FILE, load_preferences

INSTANCE = "3f2b8c1e-5d4a-4b6f-9a7e-0c1d2e3f4a5b"
SAMPLE = Path(__file__).parents[1] / "formats" / "tui-preferences-v1.json"


def bridge(folder, *arguments):
    """Its answer, or its error as text."""
    command = [sys.executable, "-m", "cit_course_tools.editor_bridge", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    if result.returncode == 0:
        [line] = result.stdout.splitlines()
        return json.loads(line)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr
    return result.stderr


def test_status_from_a_subfolder(desk):
    shutil.rmtree(desk.root / "labs/lab00")
    (desk.root / "labs/extra").mkdir()
    assert bridge(desk.root / "project", "status") == {
        "protocol": 1,
        "lab_recordings": True,
        "recording_layout": 3,
        "tui_control": 1,
        "embedded_terminal": {"protocol": 1, "available": True},
        "workspace": str(desk.root),
        "labs": [f"lab{number:02d}" for number in range(1, 13)],
        "active_lab": "lab01",
    }


def test_select_keeps_other_preferences(desk):
    shutil.copy(SAMPLE, desk.root / FILE)
    assert load_preferences(Workspace(desk.root)) == ("lab02", "Amber", "")
    assert bridge(desk.root, "select", "lab03")["active_lab"] == "lab03"
    saved = json.loads((desk.root / FILE).read_text())
    assert saved == json.loads(SAMPLE.read_text()) | {"active_lab": "lab03"}


def test_refusals(desk, tmp_path):
    assert "not inside a workspace" in bridge(tmp_path, "status")
    assert "no lab named" in bridge(desk.root, "select", "lab99")
    assert "needs a lab" in bridge(desk.root, "select")
    assert "needs --instance" in bridge(desk.root, "close")
    assert "UUID" in bridge(desk.root, "close", "--instance", "../state")
    for damaged in ("[]", '{"active_lab": 3}'):
        desk.write(FILE, damaged)
        assert "damaged" in bridge(desk.root, "select", "lab01")
        assert (desk.root / FILE).read_text() == damaged


def test_a_silent_workbench_leaves_no_request_behind(desk, monkeypatch):
    monkeypatch.setattr(control, "PATIENCE_SECONDS", 0.05)
    mailbox = control.Mailbox(Workspace(desk.root), INSTANCE)
    with pytest.raises(PracticumError, match="not running"):
        mailbox.ask("close")
    mailbox.open()
    with pytest.raises(PracticumError, match="did not answer"):
        mailbox.ask("close")
    assert not list(mailbox.folder.iterdir())


@in_a_loop
async def test_a_workbench_obeys_unless_it_is_occupied(desk):
    desk.sample("lab05")
    desk.harness("def run_harness(context): __import__('time').sleep(600)")
    mailbox = control.Mailbox(Workspace(desk.root), INSTANCE)
    mailbox.open()

    def ask(*arguments):
        return asyncio.to_thread(bridge, desk.root, *arguments, "--instance", INSTANCE)

    async with workbench(desk, mailbox=mailbox) as student:
        reply = await ask("select", "lab05")
        assert reply == {"id": reply["id"], "ok": True, "active_lab": "lab05"}
        await student.sees("lab05 Bike repair stand")
        await student.presses("l", and_sees="Choose a lab")
        assert "dialog" in await ask("close")
        await student.presses("escape", "t", and_sees="Testing")
        assert "busy" in await ask("select", "lab01")
        await student.presses("escape", and_sees="did not finish")
        assert (await ask("close"))["closing"] is True
        await student.until(lambda: student.app.return_code == 0)


@pytest.mark.parametrize(
    "fault",
    [
        {"expires": 0},
        {"expires": 1e12},
        {"expires": float("nan")},
        {"expires": "soon"},
        {"id": INSTANCE},
        {"command": "test"},
        {"command": "select-lab", "lab": 1},
        {"padding": "x" * 4096},
    ],
)
def test_a_bad_request_is_refused(desk, fault):
    mailbox, name = control.Mailbox(Workspace(desk.root), INSTANCE), str(uuid.uuid4())
    request = {"id": name, "command": "close", "expires": time.time() + 9} | fault
    desk.write(mailbox.folder / f"request-{name}.json", json.dumps(request))
    asyncio.run(mailbox.answer(lambda request: pytest.fail("obeyed")))
    [reply] = [json.loads(path.read_text()) for path in mailbox.folder.iterdir()]
    assert reply == {"id": name, "ok": False, "error": reply["error"]}


def test_the_reference_shows_a_real_answer(desk):
    text = (Path(__file__).parents[2] / "docs/editor-integration.md").read_text(encoding="utf-8")
    commands, shown = (text.split(f"```{kind}\n")[1].split("```")[0] for kind in ("sh", "json"))
    *_, answer = [bridge(desk.root, *line.split()[3:]) for line in commands.splitlines()]
    answer |= {"workspace": "ABSOLUTE ROOT", "labs": answer["labs"][:2]}
    assert answer == json.loads(shown)
